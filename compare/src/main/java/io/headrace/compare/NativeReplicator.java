package io.headrace.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** PostgreSQL's own tools: a dump for the load, and a subscription with default settings for the backlog. */
record NativeReplicator(PostgresHost source, PostgresHost target, Path folder) implements Replicator {
    /** Its name has no bar, which would split a cell of a Markdown table. */
    static final String DUMP = "pg_dump into psql";

    static final String SUBSCRIPTION = "Logical replication";

    @Override
    public String name(Measure measure) {
        return measure == Measure.REPLICA_LOAD ? DUMP : SUBSCRIPTION;
    }

    @Override
    public String copy() {
        return "native_copy";
    }

    @Override
    public double load(Pgbench pgbench) throws IOException {
        Path errors = Files.createTempFile(folder, "dump", ".txt");
        ProcessBuilder dump = new ProcessBuilder(
                        source.program("pg_dump").toString(), "--no-publications", source.connectionString(SOURCE))
                .redirectError(Redirect.appendTo(errors.toFile()));
        ProcessBuilder restore = new ProcessBuilder(
                        target.program("psql").toString(),
                        "--no-psqlrc",
                        "--quiet",
                        "--set=ON_ERROR_STOP=1",
                        target.connectionString(copy()))
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.appendTo(errors.toFile()));
        long started = System.nanoTime();
        for (Process process : ProcessBuilder.startPipeline(List.of(dump, restore))) {
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException("pg_dump or psql failed. They printed:\n" + Files.readString(errors, ISO_8859_1));
            }
        }
        return (System.nanoTime() - started) / 1e9;
    }

    /** No pgbench table has changed since the dump, so the dump is the subscription's initial copy. */
    @Override
    public void pause() throws IOException {
        source.database(SOURCE).run("CREATE PUBLICATION native FOR ALL TABLES");
        target.database(copy())
                .run(
                        "CREATE SUBSCRIPTION native CONNECTION '%s' PUBLICATION native WITH (copy_data = false, enabled = false)"
                                .formatted(source.connectionString(SOURCE)));
    }

    @Override
    public double catchUp(Pgbench pgbench) throws IOException {
        SqlDatabase copy = target.database(copy());
        try (DatabaseWatch watch = new DatabaseWatch(copy, pgbench.changes());
                Connection connection = copy.connect();
                Statement statement = connection.createStatement()) {
            long started = System.nanoTime();
            statement.execute("ALTER SUBSCRIPTION native ENABLE");
            watch.awaitRow(Pgbench.Marker.BACKLOG_ENDED.query(), target.process);
            return (System.nanoTime() - started) / 1e9;
        } catch (SQLException e) {
            throw copy.failure(e);
        }
    }

    @Override
    public void retire() throws IOException {
        target.database(copy()).run("DROP SUBSCRIPTION native");
    }
}
