package io.headrace.plugins.jdbc;

import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.io.IOException;
import java.sql.SQLException;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A source that reads a database under a {@link DatabaseWatchdog}, and keeps one session between polls. */
public abstract class SqlSource implements PollingType.Source {
    protected final Inlet inlet;
    protected final DatabaseWatchdog watchdog;
    private final Database database;
    private @Nullable SqlSession session;

    protected SqlSource(Database database, Inlet inlet) {
        this.database = database;
        this.inlet = inlet;
        this.watchdog = new DatabaseWatchdog(database);
    }

    /** Does the work of {@link #poll}. */
    protected abstract boolean fetch() throws SQLException, IOException;

    /** What the operator is told of a failed poll. */
    protected IOException failure(SQLException cause) throws IOException {
        return database.failure(cause);
    }

    /** The source's session, which the first call opens. */
    protected final SqlSession session() throws SQLException {
        if (session == null) {
            session = watchdog.open();
        }
        return session;
    }

    private void closeSession() {
        CloseHelper.quietClose(session);
        session = null;
    }

    @Override
    public final boolean poll() throws IOException {
        try {
            return watchedFetch();
        } catch (SQLException e) {
            throw failure(watchdog.explain(e));
        }
    }

    @Override
    public void close() {
        watchdog.close();
        closeSession();
    }

    private boolean watchedFetch() throws SQLException, IOException {
        watchdog.enter();
        try {
            return fetch();
        } finally {
            watchdog.leave();
        }
    }
}
