package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replicates a database under load while the server is killed, and the database restarted and altered. */
class ReplicationIT {
    private static final int ROUNDS = Math.max(8, Integer.getInteger("headrace.kills", 0));
    private static final int ACCOUNTS = 100_000;
    private static final String IS_BALANCED =
            "SELECT (SELECT sum(bbalance) FROM pgbench_branches) = (SELECT sum(delta) FROM pgbench_history)";

    @RegisterExtension
    final Shell shell = new Shell();

    private final Random random = new Random(6);

    private void configure(Db source, Db replica, String more) throws IOException {
        shell.write("config.yaml", """
                sources: {c: {type: %s, %s, tables: "*"}}
                flows: {mirror: {from: c, targets: [{type: jdbc, %s, drift: true}%s]}}
                """.formatted(
                        source.isPostgres() ? "postgres-cdc, slot: " + source.name() : "mysql-cdc",
                        source.yaml(),
                        replica.yaml(),
                        more));
    }

    static Stream<DbServer> servers() {
        return Stream.of(DbServer.POSTGRESQL, DbServer.MARIADB);
    }

    @ParameterizedTest
    @MethodSource("servers")
    void theReplicaEndsEqualAndTheChangeTableHasEachChangeOnceInOrder(DbServer kind) throws Exception {
        Db source = kind.create();
        Db replica = kind.create();
        prepare(kind, source);
        configure(
                source,
                replica,
                ", {id: log, type: jdbc, " + replica.yaml()
                        + ", mode: append, when: \"${record:attribute('jdbc.tables') == 'pgbench_branches'}\"}");
        int balanceChecks = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Child server = shell.serve("config.yaml");
            try (AutoCloseable load = load(kind, source)) {
                LockSupport.parkNanos(MILLISECONDS.toNanos(round < 2 ? 600 : 300 + random.nextInt(1500)));
                switch (round) {
                    case 2 -> replica.awaitRows("SELECT count(*) FROM wide", "1");
                    case 3 ->
                        source.run(
                                "ALTER TABLE pgbench_branches ADD note varchar(9)",
                                "UPDATE pgbench_branches SET note = 'new'");
                    case 4 -> source.run("UPDATE wide SET id = 2");
                    case 5 -> source.run("UPDATE wide SET n = 1");
                    case 6 -> kind.restart();
                    default -> {}
                }
                if (round > 2) { // A transaction that showed in part would tip the balance.
                    assertThat(replica.one(IS_BALANCED)).isIn("t", "1");
                    balanceChecks++;
                }
                if (round == 6) {
                    replica.awaitRows(
                            "SELECT n FROM wide",
                            source.run("UPDATE wide SET n = 2").one("SELECT n FROM wide"));
                }
                server.kill();
            }
        }
        shell.headrace("run", "config.yaml", "--once").expect(0);

        for (String table :
                List.of("pgbench_accounts", "pgbench_branches", "pgbench_tellers", "pgbench_history", "wide")) {
            assertThat(checksum(replica, table)).as(table).isEqualTo(checksum(source, table));
        }
        assertThat(balanceChecks).isPositive();
        checkChanges(source, replica);
    }

    /** The one branch's balance after each change is the running sum of the history, whose ids are drawn under its lock. */
    private static void checkChanges(Db source, Db replica) {
        List<String> changes = replica.rows(
                "SELECT bbalance FROM pgbench_branches__ct WHERE header__change_oper = 'U' ORDER BY header__change_seq");
        changes.remove(replica.rows(
                        "SELECT note FROM pgbench_branches__ct WHERE header__change_oper = 'U' ORDER BY header__change_seq")
                .indexOf("new"));
        List<String> sums = source.rows("SELECT sum(delta) OVER (ORDER BY id) FROM pgbench_history ORDER BY id");
        String loaded = replica.rows(
                        "SELECT bbalance FROM pgbench_branches__ct WHERE header__change_oper = 'I' ORDER BY header__timestamp DESC")
                .get(0);
        assertThat(changes).hasSizeGreaterThan(200);
        assertThat(changes.equals(sums.subList(sums.size() - changes.size(), sums.size())))
                .as("each change once, in order")
                .isTrue();
        assertThat(sums.size() == changes.size() ? "0" : sums.get(sums.size() - changes.size() - 1))
                .as("no gap after the full load")
                .isEqualTo(loaded);
    }

    @ParameterizedTest
    @MethodSource("servers")
    void aTransactionLargerThanTheHeapGetsThroughKillsAndShowsOnlyWhole(DbServer kind) throws IOException {
        Db source = kind.create().run("CREATE TABLE t (id int PRIMARY KEY, pad text)", "INSERT INTO t VALUES (0, '')");
        Db replica = kind.create();
        configure(source, replica, "");
        shell.headrace("run", "config.yaml", "--once").expect(0);
        source.run("INSERT INTO t SELECT seq, repeat('x', 1900) FROM "
                + (source.isPostgres() ? "generate_series(1, 40000) seq" : "seq_1_to_40000"));
        String run = "JAVA_OPTS='-Xmx48m -XX:TieredStopAtLevel=1' exec headrace run config.yaml ";
        for (long reached = 0, round = 0; round < 2; round++) {
            Child server = shell.sh(run + "--admin 0").awaitReady();
            long before = reached;
            reached = await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(5))
                    .until(
                            () -> server.get("/v1/status")
                                    .json()
                                    .at("/journal/durableSeq")
                                    .asLong(),
                            seq -> seq > Math.min(before + 2000, 40_000));
            server.kill();
            assertThat(replica.one("SELECT count(*) FROM t")).isIn("1", "40001");
        }
        shell.sh(run + "--once").expect(0);
        assertThat(checksum(replica, "t")).isEqualTo(checksum(source, "t"));
        assertThat(shell.sh("headrace replay config.yaml --stream c --values | wc -l")
                        .expect(0)
                        .out()
                        .strip())
                .isEqualTo("40001");
    }

    @Test
    void aDriverThatIsDroppedInIsUsed() throws Exception {
        Db h2 = new Db("jdbc:h2:" + shell.path("h2"), "sa")
                .run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        shell.write("config.yaml", "sources: {q: {type: jdbc-tables, " + h2.yaml() + ", tables: T}}");
        assertThat(shell.headrace("run", "config.yaml", "--once").expect(1).err())
                .contains("folder drivers");
        Files.copy(
                Path.of(DriverManager.getDriver(h2.url())
                        .getClass()
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                Files.createDirectories(Release.HOME.resolve("drivers")).resolve("h2.jar"));
        assertThat(shell.sh("headrace run config.yaml --once && headrace replay config.yaml --stream q --values")
                        .expect(0)
                        .out())
                .isEqualTo("{\"ID\":1}\n");
    }

    @Test
    void sendUnwrapsAndChecksBeforeItStores() throws IOException {
        Child server = shell.serve();
        shell.write("good.json", "{\"type\":\"bootstrap-start\"}\n{\"type\":\"delete\",\"data\":{\"id\":1}}");
        shell.write("bad.json", "{\"type\":\"insert\",\"data\":{\"id\":2}}\n{\"id\":3}");
        String send =
                "headrace send $1 --stream s --envelope maxwell -o keys=id -o 'table=a b' --url " + server.url("http");
        assertThat(shell.sh(send, "bad.json").expect(1).err()).contains("Message 2", "no maxwell message");
        assertThat(shell.sh(send, "good.json").expect(0).out()).contains("1 record stored");
        assertThat(server.records("s"))
                .extracting(record -> record.at("/change/Q_H_OPERATION").asText()
                        + record.at("/attributes/jdbc.tables").asText())
                .containsExactly("DELETEa b");
    }

    private void prepare(DbServer kind, Db source) throws IOException {
        if (source.isPostgres()) {
            pgbench(kind, source, "-iq").expect(0);
            source.run(
                    "ALTER TABLE pgbench_history REPLICA IDENTITY FULL, ADD id serial",
                    "CREATE TABLE wide (id int PRIMARY KEY, n int, big text)",
                    "ALTER TABLE wide ALTER big SET STORAGE EXTERNAL");
        } else {
            source.run(
                    "CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, abalance int, filler char(84)) SELECT seq aid, 0 abalance, '' filler FROM seq_1_to_"
                            + ACCOUNTS,
                    "CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, tbalance int) SELECT seq tid, 0 tbalance FROM seq_1_to_10",
                    "CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int) SELECT 1 bid, 0 bbalance",
                    "CREATE TABLE pgbench_history (id int AUTO_INCREMENT, delta int, mtime datetime(6), KEY (id))",
                    "CREATE TABLE wide (id int PRIMARY KEY, n int, big longtext)");
        }
        source.run(
                "INSERT INTO pgbench_history (delta) VALUES (0)",
                "INSERT INTO wide VALUES (1, 0, repeat('x', 100000))");
    }

    private Child pgbench(DbServer kind, Db source, String options) throws IOException {
        return shell.sh(
                "exec \"$1\" -h 127.0.0.1 -U postgres -p $2 $3 $4",
                Needs.program("pgbench").toString(),
                "" + kind.port(),
                options,
                source.name());
    }

    /** It runs until it is closed, the database goes down, or a minute has passed. */
    private AutoCloseable load(DbServer kind, Db source) throws IOException {
        if (source.isPostgres()) {
            return pgbench(kind, source, "-n -c 2 -R 300 -T 60")::kill;
        }
        AtomicBoolean stopped = new AtomicBoolean();
        Random draws = new Random(random.nextLong());
        FutureTask<Void> task = new FutureTask<>(() -> {
            try (Connection connection = source.connect();
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                for (int left = 20_000; left > 0 && !stopped.get(); left--, LockSupport.parkNanos(3_000_000)) {
                    int delta = 1 + draws.nextInt(5000);
                    statement.execute("UPDATE pgbench_accounts SET abalance = abalance + " + delta + " WHERE aid = "
                            + (1 + draws.nextInt(ACCOUNTS)));
                    statement.execute("UPDATE pgbench_tellers SET tbalance = tbalance + " + delta + " WHERE tid = "
                            + (1 + draws.nextInt(10)));
                    statement.execute("UPDATE pgbench_branches SET bbalance = bbalance + " + delta);
                    statement.execute("INSERT INTO pgbench_history (delta, mtime) VALUES (" + delta + ", NOW(6))");
                    connection.commit();
                }
            }
            return null;
        });
        new Thread(task).start();
        return () -> {
            stopped.set(true);
            await().pollInterval(Duration.ofMillis(5)).until(task::isDone);
        };
    }

    private static String checksum(Db db, String table) {
        List<String> rows = db.rows("SELECT * FROM " + table);
        Collections.sort(rows);
        return rows.size() + " rows, "
                + UUID.nameUUIDFromBytes(String.join("\n", rows).getBytes(UTF_8));
    }

    @Test
    void aGeneratedColumnIsLeftOutWithAWarning() throws IOException {
        Db db = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE t (id int PRIMARY KEY, g int GENERATED ALWAYS AS (id * 2) STORED)",
                        "INSERT INTO t VALUES (1)");
        shell.write("c.yaml", "sources: {c: {type: postgres-cdc, tables: t, slot: generated, " + db.yaml() + "}}");
        assertThat(shell.headrace("run", "c.yaml", "--once").expect(0).err()).contains("not captured: t.g.");
        assertThat(shell.headrace("replay", "--stream", "c", "--values")
                        .expect(0)
                        .out())
                .isEqualTo("{\"id\":1}\n");
    }

    @Test
    void theTableCommandsWorkWithNoServerRunning() throws IOException {
        Db source = DbServer.POSTGRESQL
                .create()
                .run("CREATE TABLE t (id serial PRIMARY KEY, n int)", "INSERT INTO t (n) VALUES (1), (2)");
        Db replica = DbServer.POSTGRESQL.create();
        configure(source, replica, "");
        shell.headrace("run", "config.yaml", "--once").expect(0);
        replica.run("UPDATE t SET n = 0 WHERE id = 2");

        assertThat(shell.headrace("validate", "config.yaml", "--flow", "mirror")
                        .expect(1)
                        .out())
                .isEqualTo(
                        "public.t in jdbc (public.t): 1 different, 0 missing and 0 extra, of 2 rows\n  different: id = 2\n");
        assertThat(shell.headrace("validate", "config.yaml", "--flow", "mirror", "--repair")
                        .expect(0)
                        .out())
                .contains("after the repair: equal, 2 rows");
        assertThat(shell.headrace("table", "reload", "nope", "-c", "config.yaml")
                        .expect(2)
                        .err())
                .contains("'nope' is not a table");
        assertThat(shell.sh("headrace table reload t -c config.yaml && headrace table list -c config.yaml")
                        .expect(0)
                        .out())
                .containsPattern("c +public.t +waiting +2 ");
        assertThat(shell.headrace("table", "sequences", "--flow", "mirror", "-c", "config.yaml")
                        .expect(0)
                        .out())
                .isEqualTo("jdbc: public.t.id goes on from 3\n");
    }
}
