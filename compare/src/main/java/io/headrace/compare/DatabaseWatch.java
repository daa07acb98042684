package io.headrace.compare;

import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits for a database to reach a state, by cheap queries on one open connection. */
final class DatabaseWatch implements Closeable {
    /** A run is timed at most this much too long. Fifty small queries a second take little from the contender. */
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    /** A wait fails after this time, plus the time for its changes at a rate that no working contender falls to. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Duration PATIENCE_PER_CHANGE = Duration.ofMillis(1);

    @FunctionalInterface
    private interface Condition {
        boolean holds() throws SQLException;
    }

    private final SqlDatabase database;
    private final Connection connection;
    private final Duration patience;

    DatabaseWatch(SqlDatabase database, long expectedChanges) throws IOException {
        this.database = database;
        patience = PATIENCE.plus(PATIENCE_PER_CHANGE.multipliedBy(expectedChanges));
        try {
            // SQLite's own wait for a lock sleeps for up to 100 ms at a time, which would blur the timing.
            connection = database.url().startsWith("jdbc:sqlite:")
                    ? new SqlDatabase(database.url() + "?busy_timeout=0").connect()
                    : database.connect();
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    /** @param writer the process that is to bring the row about. The wait fails if that process ends. */
    void awaitRow(String query, ServerProcess writer) throws IOException {
        await("a row for " + query, writer, () -> SqlDatabase.hasRow(connection, query));
    }

    void awaitPrimaryKey(String table, ServerProcess writer) throws IOException {
        await("a primary key on " + table, writer, () -> {
            try (ResultSet columns = connection.getMetaData().getPrimaryKeys(connection.getCatalog(), null, table)) {
                return columns.next();
            }
        });
    }

    @Override
    public void close() throws IOException {
        try {
            connection.close();
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    private void await(String state, ServerProcess writer, Condition condition) throws IOException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            String lastError = "";
            try {
                if (condition.holds()) {
                    return;
                }
            } catch (SQLException notYet) {
                // The table may not exist yet, or its writer may have locked it.
                lastError = " The last query failed: " + notYet.getMessage();
            }
            if (!writer.isAlive() || System.nanoTime() - deadline > 0) {
                throw new IOException("%s never had %s.%s%nThe writer printed:%n%s"
                        .formatted(database.url(), state, lastError, writer.output()));
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }
}
