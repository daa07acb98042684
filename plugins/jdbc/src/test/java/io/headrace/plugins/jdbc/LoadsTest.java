package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LoadsTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    static Stream<Arguments> keys() {
        return DbServer.all().flatMap(kind -> Stream.of("int", "varchar(9)").map(type -> Arguments.of(kind, type)));
    }

    /** The changes made while the server is down lie on both sides of where the load stopped, and cross that place. */
    @ParameterizedTest
    @MethodSource("keys")
    void anInterruptedLoadResumesAndRepeatsNoRow(DbServer kind, String keyType) throws IOException {
        Mirror mirror = new Mirror(server, kind, "POSTGRESQL");
        mirror.source.run(
                "CREATE TABLE digits (d int PRIMARY KEY)",
                "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                "CREATE TABLE t (id " + keyType + " PRIMARY KEY, n int, pad text)",
                "INSERT INTO t SELECT 20000 + a.d * 1000 + b.d * 100 + c.d * 10 + d.d, 0, repeat('x', 4000) FROM digits a, digits b, digits c, digits d");
        mirror.sourceSettings = "tables: t";
        mirror.targetSettings += ", schema: public";
        mirror.serve();
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> mirror.listed("t").path("loaded").asLong() > 300);
        server.stop();
        server.startHeld(mirror.config(mirror.source));
        assertThat(mirror.listed("t").get("loaded").asLong()).isLessThan(9990);

        mirror.after(
                "UPDATE t SET n = 1 WHERE id IN ('20000', '29999')",
                "DELETE FROM t WHERE id IN ('20001', '29998')",
                "UPDATE t SET id = '30000' WHERE id = '20002'",
                "UPDATE t SET id = '10000' WHERE id = '29997'");

        mirror.assertEqual("SELECT id, n, length(pad) FROM t");
        assertThat(mirror.loads()).isOne();
        // The 10,000 rows less two that left the later part, the one that entered it, and four changes of the earlier
        // part.
        assertThat(server.get("/v1/records/c?values=true").body().lines().count())
                .isEqualTo(10_003);
    }

    @ParameterizedTest
    @MethodSource("io.headrace.plugins.jdbc.Mirror#targets")
    void anEmptyTableIsMadeAndAnExcludedOneIsNot(String target) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.MARIADB, target);
        mirror.sourceSettings += ", exclude: ['tmp_*']";
        mirror.targetSettings += mirror.copy.isPostgres() ? ", schema: public" : "";

        mirror.after(
                        "CREATE TABLE t (id int PRIMARY KEY, n int)",
                        "CREATE TABLE tmp_1 (id int)",
                        "INSERT INTO tmp_1 VALUES (1)")
                .after("CREATE TABLE later (id int)");

        assertThat(mirror.copy.rows("SELECT t.id, n FROM t, later")).isEmpty();
        assertThatThrownBy(() -> mirror.copy.rows("SELECT 1 FROM tmp_1")).isInstanceOf(IllegalStateException.class);
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#withBinlog")
    void captureGoesOnAtAReplicaThatTakesOver(DbServer kind) throws IOException {
        boolean isMariaDb = kind == DbServer.MARIADB;
        DbServer second = isMariaDb ? DbServer.MARIADB_REPLICA : DbServer.MYSQL_REPLICA;
        String earlier = kind.admin().one(isMariaDb ? "SELECT @@gtid_binlog_pos" : "SELECT @@gtid_executed");
        second.admin()
                .run(
                        isMariaDb
                                ? new String[] {
                                    "SET GLOBAL gtid_slave_pos = '" + earlier + "'",
                                    "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root', MASTER_USE_GTID = slave_pos, MASTER_PORT = "
                                            + kind.port(),
                                    "START SLAVE"
                                }
                                : new String[] {
                                    "SET GLOBAL gtid_purged = '" + earlier + "'",
                                    "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1, SOURCE_PORT = "
                                            + kind.port(),
                                    "START REPLICA"
                                });
        Mirror mirror = new Mirror(server, kind, "SQLITE")
                .after("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)")
                .after("INSERT INTO t VALUES (2)");
        Db replica = new Db(mirror.source.url().replace(":" + kind.port(), ":" + second.port()), "root");
        mirror.source.run("INSERT INTO t VALUES (3)");
        replica.awaitRows("SELECT count(*) FROM t", "3");
        replica.run("STOP REPLICA", "FLUSH LOGS", "INSERT INTO t VALUES (4)");

        server.startHeld(mirror.config(replica));
        assertThat(server.drain()).isTrue();
        replica.run("INSERT INTO t VALUES (5)");
        assertThat(server.drain()).isTrue();

        assertThat(mirror.copy.rows("SELECT n FROM t ORDER BY n")).containsExactly("1", "2", "3", "4", "5");
        assertThat(mirror.loads()).isOne();
        mirror.serve();
        assertThat(server.awaitStalled("c"))
                .as("back at the server that lacks the last two")
                .contains("lacks transactions");
    }

    @Test
    void aReplicaThatDoesNotLogWhatItReplicatesIsRefused() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.UNLOGGED_MARIADB_REPLICA, "SQLITE");
        mirror.source.run(
                "CREATE TABLE t (n int)",
                "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = " + DbServer.MARIADB.port());

        mirror.serve();

        assertThat(server.awaitStalled("c")).contains("Add log_slave_updates to its option file");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void aTableWithARowTooLargeForTheJournalCanBeSetAside(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind, "SQLITE");
        mirror.sourceSettings += ", setAside: true";
        String large = "(1, repeat('x', 40000))";
        mirror.serverSettings = "limits: {requestBytes: 32KiB}";

        mirror.tryAfter(
                "CREATE TABLE loaded (id int PRIMARY KEY, v text)",
                "CREATE TABLE streamed (id int PRIMARY KEY, v text)",
                "CREATE TABLE t (id int PRIMARY KEY)",
                "INSERT INTO loaded VALUES " + large,
                "INSERT INTO t VALUES (1)");
        assertThat(mirror.tryAfter("INSERT INTO streamed VALUES " + large, "INSERT INTO t VALUES (2)"))
                .isFalse();

        mirror.assertEqual("SELECT id FROM t");
        mirror.serve();
        for (String table : List.of("loaded", "streamed")) {
            assertThat(mirror.listed(table).path("reason").asText()).contains("limits.requestBytes", "table reload");
        }
        mirror.serverSettings = "";
        mirror.reload("loaded", "streamed")
                .after()
                .assertEqual("SELECT id, length(v) FROM loaded", "SELECT id, length(v) FROM streamed");
    }

    @Test
    void cascadesReachTheCopyWithNoLoad() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.MARIADB, "SQLITE")
                .after(
                        "CREATE TABLE a (id int PRIMARY KEY)",
                        "CREATE TABLE b (id int PRIMARY KEY, a int, FOREIGN KEY (a) REFERENCES a (id) ON UPDATE CASCADE ON DELETE CASCADE)",
                        "CREATE TABLE c (id int PRIMARY KEY, b int, FOREIGN KEY (b) REFERENCES b (id) ON DELETE SET NULL)",
                        "INSERT INTO a VALUES (1), (2), (3)",
                        "INSERT INTO b VALUES (1, 1), (2, 2), (3, 3)",
                        "INSERT INTO c VALUES (1, 1), (2, 2)");

        mirror.after(
                "UPDATE a SET id = 9 WHERE id = 2",
                "DELETE FROM a WHERE id = 1",
                "SET foreign_key_checks = 0",
                "DELETE FROM a WHERE id = 3");

        assertThat(mirror.copy.rows("SELECT * FROM b UNION ALL SELECT * FROM c"))
                .containsExactlyInAnyOrder("2|9", "3|3", "1|null", "2|2");
        assertThat(mirror.loads()).isEqualTo(3);
    }

    @Test
    void aTableThatNeedsLoadAfterLoadIsDiverged() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.MARIADB, "SQLITE").after("CREATE TABLE t (n int)");
        mirror.serve();

        await().atMost(Duration.ofMinutes(2)).until(() -> {
            mirror.source.run("SET binlog_format = STATEMENT", "INSERT INTO t VALUES (1)");
            return mirror.listed("t").path("reason").asText().contains("too often");
        });

        mirror.reload("t").after().assertEqual("SELECT count(*) FROM t");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.plugins.jdbc.Mirror#targets")
    void aTableThatIsDroppedInTheCopyIsLoadedAgain(String target) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, target)
                .after("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        mirror.copy.run("DROP TABLE t");

        mirror.after("INSERT INTO t VALUES (2)").assertEqual("SELECT * FROM t");
    }

    /** The application locks one table and then waits for the other, which the load has. The source must not wait for the first. */
    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void ddlThatWaitsForALoadIsNotWaitedForInTurn(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind, "SQLITE");
        boolean isPostgres = mirror.source.isPostgres();
        mirror.after("CREATE TABLE a (id int PRIMARY KEY)" + (isPostgres ? " PARTITION BY HASH (id)" : ""));
        mirror.source.run(
                "CREATE TABLE digits (d int PRIMARY KEY)",
                "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                "CREATE TABLE t (id int PRIMARY KEY, pad text)",
                "INSERT INTO t SELECT a.d * 1000 + b.d * 100 + c.d * 10 + d.d, repeat('x', 1000) FROM digits a, digits b, digits c, digits d");
        mirror.after().serve();
        mirror.act("reload?table=t");
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> mirror.listed("t").path("state").asText().equals("loading"));
        server.disk.stall();
        CompletableFuture<Db> ddl = CompletableFuture.supplyAsync(() -> mirror.source.run(
                isPostgres
                        ? new String[] {"BEGIN", "LOCK a", "LOCK t", "COMMIT"}
                        : new String[] {"RENAME TABLE a TO spare, t TO u, u TO t, spare TO a"}));
        mirror.source.run("INSERT INTO digits VALUES (10)");
        await().pollDelay(Duration.ofMillis(1500))
                .until(() -> true); // The source's next look at the catalog falls due.

        server.disk.release();

        assertThat(ddl).succeedsWithin(Duration.ofSeconds(30));
        mirror.after().assertEqual("SELECT count(*) FROM t", "SELECT count(*) FROM digits");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#withBinlog")
    void aChangeThatIsLoggedAsAStatementHasItsTablesChildrenLoadedToo(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind, "SQLITE")
                .after(
                        "CREATE TABLE a (id int PRIMARY KEY)",
                                "CREATE TABLE b (a int, FOREIGN KEY (a) REFERENCES a (id) ON UPDATE CASCADE)",
                        "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1)");

        mirror.after("SET binlog_format = STATEMENT", "UPDATE a SET id = 2");

        assertThat(mirror.copy.rows("SELECT * FROM a, b")).containsExactly("2|2");
    }
}
