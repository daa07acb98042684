package io.headrace.rig;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/**
 * A real database server on a free loopback port in a temporary folder, started on first use and ended with the JVM. A
 * test is skipped if its server is not installed, unless {@code CI} is set. {@code HEADRACE_MYSQLD} names MySQL's own.
 */
public enum DbServer {
    POSTGRESQL,
    MARIADB,
    MYSQL,
    /** A second PostgreSQL, from the folder of programs that {@code HEADRACE_NEWEST_POSTGRES} names. */
    NEWEST_POSTGRESQL,
    /** Second servers, which a test can make replicas of the first. */
    MARIADB_REPLICA,
    MYSQL_REPLICA,
    /** A MariaDB whose binary log leaves out what it replicates, as it does by default. */
    UNLOGGED_MARIADB_REPLICA;

    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");
    private static final Map<DbServer, Running> RUNNING = new ConcurrentHashMap<>();

    private static final class Running {
        Path folder;
        int port;
        int databases;
        Process process;
    }

    /** Those that read a binary log. */
    public static Stream<DbServer> withBinlog() {
        return System.getenv("HEADRACE_MYSQLD") == null ? Stream.of(MARIADB) : Stream.of(MARIADB, MYSQL);
    }

    public static Stream<DbServer> all() {
        return Stream.concat(Stream.of(POSTGRESQL), withBinlog());
    }

    /** The usual PostgreSQL, and the newest if there is one. */
    public static Stream<DbServer> postgres() {
        return System.getenv("HEADRACE_NEWEST_POSTGRES") == null
                ? Stream.of(POSTGRESQL)
                : Stream.of(POSTGRESQL, NEWEST_POSTGRESQL);
    }

    /** Makes an empty database. */
    public synchronized Db create() {
        String name = "db" + ++running().databases;
        admin().run("CREATE DATABASE " + name + (product() == POSTGRESQL ? "" : " CHARACTER SET utf8mb4"));
        return database(name);
    }

    public Db admin() {
        return database(product() == POSTGRESQL ? "postgres" : "mysql");
    }

    public int port() {
        return running().port;
    }

    /** Shuts it down as an operator would, and starts it again. */
    public void restart() throws IOException {
        stop();
        launch();
    }

    private DbServer product() {
        return valueOf(name().replaceAll("NEWEST_|UNLOGGED_|_REPLICA", ""));
    }

    /** {@code HEADRACE_POSTGRES_BIN} has every test use another PostgreSQL. */
    private Path program(String name) {
        String folder = System.getenv(this == NEWEST_POSTGRESQL ? "HEADRACE_NEWEST_POSTGRES" : "HEADRACE_POSTGRES_BIN");
        return product() == POSTGRESQL && folder != null ? Path.of(folder, name) : Needs.program(name);
    }

    private Db database(String name) {
        return product() == POSTGRESQL
                ? new Db("jdbc:postgresql://127.0.0.1:" + port() + "/" + name, "postgres")
                : new Db("jdbc:mariadb://127.0.0.1:" + port() + "/" + name, "root");
    }

    /** Test classes that run side by side wait here until the server is up. */
    private synchronized Running running() {
        if (!RUNNING.containsKey(this)) {
            if (product() != MYSQL) {
                program(product() == POSTGRESQL ? "postgres" : "mariadbd");
            }
            if (IS_ROOT) {
                Needs.program("setpriv");
            }
            String installer = product() == MYSQL
                    ? System.getenv("HEADRACE_MYSQLD")
                    : program(product() == POSTGRESQL ? "initdb" : "mariadb-install-db")
                            .toString();
            try {
                Running server = new Running();
                server.port = Relay.freePort();
                server.folder = Files.createTempDirectory("headrace-db");
                RUNNING.put(this, server);
                install(installer, server.folder);
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    stop();
                    IoUtil.delete(server.folder.toFile(), true);
                }));
                launch();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return RUNNING.get(this);
    }

    private void install(String installer, Path folder) throws IOException {
        if (IS_ROOT) {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
        }
        String options = switch (product()) {
            case POSTGRESQL -> "-D data -U postgres -A trust -E UTF8 --locale=C --no-sync";
            case MARIADB -> folders(folder) + " --auth-root-authentication-method=normal --skip-test-db";
            default -> folders(folder) + " --initialize-insecure";
        };
        assertThat(start(installer, options).onExit().join().exitValue())
                .as(this::log)
                .isZero();
    }

    /** A starting server deletes every temporary table in its temporary folder, so no two servers may share one. */
    private static String folders(Path folder) {
        return "--no-defaults --datadir=%s/data --tmpdir=%1$s".formatted(folder);
    }

    private void launch() throws IOException {
        Running server = running();
        String binlog =
                "%s --socket=%s/socket --bind-address=127.0.0.1 --port=%d --server-id=%d --log-slave-updates=%b --log-bin=log --binlog-format=ROW --binlog-row-metadata=FULL --innodb-flush-log-at-trx-commit=2 --sync-binlog=0 --max-connections=500 --max-allowed-packet=64M --default-time-zone=+03:00"
                        .formatted(
                                folders(server.folder),
                                server.folder,
                                server.port,
                                product() == this ? 1 : 2,
                                this != UNLOGGED_MARIADB_REPLICA);
        server.process = switch (product()) {
            case POSTGRESQL ->
                start(
                        program("postgres").toString(),
                        "-D data -h 127.0.0.1 -k . -c wal_level=logical -c fsync=off -c max_replication_slots=100 -c max_wal_senders=100 -c max_connections=500 -c max_wal_size=256MB -c timezone=Asia/Kolkata -p "
                                + server.port);
            case MARIADB -> start(program("mariadbd").toString(), binlog);
            default ->
                start(
                        System.getenv("HEADRACE_MYSQLD"),
                        binlog + " --mysqlx=OFF --performance-schema=OFF --gtid-mode=ON --enforce-gtid-consistency=ON");
        };
        await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptions()
                .until(() ->
                        !server.process.isAlive() || !admin().rows("SELECT 1").isEmpty());
        assertThat(server.process.isAlive()).as(this::log).isTrue();
    }

    /** For PostgreSQL, SIGTERM would wait for its clients. */
    private void stop() {
        Process process = running().process;
        try {
            new ProcessBuilder("sh", "-c", "kill -" + (product() == POSTGRESQL ? "INT " : "TERM ") + process.pid())
                    .start();
            process.onExit().orTimeout(1, MINUTES).join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            process.destroyForcibly();
        }
    }

    private Process start(String program, String options) throws IOException {
        Stream<String> asNobody =
                IS_ROOT ? Stream.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups") : Stream.empty();
        return new ProcessBuilder(Stream.of(asNobody, Stream.of(program), Stream.of(options.split(" ", -1)))
                        .flatMap(words -> words)
                        .toList())
                .directory(running().folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        running().folder.resolve("log").toFile()))
                .start();
    }

    private String log() {
        try {
            return Files.readString(running().folder.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
