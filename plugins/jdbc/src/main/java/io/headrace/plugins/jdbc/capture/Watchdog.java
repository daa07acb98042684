package io.headrace.plugins.jdbc.capture;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.Threads;
import io.headrace.engine.remote.Remote;
import io.headrace.engine.source.PollingType;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.Session;
import io.headrace.plugins.jdbc.Vendor;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens a source's sessions, and aborts them when their server has frozen. A query may rightly be silent for hours, so
 * no timeout can tell. During a long poll it therefore logs in on a thread of its own, to see whether the server answers.
 */
public final class Watchdog implements AutoCloseable {
    /** A poll that spans two looks has the server checked, at the cost of one login. */
    private static final int LOOK_SECONDS = 5;

    private static final int MAX_CAUSES = 20;

    /** A source's {@link PollingType.Source#poll}. */
    @FunctionalInterface
    public interface Poll {
        boolean run() throws SQLException, IOException;
    }

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(task -> Threads.daemon("jdbc-watchdog", task));

    /** Each open session, and what ends it from another thread. */
    private final Map<Session, AutoCloseable> sessions = new ConcurrentHashMap<>();

    private final Database database;

    /** The driver's settings that bound a login. Empty if they are unknown, or if the URL has a timeout of its own. */
    private final Map<String, String> timeouts;

    /** Stands for the poll that is under way. */
    private volatile @Nullable Object polling;

    private volatile boolean hasGivenUp;
    private @Nullable Object seen;

    @SuppressWarnings("FutureReturnValueIgnored") // Closing the timer ends it.
    public Watchdog(Database database) {
        this.database = database;
        this.timeouts = timeoutsOf(database);
        if (!timeouts.isEmpty()) {
            timer.scheduleWithFixedDelay(this::look, LOOK_SECONDS, LOOK_SECONDS, SECONDS);
        }
    }

    public Session open() throws SQLException {
        return timeouts.isEmpty() ? database.openExisting() : open(Map.of());
    }

    public Session open(Map<String, String> extra) throws SQLException {
        if (timeouts.isEmpty()) {
            return database.open(extra);
        }
        Map<String, String> settings = new HashMap<>(timeouts);
        settings.putAll(extra);
        if (database.vendor() == Vendor.MYSQL
                && database.url().parameter("socketFactory").isEmpty()) {
            settings.put("socketFactory", NotedSockets.class.getName());
        }
        Session session;
        Socket socket;
        try {
            session = database.open(settings);
        } finally {
            socket = NotedSockets.take();
        }
        try {
            session.connection.setNetworkTimeout(Runnable::run, 0);
            for (Session earlier : List.copyOf(sessions.keySet())) {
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

    public boolean watch(Poll poll) throws SQLException, IOException {
        polling = new Object();
        try {
            return poll.run();
        } catch (SQLException e) {
            throw hasGivenUp ? new SQLException(Remote.SILENT, e) : e;
        } finally {
            polling = null;
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void look() {
        Object now = polling;
        if (now != null && now.equals(seen) && isFrozen() && now.equals(polling)) {
            hasGivenUp = true;
            sessions.values().forEach(Remote::close);
        }
        seen = now;
    }

    /** A refusal, as of one connection too many, is an answer. */
    private boolean isFrozen() {
        try {
            database.open(timeouts).close();
            return false;
        } catch (SQLException e) {
            return Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .limit(MAX_CAUSES)
                    .anyMatch(SocketTimeoutException.class::isInstance);
        }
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
