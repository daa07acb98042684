package io.headrace.compare;

import io.headrace.kit.config.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.agrona.IoUtil;

/** A MySQL or MariaDB server of the comparison's own, which syncs every commit. Only a source keeps a binary log. */
final class MySqlHost implements SourceHost {
    /** The server's program, and the program that makes an empty data folder. */
    record Installation(Path server, Path installer, List<String> installerOptions) {}

    private static final List<String> BINARY_LOG = List.of(
            "--server-id=1", "--log-bin=log", "--sync-binlog=1", "--binlog-format=ROW", "--binlog-row-metadata=FULL");

    private final Address address = ServerProcess.freeAddress();
    private final boolean isSource;
    private final Path folder;
    private final ServerProcess process;

    MySqlHost(Installation installation, Path parent, boolean isSource) throws IOException {
        this.isSource = isSource;
        folder = ServerAccount.newFolder(parent, "mysql");
        ServerAccount.start(folder, installation.installer(), withFolders(installation.installerOptions()))
                .awaitEnd();
        // The socket's path is relative to the data folder, because its length is limited to about 100 bytes.
        List<String> arguments = withFolders(List.of(
                "--socket=socket",
                "--bind-address=" + address.host(),
                "--port=" + address.port(),
                "--loose-mysqlx=OFF"));
        arguments.addAll(isSource ? BINARY_LOG : List.of("--skip-log-bin"));
        process = ServerAccount.start(folder, installation.server(), arguments);
        process.await("ready for connections");
    }

    @Override
    public SqlDatabase database(String name) {
        return new SqlDatabase("jdbc:mariadb://%s/%s?user=root".formatted(address, name));
    }

    @Override
    public void create(String name) throws IOException {
        admin().run("CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
    }

    /** Preparing tables for export writes out their changed pages. */
    @Override
    public void settle(String name) throws IOException {
        SqlDatabase database = database(name);
        try (Connection connection = database.connect()) {
            database.run(
                    "FLUSH TABLES " + String.join(", ", SqlDatabase.tables(connection)) + " FOR EXPORT",
                    "UNLOCK TABLES");
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    /** InnoDB has no statement that forces a checkpoint, so {@link #settle} writes the pages. */
    @Override
    public void checkpoint() throws IOException {
        admin().run("FLUSH ENGINE LOGS");
    }

    @Override
    public void drop(String name) throws IOException {
        admin().run("DROP DATABASE " + name);
        if (isSource) {
            admin().run("FLUSH BINARY LOGS", "PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
        }
    }

    @Override
    public String sourceConfig(String name) {
        return "{type: mysql-cdc, url: '%s', tables: ['%s.*']}"
                .formatted(database(name).url(), name);
    }

    @Override
    public void fill(String name, Pgbench pgbench) throws IOException {
        pgbench.fill(database(name), "datetime(6)");
    }

    @Override
    public void transact(String name, Pgbench pgbench) throws IOException {
        String procedure = """
                CREATE PROCEDURE transact() BEGIN
                  DECLARE done, account, teller, branch, amount int DEFAULT 0;
                  WHILE done < %d DO
                    SET account = 1 + FLOOR(RAND() * %d), teller = 1 + FLOOR(RAND() * %d),
                        branch = 1 + FLOOR(RAND() * %d), amount = FLOOR(RAND() * 10001) - 5000, done = done + 1;
                    START TRANSACTION;
                    %s
                  END WHILE;
                END""".formatted(
                pgbench.transactions(), pgbench.accounts(), pgbench.tellers(), pgbench.branches(), Pgbench.TRANSACTION);
        database(name)
                .run(
                        "SET sql_log_bin = 0",
                        procedure,
                        "SET sql_log_bin = 1",
                        "SET GLOBAL innodb_flush_log_at_trx_commit = 0, GLOBAL sync_binlog = 0",
                        "CALL transact()",
                        "SET GLOBAL innodb_flush_log_at_trx_commit = 1, GLOBAL sync_binlog = 1");
    }

    @Override
    public void close() {
        process.close();
        IoUtil.delete(folder.toFile(), true);
    }

    /** A starting server deletes every temporary table in its temporary folder, so no two servers may share one. */
    private List<String> withFolders(List<String> options) {
        List<String> all =
                new ArrayList<>(List.of("--no-defaults", "--datadir=" + folder.resolve("data"), "--tmpdir=" + folder));
        all.addAll(options);
        return all;
    }

    private SqlDatabase admin() {
        return database("mysql");
    }
}
