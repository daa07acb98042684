package io.headrace.testkit;

import static java.util.Map.entry;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** What a test needs of the machine. A test that lacks it is skipped and says what to install, or fails if {@code CI} is set. */
public final class Needs {
    /** Where a program comes from, unless that is Debian's package of the same name. */
    private static final Map<String, String> ORIGINS = Map.ofEntries(
            entry("azurite-blob", "npm's azurite, on the path"),
            entry("chromedriver", debian("chromium-driver")),
            entry("epmd", debian("erlang-base")),
            entry("initdb", debian("postgresql")),
            entry("kinesalite", "npm's kinesalite, on the path"),
            entry("logger", debian("bsdutils")),
            entry("mariadb-install-db", debian("mariadb-server")),
            entry("mariadbd", debian("mariadb-server")),
            entry("minio", "conda-forge's minio-server, on the path"),
            entry("mosquitto_passwd", debian("mosquitto")),
            entry("mosquitto_pub", debian("mosquitto-clients")),
            entry("mvn", debian("maven")),
            entry("nc", debian("netcat-openbsd")),
            entry("node", debian("nodejs")),
            entry("pgbench", debian("postgresql")),
            entry("postgres", debian("postgresql")),
            entry("promtool", debian("prometheus")),
            entry("psql", debian("postgresql-client")),
            entry("pyiceberg", "conda-forge's pyiceberg, with pyarrow, sqlalchemy and polars, on the path"),
            entry("redis-cli", debian("redis-tools")),
            entry("rsyslogd", debian("rsyslog")),
            entry("setpriv", debian("util-linux")),
            entry("ssh-keygen", debian("openssh-client")),
            entry("sshd", debian("openssh-server")),
            entry("weed", "conda-forge's seaweedfs, on the path"));

    private Needs() {}

    /** Finds a program on the path or in a usual place. */
    public static Path program(String name) {
        return Stream.of(
                        // Debian's own rabbitmq-server only starts the system's node.
                        Stream.of(Path.of("/usr/lib/rabbitmq/bin")),
                        postgresFolders(),
                        Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":", -1))
                                .map(Path::of))
                .flatMap(folders -> folders)
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> lack(name, ORIGINS.getOrDefault(name, debian(name))));
    }

    public static void programs(String... names) {
        List.of(names).forEach(Needs::program);
    }

    /** For a part that is no program, such as a module or an option of one. */
    public static void that(boolean isPresent, String part, String origin) {
        if (!isPresent) {
            throw lack(part, origin);
        }
    }

    public static String debian(String name) {
        return "Debian's package " + name;
    }

    private static RuntimeException lack(String part, String origin) {
        String message = "This test needs " + part + ". Install " + origin + ".";
        if (System.getenv("CI") != null) {
            return new IllegalStateException(message);
        }
        return new TestAbortedException(message);
    }

    private static Stream<Path> postgresFolders() {
        Path versions = Path.of("/usr/lib/postgresql");
        try (Stream<Path> found = Files.isDirectory(versions) ? Files.list(versions) : Stream.empty()) {
            return found.sorted(Comparator.reverseOrder()).map(version -> version.resolve("bin")).toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
