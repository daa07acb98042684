package io.headrace.plugins.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The replica's oracle shows that copies end equal. These tests show how they get there. */
class SchemaChangesTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void aRenameAndAConstantDefaultNeedNoLoad(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind)
                .after("CREATE TABLE t (id int PRIMARY KEY, b int)", "INSERT INTO t VALUES (1, 10), (2, 20)");

        mirror.after("ALTER TABLE t RENAME COLUMN b TO c", "UPDATE t SET c = 11 WHERE id = 1")
                .after("ALTER TABLE t ADD d int DEFAULT 5");

        assertThat(mirror.copy.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|11|5", "2|20|5");
        assertThat(mirror.loads()).isOne();
        assertThat(server.records("events.c"))
                .filteredOn(
                        event -> event.at("/attributes/sdc.event.type").asText().equals("ddl"))
                .extracting(event -> event.at("/value/renamed").toString() + event.at("/value/defaults"))
                .containsExactly("{\"b\":\"c\"}{}", "{}{\"d\":\"5\"}");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#postgres")
    void upkeepNeedsNoLoad(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind)
                .after(
                        "CREATE TYPE mood AS ENUM ('low')",
                        "CREATE TABLE t (id int PRIMARY KEY, m mood, v varchar(3))",
                        "INSERT INTO t VALUES (1, 'low', 'a')",
                        "CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id)",
                        "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1)");

        mirror.after(
                        "VACUUM FULL t",
                        "ALTER TYPE mood ADD VALUE 'high'",
                        "CREATE INDEX ON t (m)",
                        "CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2)",
                        "INSERT INTO p VALUES (1), (2)")
                .after("ALTER TABLE t ALTER v TYPE varchar(9)", "INSERT INTO t VALUES (2, 'high', 'ninechars')");

        mirror.assertEqual("SELECT * FROM t", "SELECT * FROM p");
        assertThat(mirror.loads()).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("io.headrace.plugins.jdbc.Mirror#targets")
    void aLoadGivesTheCopyTheNewKeyAndTypesAndKeepsItsIndexes(String target) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, target)
                .after(
                        "CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, v text, u int)",
                        "INSERT INTO t VALUES (1, 1, 'abc', 7)");
        mirror.copy.run("CREATE UNIQUE INDEX own ON t (u)");

        mirror.after(
                "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, a), ALTER v TYPE int USING length(v)",
                "INSERT INTO t VALUES (1, 2, 4, 8)");

        assertThat(mirror.copy.rows("SELECT id, a, v + 1, u FROM t ORDER BY a")).containsExactly("1|1|4|7", "1|2|5|8");
        assertThatThrownBy(() -> mirror.copy.run("INSERT INTO t VALUES (9, 9, 9, 7)"))
                .as("its index")
                .isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> mirror.copy.run("INSERT INTO t VALUES (1, 2, 9, 9)"))
                .as("its key")
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void readersSeeNoPartOfALoadWhileOtherTablesStream() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL)
                .after(
                        "CREATE TABLE big AS SELECT id, 1 AS n FROM generate_series(1, 150000) id",
                        "ALTER TABLE big ADD PRIMARY KEY (id)",
                        "CREATE TABLE small (id serial PRIMARY KEY)");
        mirror.copy.run("GRANT SELECT ON big TO PUBLIC");
        mirror.serve();
        mirror.source.run("ALTER TABLE big ALTER n TYPE int USING n * 2");

        Set<String> seen = new HashSet<>();
        await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(1)).until(() -> {
            mirror.source.run("INSERT INTO small DEFAULT VALUES");
            seen.add(mirror.copy.one("SELECT count(*), sum(n) FROM big"));
            return seen.contains("150000|300000");
        });

        assertThat(seen).isSubsetOf("150000|150000", "150000|300000");
        assertThat(mirror.copy.one("SELECT relacl FROM pg_class WHERE relname = 'big'"))
                .contains("=r/");
        List<JsonNode> events = server.records("events.c");
        String whileReading =
                "from=%s&to=%s".formatted(lastSeq(events, "table-started"), lastSeq(events, "table-finished"));
        String ofSmall = URLEncoder.encode("record:attribute('jdbc.tables') == 'small'", UTF_8);
        assertThat(server.get("/v1/records/c?" + whileReading + "&where=" + ofSmall)
                        .body())
                .contains("INSERT");
    }

    private static long lastSeq(List<JsonNode> events, String type) {
        return events.stream()
                .filter(event -> event.at("/attributes/sdc.event.type").asText().equals(type))
                .mapToLong(event -> event.get("seq").asLong())
                .max()
                .orElseThrow();
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void stopHoldsOneTableUntilItIsReloaded(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind);
        mirror.sourceSettings += ", onSchemaChange: stop";
        mirror.after("CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE u (id int PRIMARY KEY)");

        assertThat(mirror.tryAfter(
                        "ALTER TABLE t ADD n int", "INSERT INTO t VALUES (1, 1)", "INSERT INTO u VALUES (1)"))
                .isFalse();

        assertThat(mirror.copy.one("SELECT (SELECT count(*) FROM t), count(*) FROM u"))
                .isEqualTo("0|1");
        mirror.serve();
        assertThat(mirror.listed("t").get("reason").asText())
                .contains("onSchemaChange is stop", "headrace table reload");
        assertThat(server.metric("headrace_tables_diverged")).isOne();
        mirror.reload("t").after().assertEqual("SELECT * FROM t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"onSchemaChange: warn", "fullLoad: false"})
    void aSourceThatMayNotLoadStreamsOnAndSaysThatTheTableHasDiverged(String setting) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.sourceSettings += ", " + setting;
        mirror.after("CREATE TABLE t (id int PRIMARY KEY, n int)").after("INSERT INTO t VALUES (1, 1)");

        assertThat(mirror.tryAfter("ALTER TABLE t ALTER n TYPE bigint USING n * 100", "INSERT INTO t VALUES (2, 2)"))
                .isFalse();

        assertThat(mirror.copy.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|1", "2|2");
        mirror.serve();
        assertThat(server.get("/v1/status").json().at("/warnings/tables").asText())
                .contains("public.t is diverged");
        mirror.reload("t").after().assertEqual("SELECT * FROM t");
    }

    @Test
    void softDeletedRowsOutliveAChangeThatNeedsALoadAndARepair() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.stages = "{type: columns, set: {gone: \"$OPERATION_INDICATOR('y', 'n', 'n')\"}}";
        mirror.after("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1), (2, 2)")
                .after("DELETE FROM t WHERE id = 1");

        assertThat(mirror.tryAfter("ALTER TABLE t ALTER n TYPE int USING n * 100"))
                .isFalse();

        assertThat(mirror.awaitCopy("t", "diverged")).contains("deleted rows");
        assertThat(mirror.copy.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|1|y", "2|2|n");
        mirror.act("validate?flow=f&repair=true");
        assertThat(mirror.copy.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|1|y", "2|200|n");
        assertThat(mirror.reload("t").after().copy.rows("SELECT * FROM t")).containsExactly("2|200|n");
    }

    @Test
    void aMergedTableLosesRowsOnlyWhenAllItsSourcesAreReloadedTogether() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, "SQLITE");
        mirror.targetSettings += ", table: merged";
        mirror.after(
                "CREATE TABLE a (id int PRIMARY KEY)",
                "CREATE TABLE b (id int PRIMARY KEY)",
                "INSERT INTO a VALUES (1)",
                "INSERT INTO b VALUES (2)");

        assertThat(mirror.tryAfter("TRUNCATE a", "INSERT INTO a VALUES (3)")).isFalse();

        assertThat(mirror.awaitCopy("a", "diverged")).contains("public.b");
        assertThat(mirror.reload("a").tryAfter()).isFalse();
        assertThat(mirror.copy.rows("SELECT id FROM merged ORDER BY id")).containsExactly("1", "2", "3");
        assertThat(mirror.reload("a", "b").after().copy.rows("SELECT id FROM merged ORDER BY id"))
                .containsExactly("2", "3");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#postgres")
    void aTableIsNotKeptInThePublicationIfThatMakesItsUpdatesFail(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind);
        mirror.sourceSettings += ", setAside: true";

        mirror.tryAfter(
                "CREATE TABLE t (id int PRIMARY KEY)",
                "CREATE TABLE g (id int, twice int GENERATED ALWAYS AS (id * 2) STORED)",
                "ALTER TABLE g REPLICA IDENTITY FULL",
                "INSERT INTO g VALUES (1)",
                "INSERT INTO t VALUES (1)");
        assertThat(mirror.tryAfter("ALTER TABLE t DROP CONSTRAINT t_pkey")).isFalse();

        mirror.source.run("UPDATE g SET id = 2", "UPDATE t SET id = 2");
        mirror.serve();
        await().untilAsserted(() ->
                assertThat(mirror.listed("t").path("reason").asText()).contains("REPLICA IDENTITY FULL"));
        mirror.source.run("ALTER TABLE t REPLICA IDENTITY FULL");
        mirror.copy.awaitRows("SELECT id FROM t", "2");
    }

    @Test
    void theLastChangesOfADroppedTableStillArrive() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL).after("CREATE TABLE t (id int PRIMARY KEY)");

        mirror.after("INSERT INTO t VALUES (1)", "DROP TABLE t");

        assertThat(mirror.copy.rows("SELECT * FROM t")).containsExactly("1");
    }

    @Test
    void aNewColumnIsNotTakenForOneThatDiffersInCase() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL)
                .after("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");

        assertThat(mirror.after("ALTER TABLE t ADD \"N\" int DEFAULT 3").copy.rows("SELECT * FROM t"))
                .containsExactly("1|1|3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SQLITE", "MARIADB"})
    void columnsThatTheCopyCannotTellApartStopTheirTableUntilOneIsRenamed(String target) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, target);
        mirror.targetSettings += ", setAside: true";
        mirror.after("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");

        assertThat(mirror.tryAfter("ALTER TABLE t ADD \"N\" int DEFAULT 3")).isFalse();
        assertThat(mirror.reload("t").tryAfter()).isFalse();

        assertThat(mirror.awaitCopy("t", "stopped")).contains("only in case");
        mirror.source.run("ALTER TABLE t RENAME \"N\" TO m");
        assertThat(mirror.reload("t").after().copy.rows("SELECT * FROM t")).containsExactly("1|1|3");
    }

    @Test
    void aPartitionThatOnlyTheSourceHasDetachedStopsTheFlow() throws IOException {
        String[] schema = {
            "CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id)",
            "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1)"
        };
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.copy.run(schema);
        mirror.source.run(schema);
        mirror.after("INSERT INTO p VALUES (1)").source.run("ALTER TABLE p DETACH PARTITION p1");

        mirror.serve();

        assertThat(server.awaitState("f", "stopped")).contains("TABLE_CLASH", "Detach it in the copy too");
        mirror.copy.run("ALTER TABLE p DETACH PARTITION p1");
        mirror.after().assertEqual("SELECT * FROM p", "SELECT * FROM p1");
    }

    @Test
    void aChangeThatFollowsALoadAtOnceMeetsTheNewType() throws IOException {
        Mirror mirror =
                new Mirror(server, DbServer.MARIADB).after("CREATE TABLE t (id int PRIMARY KEY, v varchar(40))");
        mirror.source.run("ALTER TABLE t MODIFY v timestamp NULL");
        server.startHeld(mirror.config(mirror.source)).control("f/pause");
        server.drain();

        mirror.source.run("INSERT INTO t VALUES (1, '2020-01-01 10:00:00')");
        server.drain();
        server.startHeld(mirror.config(mirror.source)).control("f/resume");

        mirror.after().assertEqual("SELECT * FROM t");
    }

    @Test
    void changesThatNoLongerFitDoNotHoldUpTheLoadThatMendsThem() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, "MARIADB");
        mirror.stages = "{type: expression, fields: {/n: \"${record:value('/n') + 1}\"}}";
        mirror.after("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");

        mirror.after("ALTER TABLE t RENAME id TO code", "INSERT INTO t VALUES (2, 2)");

        assertThat(mirror.copy.rows("SELECT code, n FROM t ORDER BY code")).containsExactly("1|2", "2|3");
    }

    @Test
    void aTableThatHasTakenAnothersNameStreamsWhileThatOneIsStopped() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.sourceSettings += ", onSchemaChange: stop";
        mirror.after(
                "CREATE TABLE a (id int PRIMARY KEY)",
                "CREATE TABLE b (id int PRIMARY KEY)",
                "INSERT INTO a VALUES (1)");
        mirror.tryAfter("ALTER TABLE a RENAME TO spare", "ALTER TABLE b RENAME TO a", "ALTER TABLE spare RENAME TO b");
        mirror.reload("b").tryAfter();

        mirror.tryAfter("INSERT INTO b VALUES (2)");

        assertThat(mirror.copy.rows("SELECT * FROM b ORDER BY id")).containsExactly("1", "2");
    }
}
