package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.ClientSession;
import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.plugins.debezium.MongoOrigin;
import io.headrace.plugins.debezium.TableOrigin;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kills a server whose {@code debezium} sources are loading, or in a transaction, or just past a schema change. */
class DebeziumIT {
    private static final int KILLS = Integer.getInteger("headrace.kills", 2);

    /** More than one of Debezium's batches, so that a commit can end within a transaction. */
    private static final int ROWS = 5000;

    private static final List<String> SOURCES = List.of("pg", "my", "mongo");

    @RegisterExtension
    final Shell shell = new Shell();

    private final Random random = new Random(Long.getLong("headrace.seed", 5));
    private int sent;

    @Test
    void killsLoseAndRepeatNothingAndTheCopiesEqualThoseOfTheOwnSources() throws Exception {
        try (TableOrigin pg = new TableOrigin(DbServer.POSTGRESQL);
                TableOrigin my = new TableOrigin(TableOrigin.binlogServer());
                MongoOrigin mongo = new MongoOrigin()) {
            createTyped(pg.db, my.db);
            List<Db> copies = List.of(
                    DbServer.POSTGRESQL.create(), DbServer.POSTGRESQL.create(),
                    TableOrigin.binlogServer().create(),
                            TableOrigin.binlogServer().create());
            install();
            shell.write("c.yaml", """
                    sources:
                      pg: {%s}
                      my: {%s}
                      mongo: {%s}
                      ownpg: {type: postgres-cdc, %s, %s, slot: own_%s}
                      ownmy: {type: mysql-cdc, %s, %s}
                    flows:
                      a: {from: pg, targets: [{type: jdbc, drift: true, %s}]}
                      b: {from: ownpg, targets: [{type: jdbc, drift: true, %s}]}
                      c: {from: my, targets: [{type: jdbc, drift: true, %s}]}
                      d: {from: ownmy, targets: [{type: jdbc, drift: true, %s}]}
                    """.formatted(
                            pg.keys(),
                            my.keys(),
                            mongo.keys(),
                            pg.db.yaml(),
                            pg.tables(),
                            pg.name,
                            my.db.yaml(),
                            my.tables(),
                            copies.get(0).yaml(),
                            copies.get(1).yaml(),
                            copies.get(2).yaml(),
                            copies.get(3).yaml()));

            List<Origin> origins = List.of(pg, my, mongo);
            origins.forEach(this::send);
            sent += ROWS;
            for (int kill = 0; kill < KILLS; kill++) {
                Child server = headrace("run c.yaml --admin 0").awaitReady();
                int watched = kill % SOURCES.size();
                if (kill > 0) {
                    awaitAll(server);
                    change(pg.db, kill);
                    change(my.db, kill);
                }
                String series = "headrace_source_records_total{source=\"" + SOURCES.get(watched) + "\"}";
                long before = kill == 0 ? 0 : server.metric(series);
                if (kill > 0) {
                    send(origins.get(watched));
                }
                // The kill follows the first commit of the new rows closely, and the seed picks how closely.
                await().pollInterval(Duration.ofMillis(2))
                        .atMost(Duration.ofMinutes(1))
                        .until(() -> server.metric(series) > before + 100);
                LockSupport.parkNanos(random.nextLong(10_000_000));
                server.kill();
                if (kill > 0) {
                    IntStream.range(0, origins.size()).filter(i -> i != watched).forEach(i -> send(origins.get(i)));
                    sent += ROWS;
                }
            }
            headrace("run c.yaml --once").expect(0);

            for (String source : SOURCES) {
                List<JsonNode> records = headrace("replay --stream " + source)
                        .expect(0)
                        .out()
                        .lines()
                        .map(Json::parse)
                        .toList();
                assertThat(numbers(records))
                        .as(source)
                        .isEqualTo(IntStream.rangeClosed(1, sent).boxed().toList());
            }
            for (int i = 0; i < copies.size(); i += 2) {
                for (String table : List.of("t", "typed")) {
                    String query = "SELECT * FROM " + table + " ORDER BY 1";
                    assertThat(copies.get(i).rows(query))
                            .as(table)
                            .isNotEmpty()
                            .isEqualTo(copies.get(i + 1).rows(query));
                }
            }
        }
    }

    /** The numbers in the table {@code t} since its last truncate. A load need not be in order, so they are sorted. */
    private static List<Integer> numbers(List<JsonNode> records) {
        List<Integer> numbers = new ArrayList<>();
        for (JsonNode record : records) {
            if (record.at("/attributes/jdbc.tables").asText().equals("t")) {
                if (record.at("/change/Q_H_OPERATION").asText().equals("TRUNCATE")) {
                    numbers.clear();
                } else {
                    numbers.add(record.at("/value/n").asInt());
                }
            }
        }
        return numbers.stream().sorted().toList();
    }

    private void awaitAll(Child server) {
        Subject.eventually(() -> {
            for (String source : SOURCES) {
                assertThat(numbers(server.records(source)).size())
                        .as(() -> source + server.err())
                        .isEqualTo(sent);
            }
        });
    }

    /** Gives the origin the next rows in one transaction. */
    private void send(Origin origin) {
        List<String> rows = Subject.numbered(sent + 1, sent + ROWS);
        if (origin instanceof MongoOrigin mongo) {
            try (ClientSession session = mongo.client.startSession()) {
                session.withTransaction(() -> mongo.collection.insertMany(
                        session, rows.stream().map(Document::parse).toList()));
            }
        } else {
            ((TableOrigin) origin).send(rows);
        }
    }

    private static void createTyped(Db pg, Db my) {
        pg.run(
                "CREATE TABLE typed (id int PRIMARY KEY, big bigint, price numeric(12,4), loose numeric, r real, d float8, ok bool,"
                        + " name varchar(20) DEFAULT 'x', bytes bytea, day date, clock time, at timestamp, zoned timestamptz,"
                        + " doc jsonb, u uuid, list int[], words text[], long text NOT NULL DEFAULT '')",
                "INSERT INTO typed VALUES (1, 9007199254740993, -123.4567, 1.25, 3.14, 1e100, true, 'blå \"', '\\x00ff', '1969-07-20',"
                        + " '01:02:03.000004', '2020-07-17 01:02:03.456789', '2020-07-17 01:02:03.4+02', '{\"a\": [1]}',"
                        + " '123e4567-e89b-12d3-a456-426614174000', '{1,NULL}', '{\"a b\",c}',"
                        + " (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 400) n))",
                "INSERT INTO typed (id, name) VALUES (2, NULL)");
        my.run(
                "CREATE TABLE typed (id int PRIMARY KEY, big bigint unsigned, price decimal(12,4), d double, ok bool,"
                        + " name varchar(20) DEFAULT 'x', bytes blob, day date, clock time(6), at datetime(6), zoned timestamp(6) NULL,"
                        + " kind enum('a','b'), bits bit(12), y year)",
                "INSERT INTO typed VALUES (1, 18446744073709551615, -123.4567, 1e100, true, 'blå \"', X'00ff', '1969-07-20',"
                        + " '101:02:03.000004', '2020-07-17 01:02:03.456789', '2020-07-17 01:02:03.4', 'b', 2049, 2020)",
                "INSERT INTO typed (id, name) VALUES (2, NULL)");
    }

    /** Copies a row through the log, changes a key, deletes a row and adds a column. */
    private static void change(Db db, int round) {
        db.run(
                "CREATE TEMPORARY TABLE moved AS SELECT * FROM typed WHERE id = 1",
                "UPDATE moved SET id = 10",
                "INSERT INTO typed SELECT * FROM moved",
                "UPDATE typed SET id = " + (100 + round) + ", name = NULL WHERE id = 10",
                "INSERT INTO typed (id) VALUES (3)",
                "DELETE FROM typed WHERE id = 3",
                "ALTER TABLE typed ADD extra" + round + " int",
                "UPDATE typed SET extra" + round + " = 1 WHERE id = 1");
    }

    /** Makes a copy of the release that has the plugins, since other tests share the release. The clean-up would follow links. */
    private void install() throws IOException {
        shell.sh(
                        "mkdir -p h/plugins && cp -a \"$1\"/bin \"$1\"/lib \"$1\"/src h && for p in \"$2\"/plugins/debezium{,-postgresql,-m*}; do"
                                + " cp -r \"$p/target/lib\" \"h/plugins/${p##*/}\"; done",
                        Release.HOME.toString(),
                        Project.ROOT.toString())
                .expect(0);
    }

    private Child headrace(String arguments) throws IOException {
        return shell.sh("JAVA_OPTS=\"$JAVA_OPTS -Xmx512m\" exec h/bin/headrace " + arguments);
    }
}
