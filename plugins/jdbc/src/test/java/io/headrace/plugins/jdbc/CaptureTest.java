package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CaptureTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    private static String source(Db db, String settings) {
        return "sources: {c: {type: " + (db.isPostgres() ? "postgres-cdc, slot: " + db.name() : "mysql-cdc") + ", "
                + db.yaml() + ", " + settings + "}}";
    }

    /** Reads the source to its present end, and returns what is new in its stream. */
    private List<String> capture(Db db, String settings) throws IOException {
        server.startHeld(source(db, settings));
        int before = server.records("c").size();
        assertThat(server.drain()).isTrue();
        server.startHeld(source(db, settings));
        return server.records("c").stream()
                .skip(before)
                .map(record -> (record.at("/change/Q_H_CHANGE_SEQ").asText().isEmpty()
                                ? "LOAD"
                                : record.at("/change/Q_H_OPERATION").asText())
                        + " " + record.at("/attributes/jdbc.tables").asText() + " "
                        + record.get("value").toString().replace("\"", ""))
                .toList();
    }

    private String awaitProblem(Db db, String settings) throws IOException {
        server.start(source(db, settings));
        String problem = await().until(
                        () -> server.get("/v1/status")
                                .json()
                                .at("/sources/c/reason")
                                .asText(),
                        reason -> !reason.isEmpty());
        server.startHeld(source(
                db, settings)); // Otherwise a retry could capture the rows as soon as the test mends the problem.
        return problem;
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void loadsAndThenFollowsWithTheSpecsHeaders(DbServer kind) throws IOException {
        Db db = kind.create()
                .run(
                        "CREATE TABLE z (id int PRIMARY KEY)",
                        "CREATE TABLE t (id int PRIMARY KEY, z int, FOREIGN KEY (z) REFERENCES z (id))",
                        "CREATE TABLE other (id int PRIMARY KEY)",
                        "INSERT INTO z VALUES (1)",
                        "INSERT INTO t VALUES (1, 1)");
        assertThat(capture(db, "tables: [t, z]")).containsExactly("LOAD z {id:1}", "LOAD t {id:1,z:1}");
        db.run(
                "BEGIN",
                "INSERT INTO other VALUES (1)",
                "UPDATE t SET id = 2",
                "INSERT INTO z VALUES (2)",
                "COMMIT",
                "BEGIN",
                "INSERT INTO z VALUES (3)",
                "ROLLBACK",
                "DELETE FROM z WHERE id = 2",
                "/* tidy */ TRUNCATE TABLE t");
        assertThat(capture(db, "tables: [t, z]"))
                .containsExactly("UPDATE t {id:2,z:1}", "INSERT z {id:2}", "DELETE z {id:2}", "TRUNCATE t {}");
        assertThat(capture(db, "tables: [t, z]")).isEmpty();

        List<JsonNode> records = server.records("c");
        JsonNode update = records.get(2);
        assertThat(update.at("/before/id").asInt()).isEqualTo(1);
        assertThat(Stream.of("sdc.operation.type", "jdbc.primaryKey.before.id", "jdbc.primaryKey.after.id")
                        .map(name -> update.get("attributes").get(name).asText()))
                .containsExactly("3", "1", "2");
        assertThat(update.at("/attributes/jdbc.primaryKeySpecification").asText())
                .startsWith("{\"id\":{\"type\":4,\"datatype\":\"INTEGER\"");
        assertThat(update.at("/change/Q_H_TRANSACTION_ID").asText())
                .matches("[0-9a-f]{32}")
                .isEqualTo(records.get(3).at("/change/Q_H_TRANSACTION_ID").asText())
                .isNotEqualTo(records.get(4).at("/change/Q_H_TRANSACTION_ID").asText());
        assertThat(update.at("/change/Q_H_STREAM_POSITION").asText()).matches("[0-9A-F]+/[0-9A-F]+|log\\.\\d+:\\d+:0");
        assertThat(Instant.parse(update.at("/change/Q_H_DB_COMMIT_TIMESTAMP").asText()))
                .isBetween(Instant.now().minusSeconds(600), Instant.now());
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void aTableThatIsNamedOrMadeLaterHasEachRowOnce(DbServer kind) throws IOException {
        Db db = kind.create()
                .run(
                        "CREATE TABLE a1 (id int PRIMARY KEY)",
                        "CREATE TABLE b (id int PRIMARY KEY)",
                        "INSERT INTO a1 VALUES (1)");
        assertThat(capture(db, "tables: 'a*', fullLoad: false")).isEmpty();
        db.run(
                "INSERT INTO b VALUES (1)",
                "INSERT INTO a1 VALUES (2)",
                "CREATE TABLE a2 (id int PRIMARY KEY)",
                "INSERT INTO a2 VALUES (3)");
        assertThat(capture(db, "tables: ['a*', b]"))
                .filteredOn(line -> !line.startsWith("TRUNCATE b"))
                .extracting(line -> line.replaceFirst("\\w+ ", ""))
                .containsExactlyInAnyOrder("b {id:1}", "a1 {id:2}", "a2 {id:3}");
        db.run("INSERT INTO b VALUES (4)", "INSERT INTO a2 VALUES (5)");
        assertThat(capture(db, "tables: ['a*', b]")).containsExactly("INSERT b {id:4}", "INSERT a2 {id:5}");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void lostHistoryStopsTheSourceUntilItIsToldToReload(DbServer kind) throws IOException {
        Db db = kind.create().run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        capture(db, "tables: t");
        db.run("UPDATE t SET id = 2");
        await().ignoreExceptions().until(() -> {
            if (db.isPostgres()) {
                return !db.rows("SELECT pg_drop_replication_slot('" + db.name() + "')")
                        .isEmpty();
            }
            db.run("FLUSH LOGS");
            List<String> logs = db.rows("SHOW BINARY LOGS");
            return db.run("PURGE BINARY LOGS TO '" + logs.get(logs.size() - 1).replaceFirst("\\|.*", "") + "'")
                            .rows("SHOW BINARY LOGS")
                            .size()
                    < logs.size();
        });
        assertThat(awaitProblem(db, "tables: t")).contains("changes are missing", "reload");
        assertThat(capture(db, "tables: t, reload: 2")).containsExactly("TRUNCATE t {}", "LOAD t {id:2}");
        assertThat(capture(db, "tables: t, reload: 2")).isEmpty();
    }

    @Test
    void postgresProblemsComeWithTheSqlThatMendsThem() throws IOException {
        Db db = DbServer.POSTGRESQL
                .create()
                .run("CREATE ROLE reader LOGIN", "CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)");
        Db reader = new Db(db.url(), "reader");
        assertThat(awaitProblem(db, "tables: T")).contains("no table", "public.t");
        List<String> mended = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Pattern.compile("(?<=[Rr]un: |; )(ALTER|GRANT|CREATE) [^;]*")
                    .matcher(awaitProblem(reader, "tables: t"))
                    .results()
                    .forEach(sql -> mended.add(sql.group()));
            db.run("UPDATE t SET n = n").run(mended.toArray(String[]::new));
            mended.clear();
        }
        assertThat(capture(reader, "tables: t")).containsExactly("LOAD t {n:1}");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#withBinlog")
    void binlogProblemsComeWithTheSqlThatMendsThem(DbServer kind) throws IOException {
        Db db = kind.create()
                .run(
                        "CREATE TABLE t (n int)",
                        "INSERT INTO t VALUES (1)",
                        "CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'hush'",
                        "GRANT SELECT ON t TO reader@'127.0.0.1'",
                        "SET GLOBAL binlog_row_metadata = MINIMAL");
        Db reader = new Db(db.url() + "?allowPublicKeyRetrieval=true", "reader");
        for (String word : List.of("SET", "GRANT")) {
            String problem = awaitProblem(reader, "tables: t, password: hush");
            assertThat(problem).contains("Run: " + word);
            server.stop();
            db.run(problem.replaceFirst(".*Run: ([^;]*);.*", "$1"));
        }
        assertThat(capture(reader, "tables: t, password: hush")).containsExactly("LOAD t {n:1}");
        db.run(
                "SET binlog_format = STATEMENT",
                "INSERT INTO t VALUES (2)",
                "SET binlog_format = ROW",
                "ALTER TABLE t ADD m int",
                "INSERT INTO t VALUES (3, 4)");
        assertThat(capture(reader, "tables: t, password: hush"))
                .containsExactly(
                        "INSERT t {n:3,m:4}",
                        "TRUNCATE t {}",
                        "LOAD t {n:1,m:null}",
                        "LOAD t {n:2,m:null}",
                        "LOAD t {n:3,m:4}");
        assertThat(server.records("events.c"))
                .extracting(event -> event.at("/attributes/sdc.event.type").asText())
                .containsSubsequence("table-finished", "statement", "table-stale", "ddl", "table-finished");
    }

    @Test
    void anUnchangedToastValueIsNotSentUnlessTheOldRowHasIt() throws IOException {
        Db db = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE t (id int PRIMARY KEY, big text)",
                        "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
                        "INSERT INTO t VALUES (1, repeat('x', 300000))");
        capture(db, "tables: t");
        db.run("UPDATE t SET id = 1", "ALTER TABLE t REPLICA IDENTITY FULL", "UPDATE t SET id = 1");
        assertThat(capture(db, "tables: t"))
                .containsExactly("UPDATE t {id:1}", "UPDATE t {id:1,big:" + "x".repeat(300_000) + "}");
    }

    @Test
    void partitionsAreCapturedAsTheirTable() throws IOException {
        Db db = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                        "CREATE TABLE part PARTITION OF t DEFAULT",
                        "INSERT INTO t VALUES (1)");
        assertThat(capture(db, "tables: 'public.*'")).containsExactly("LOAD t {id:1}");
        db.run("INSERT INTO part VALUES (2)");
        assertThat(capture(db, "tables: 'public.*'")).containsExactly("INSERT t {id:2}");
    }

    @Test
    void theSlotMovesOnlyOnceTheJournalIsSyncedAndKeepsUpWhileTablesAreQuiet() throws IOException {
        Db db = DbServer.POSTGRESQL.create().run("CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE other (id int)");
        server.start(source(db, "tables: t"));
        db.awaitRows("SELECT active FROM pg_replication_slots WHERE slot_name = '" + db.name() + "'", "t");
        String isPast =
                "SELECT confirmed_flush_lsn >= '%s' FROM pg_replication_slots WHERE slot_name = '" + db.name() + "'";
        db.awaitRows(isPast.formatted(db.run("INSERT INTO other VALUES (1)").one("SELECT pg_current_wal_lsn()")), "t");

        server.disk.stall();
        String after = db.run("INSERT INTO t VALUES (1)").one("SELECT pg_current_wal_lsn()");
        await().during(Duration.ofSeconds(2))
                .until(() -> db.one(isPast.formatted(after)).equals("f"));
        server.disk.release();
        db.awaitRows(isPast.formatted(after), "t");
    }
}
