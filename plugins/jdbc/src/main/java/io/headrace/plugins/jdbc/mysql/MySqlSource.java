package io.headrace.plugins.jdbc.mysql;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.source.Inlet;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.SqlSource;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.TablePattern;
import io.headrace.plugins.jdbc.capture.Capture;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.Loads;
import io.headrace.plugins.jdbc.capture.Pace;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Loads the tables that the config newly names, and then follows the binary log. A table made later starts empty there. */
final class MySqlSource extends SqlSource {
    /** How often a place that has moved past no records is stored, so that it stays ahead of the log's expiry. */
    private static final long STORE_NANOS = SECONDS.toNanos(5);

    /** Keeps the second connection from being closed as idle. */
    private static final long PING_NANOS = SECONDS.toNanos(30);

    private final MySqlType.Config config;

    private final ChangeLog log;
    private final Loads loads;
    private final Pace pace = new Pace();

    private @Nullable MySqlServer server;
    private @Nullable OpenBinlog following;
    private long present;
    private long stored;
    private long storedNanos = System.nanoTime();
    private long pingedNanos = System.nanoTime();

    private record OpenBinlog(BinlogFeed feed, Binlog binlog) {}

    MySqlSource(MySqlType.Config config, Inlet inlet) {
        super(config.database(), inlet);
        this.config = config;
        this.log = new ChangeLog(inlet, config.capture(), "");
        this.loads = new Loads(inlet, config.capture(), log);
    }

    @Override
    protected IOException failure(SQLException cause) {
        return new IOException(
                String.valueOf(config.database().failure(cause).getMessage()).replaceFirst("(?<![.;])\\z", ".")
                        + advice(cause),
                cause);
    }

    @Override
    public Duration pause() {
        return pace.pause();
    }

    @Override
    public void close() {
        disconnect();
        super.close();
    }

    private void disconnect() {
        Optional.ofNullable(following).ifPresent(now -> now.feed.close());
        following = null;
        closeSession();
    }

    @Override
    protected boolean fetch() throws SQLException, IOException {
        OpenBinlog now = following != null ? following : follow();
        read(now);
        if (loads.hasNewPatterns()
                && now.binlog
                        .isBetweenTransactions()) { // Newly named tables had to wait for the transaction's end, and are
            // loaded at the next poll.
            commit(now.binlog);
            disconnect();
            return true;
        }
        if (System.nanoTime() - pingedNanos > PING_NANOS) {
            session().one("SELECT 1");
            pingedNanos = System.nanoTime();
        }
        return log.hasNews() || now.binlog.place().order() < present;
    }

    private OpenBinlog follow() throws SQLException, IOException {
        MySqlServer checked = new MySqlServer(session());
        server = checked;
        checked.check();
        if (!loads.isFresh()) {
            checkPosition(checked);
        }
        if (loads.isFresh() || (loads.hasNewPatterns() && log.position().whole("rows") == 0)) {
            load(checked);
        }
        present = checked.present().order();
        Binlog binlog = new Binlog(log.position(), checked, config.capture(), loads, log, inlet);
        stored = binlog.place().order();
        following = new OpenBinlog(new BinlogFeed(config, binlog.place()), binlog);
        return following;
    }

    private void checkPosition(MySqlServer checked) throws SQLException, IOException {
        BinlogPosition place =
                new BinlogPosition(log.position().text("file"), log.position().whole("offset"));
        if (!log.position().text("server").equals(checked.identity())) {
            throw new IOException("this is not the server whose binary log was being read, so " + place
                    + " means nothing here." + Capture.WAY_OUT);
        }
        if (!checked.holds(place)) {
            throw new IOException("the binary log no longer has " + place
                    + ", so changes are missing. Raise binlog_expire_logs_seconds." + Capture.WAY_OUT);
        }
    }

    private void load(MySqlServer checked) throws SQLException, IOException {
        Optional<String> unmatched =
                TablePattern.unmatched(config.capture().tables(), checked.tables(), checked.ownSchema);
        if (unmatched.isPresent()) {
            throw new IOException(unmatched.get());
        }
        BinlogPosition start = checked.present();
        if (config.capture().fullLoad() && !unloaded(checked).isEmpty()) {
            try (SqlSession reader = watchdog.open()) {
                ConsistentSnapshot snapshot = new ConsistentSnapshot(checked, reader, unloaded(checked));
                start = snapshot.place;
                loads.load(Catalog.parentsFirst(reader, unloaded(checked)), name -> 0, !loads.isFirst(), snapshot);
            }
        }
        if (loads.isFresh()) {
            log.commit(ChangeLog.POSITION, Binlog.position(checked, start, 0, 0));
        }
        loads.finish();
    }

    private List<TableName> unloaded(MySqlServer checked) throws SQLException {
        return checked.tables().stream()
                .filter(name -> TablePattern.matches(config.capture().tables(), name, checked.ownSchema)
                        && !loads.wasNamed(name, checked.ownSchema))
                .toList();
    }

    /** Reads until there is a commit's worth, or nothing more for now. */
    private void read(OpenBinlog now) throws SQLException, IOException {
        Binlog binlog = now.binlog;
        for (byte[] event = now.feed.poll(); event != null; event = now.feed.poll()) {
            binlog.take(event);
            boolean isDue = inlet.isFull()
                    || inlet.isStopping()
                    || loads.hasNewPatterns()
                    || System.nanoTime() - storedNanos > STORE_NANOS;
            if (binlog.isBetweenTransactions() ? isDue : log.mustSplit()) {
                commit(binlog);
                pace.onBacklog();
                return;
            }
        }
        pace.onDrained(log.hasNews() || !binlog.isBetweenTransactions());
        if (binlog.isBetweenTransactions()
                && (log.hasNews() || (stored < present && binlog.place().order() >= present))) {
            commit(binlog);
        }
    }

    private void commit(Binlog binlog) throws IOException {
        if (log.hasNews() || binlog.place().order() > stored) {
            log.commit(ChangeLog.POSITION, binlog.position());
        }
        stored = binlog.place().order();
        storedNanos = System.nanoTime();
    }

    private String advice(SQLException failure) {
        try {
            return server == null ? "" : server.advice(failure.getErrorCode());
        } catch (SQLException lost) {
            return "";
        }
    }
}
