package io.headrace.plugins.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.kit.Threads;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.table.Vendor;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Opens sessions, and aborts them when their server has frozen. A statement may rightly be silent for hours, so no timeout
 * can tell. During a long call it therefore logs in on a thread of its own, to see whether the server answers. It watches
 * one call at a time.
 */
public final class DatabaseWatchdog implements AutoCloseable {
    /** A call that spans two looks has the server checked, at the cost of one login. */
    private static final int LOOK_SECONDS = 5;

    /** All watchdogs share it, so that an idle flow has no thread. */
    private static final ScheduledExecutorService TIMER = Threads.timer("jdbc-watchdog");

    /** Work that may wait for the server. */
    @FunctionalInterface
    public interface WatchedCall<T> {
        T run() throws SQLException, IOException;
    }

    private final @Nullable Future<?> looks;

    /** Each open session, and what ends it from another thread. */
    private final Map<SqlSession, AutoCloseable> sessions = new ConcurrentHashMap<>();

    private final Database database;

    /** The driver's settings that bound a login. Empty if they are unknown, or if the URL has a timeout of its own. */
    private final Map<String, String> timeouts;

    /** Counts each start and end of a call, so it is odd during one. A target calls per record, so writes take no fence. */
    private final AtomicLong edges = new AtomicLong();

    private volatile boolean hasGivenUp;
    private volatile boolean isChecking;
    private long seen;

    public DatabaseWatchdog(Database database) {
        this.database = database;
        this.timeouts = timeoutsOf(database);
        this.looks = timeouts.isEmpty()
                ? null
                : TIMER.scheduleWithFixedDelay(this::look, LOOK_SECONDS, LOOK_SECONDS, SECONDS);
    }

    /** Opens a session. Like {@link Database#openExisting}, it creates no SQLite file. */
    public SqlSession open() throws SQLException {
        return timeouts.isEmpty() ? database.openExisting() : open(Map.of());
    }

    public SqlSession open(Map<String, String> extra) throws SQLException {
        if (timeouts.isEmpty()) {
            return database.open(extra);
        }
        Map<String, String> settings = new HashMap<>(timeouts);
        settings.putAll(extra);
        if (database.vendor() == Vendor.MYSQL
                && database.url().parameter("socketFactory").isEmpty()) {
            settings.put("socketFactory", NotedSockets.class.getName());
        }
        SqlSession session;
        Socket socket;
        try {
            session = database.open(settings);
        } finally {
            socket = NotedSockets.take();
        }
        try {
            session.connection.setNetworkTimeout(Runnable::run, 0);
            for (SqlSession earlier : List.copyOf(sessions.keySet())) {
                if (earlier.connection.isClosed()) {
                    sessions.remove(earlier);
                }
            }
        } catch (SQLException e) {
            session.close();
            throw e;
        }
        sessions.put(session, socket != null ? socket : () -> session.connection.abort(Runnable::run));
        return session;
    }

    /** Starts a call that may wait for the server. {@link #leave} must follow. */
    public void enter() {
        edges.setRelease(edges.getPlain() + 1);
    }

    public void leave() {
        edges.setRelease(edges.getPlain() + 1);
    }

    /** Makes one watched call. A database's failure becomes one in words for the operator. */
    public <T> T watch(WatchedCall<T> call) throws IOException {
        enter();
        try {
            return call.run();
        } catch (SQLException e) {
            throw database.failure(explain(e));
        } finally {
            leave();
        }
    }

    /** A call's failure, with the true cause if that was the abort of its session or an unanswered login. */
    public SQLException explain(SQLException failure) {
        return hasGivenUp || (!timeouts.isEmpty() && isTimeout(failure))
                ? new SQLException(Remote.SILENT, failure)
                : failure;
    }

    @Override
    public void close() {
        if (looks != null) {
            looks.cancel(false);
        }
    }

    private void look() {
        long now = edges.get();
        if (now % 2 == 1 && now == seen && !isChecking) {
            isChecking = true;
            Threads.daemon("jdbc-check", () -> check(now)).start();
        }
        seen = now;
    }

    private void check(long call) {
        try {
            if (isFrozen() && call == edges.get()) {
                hasGivenUp = true;
                sessions.values().forEach(Remote::close);
            }
        } finally {
            isChecking = false;
        }
    }

    /** Tries a login. A server that refuses it, as for too many connections, has answered and so is not frozen. */
    private boolean isFrozen() {
        try {
            database.open(timeouts).close();
            return false;
        } catch (SQLException e) {
            return isTimeout(e);
        }
    }

    private static boolean isTimeout(SQLException failure) {
        return Remote.causes(failure).anyMatch(SocketTimeoutException.class::isInstance);
    }

    private static Map<String, String> timeoutsOf(Database database) {
        if (database.url().parameter("socketTimeout").isPresent()) {
            return Map.of();
        }
        String seconds = Long.toString(Remote.TIMEOUT.toSeconds());
        String millis = Long.toString(Remote.TIMEOUT.toMillis());
        return database.vendor() == Vendor.POSTGRESQL
                ? Map.of("socketTimeout", seconds, "connectTimeout", seconds, "sslResponseTimeout", millis)
                : database.vendor() == Vendor.MYSQL ? Map.of("socketTimeout", millis) : Map.of();
    }
}
