package io.headrace.compare;

import io.headrace.kit.config.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.agrona.IoUtil;

/** A PostgreSQL server of the comparison's own, with default durability. */
final class PostgresHost implements SourceHost {
    private static final String USER = "postgres";

    /** Half the default, to save disk. At a million accounts, that is enough for a run to end without a forced checkpoint. */
    private static final String MAX_WAL_SIZE = "max_wal_size=512MB";

    /** The launcher starts a subscription's worker at most once in this time. The default could add 5 seconds to a run. */
    private static final String PROMPT_LAUNCHER = "wal_retrieve_retry_interval=10ms";

    final ServerProcess process;
    private final Address address = ServerProcess.freeAddress();
    private final Path programs;
    private final Path folder;

    PostgresHost(Path programs, Path parent, boolean isSource) throws IOException {
        this.programs = programs;
        folder = ServerAccount.newFolder(parent, "postgres");
        ServerAccount.start(
                        folder,
                        program("initdb"),
                        List.of("-D", "data", "-U", USER, "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"))
                .awaitEnd();
        List<String> arguments =
                new ArrayList<>(List.of("-D", "data", "-h", address.host(), "-p", "" + address.port()));
        for (String setting :
                List.of("unix_socket_directories=", MAX_WAL_SIZE, isSource ? "wal_level=logical" : PROMPT_LAUNCHER)) {
            arguments.addAll(List.of("-c", setting));
        }
        process = ServerAccount.start(folder, program("postgres"), arguments);
        process.await("ready to accept connections");
    }

    Path program(String name) {
        return programs.resolve(name);
    }

    /** The database's address, for PostgreSQL's own clients. */
    String connectionString(String name) {
        return "host=%s port=%d user=%s dbname=%s".formatted(address.host(), address.port(), USER, name);
    }

    @Override
    public SqlDatabase database(String name) {
        return new SqlDatabase("jdbc:postgresql://%s/%s?user=%s".formatted(address, name, USER));
    }

    @Override
    public void create(String name) throws IOException {
        admin().run("CREATE DATABASE " + name);
    }

    @Override
    public void settle(String name) throws IOException {
        database(name).run("VACUUM ANALYZE");
    }

    @Override
    public void checkpoint() throws IOException {
        admin().run("CHECKPOINT");
    }

    /** The database's replication slots go with it, once their readers have left. */
    @Override
    public void drop(String name) throws IOException {
        try (DatabaseWatch watch = new DatabaseWatch(admin(), 0)) {
            watch.awaitRow(
                    "SELECT 1 WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE active AND database = '%s')"
                            .formatted(name),
                    process);
        }
        admin().run("DROP DATABASE " + name + " WITH (FORCE)");
    }

    @Override
    public String sourceConfig(String name) {
        return "{type: postgres-cdc, url: '%s', tables: ['public.*']}"
                .formatted(database(name).url());
    }

    @Override
    public void fill(String name, Pgbench pgbench) throws IOException {
        pgbench.fill(database(name), "timestamp");
        database(name).run("ALTER TABLE pgbench_history REPLICA IDENTITY FULL");
    }

    @Override
    public void transact(String name, Pgbench pgbench) throws IOException {
        database(name).run("SET synchronous_commit = off", """
                DO $$ DECLARE account int; teller int; branch int; amount int; BEGIN
                  FOR i IN 1..%d LOOP
                    account := 1 + floor(random() * %d);
                    teller := 1 + floor(random() * %d);
                    branch := 1 + floor(random() * %d);
                    amount := floor(random() * 10001) - 5000;
                    %s
                  END LOOP;
                END $$""".formatted(
                        pgbench.transactions(),
                        pgbench.accounts(),
                        pgbench.tellers(),
                        pgbench.branches(),
                        Pgbench.TRANSACTION));
    }

    /** SIGQUIT ends the server's own children and frees its shared memory, which SIGKILL would leave behind. */
    @Override
    public void close() throws IOException {
        process.stop("QUIT");
        IoUtil.delete(folder.toFile(), true);
    }

    private SqlDatabase admin() {
        return database("postgres");
    }
}
