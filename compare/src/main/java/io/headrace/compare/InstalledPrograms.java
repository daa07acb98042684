package io.headrace.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the servers' programs, or says what to install. */
final class InstalledPrograms {
    private static final String POSTGRES_VARIABLE = "HEADRACE_POSTGRES_BIN";
    private static final String MYSQL_VARIABLE = "HEADRACE_MYSQLD";
    private static final Path DEBIAN_POSTGRES_VERSIONS = Path.of("/usr/lib/postgresql");
    private static final List<String> POSTGRES_PROGRAMS = List.of("initdb", "postgres", "pg_dump", "psql");

    private InstalledPrograms() {}

    static Path require(String name, String debianPackage) throws IOException {
        return searchPath()
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IOException("%s was not found. Install it, on Debian with 'apt-get install %s'."
                        .formatted(name, debianPackage)));
    }

    /** One folder with PostgreSQL's server and clients, because {@code pg_dump} refuses a newer server. */
    static Path postgresFolder() throws IOException {
        Optional<Path> chosen = variable(POSTGRES_VARIABLE);
        if (chosen.isPresent()) {
            return chosen.filter(InstalledPrograms::hasPostgres)
                    .orElseThrow(
                            () -> new IOException("%s is %s, which lacks one of %s. Set it to PostgreSQL's bin folder."
                                    .formatted(POSTGRES_VARIABLE, chosen.get(), String.join(", ", POSTGRES_PROGRAMS))));
        }
        try (Stream<Path> versions =
                Files.isDirectory(DEBIAN_POSTGRES_VERSIONS) ? Files.list(DEBIAN_POSTGRES_VERSIONS) : Stream.empty()) {
            return Stream.concat(
                            versions.sorted(Comparator.reverseOrder()).map(version -> version.resolve("bin")),
                            searchPath())
                    .filter(InstalledPrograms::hasPostgres)
                    .findFirst()
                    .orElseThrow(() -> new IOException(
                            "PostgreSQL was not found. Install it, on Debian with 'apt-get install postgresql', or set %s to its bin folder."
                                    .formatted(POSTGRES_VARIABLE)));
        }
    }

    /** The name of the product that {@link #mysql} finds. */
    static String mysqlProduct() {
        return variable(MYSQL_VARIABLE).isPresent() ? "MySQL" : "MariaDB";
    }

    /** MySQL if the environment names it, or else MariaDB. */
    static MySqlHost.Installation mysql() throws IOException {
        Optional<Path> chosen = variable(MYSQL_VARIABLE);
        if (chosen.isEmpty()) {
            return new MySqlHost.Installation(
                    require("mariadbd", "mariadb-server"),
                    require("mariadb-install-db", "mariadb-server"),
                    List.of("--auth-root-authentication-method=normal", "--skip-test-db"));
        }
        Path mysqld = chosen.get();
        if (!Files.isRegularFile(mysqld) || !Files.isExecutable(mysqld)) {
            throw new IOException(
                    "%s is %s, which is not a program. Set it to MySQL's mysqld, or unset it to use MariaDB."
                            .formatted(MYSQL_VARIABLE, mysqld));
        }
        return new MySqlHost.Installation(mysqld, mysqld, List.of("--initialize-insecure"));
    }

    private static boolean hasPostgres(Path folder) {
        return POSTGRES_PROGRAMS.stream().map(folder::resolve).allMatch(Files::isExecutable);
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(value -> Path.of(value).toAbsolutePath());
    }

    private static Stream<Path> searchPath() {
        return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":", -1))
                .map(folder -> Path.of(folder).toAbsolutePath());
    }
}
