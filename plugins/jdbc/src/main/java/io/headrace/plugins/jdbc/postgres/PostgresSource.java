package io.headrace.plugins.jdbc.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.source.Inlet;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.SqlSource;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.Loads;
import io.headrace.plugins.jdbc.capture.Pace;
import io.headrace.plugins.jdbc.postgres.ReplicationSetup.NamedTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** Loads the tables that are new to the journal, and then follows the slot. Nothing is confirmed before it is on disk. */
final class PostgresSource extends SqlSource {
    private static final Map<String, String> REPLICATION =
            Map.of("replication", "database", "assumeMinServerVersion", "13", "preferQueryMode", "simple");

    /** How often an idle source confirms. A server that is shutting down waits for that. */
    private static final long CONFIRM_NANOS = SECONDS.toNanos(1);

    private static final long DISCOVER_NANOS = SECONDS.toNanos(10);

    /** How long the server may take to notice that the slot's last reader has gone. */
    private static final long RELEASE_NANOS = SECONDS.toNanos(3);

    private static final String SLOT_IN_USE = "55006";

    private final PostgresType.Config config;

    private final ChangeLog log;
    private final Loads loads;
    private final Pace pace = new Pace();

    private @Nullable ReplicationSetup setup;
    private @Nullable OpenSlot following;
    private long presentLsn;
    private long storedLsn;
    private long confirmedNanos;
    private long discoveredNanos;
    private long pingedNanos = System.nanoTime();

    private record OpenSlot(SqlSession session, PGReplicationStream stream, PgOutput output) {}

    PostgresSource(PostgresType.Config config, Inlet inlet) {
        super(config.database(), inlet);
        this.config = config;
        this.log = new ChangeLog(inlet, config.capture(), "postgres.cdc.operation");
        this.loads = new Loads(inlet, config.capture(), log);
    }

    @Override
    public Duration pause() {
        return pace.pause();
    }

    @Override
    public void close() {
        stopFollowing();
        super.close();
    }

    @Override
    protected boolean fetch() throws SQLException, IOException {
        if (setup == null) {
            start();
        }
        OpenSlot now = following != null ? following : follow();
        read(now);
        boolean isAtRest = now.output.isBetweenTransactions();
        if (isAtRest && System.nanoTime() - discoveredNanos > DISCOVER_NANOS) {
            commit(now);
            discover(requireNonNull(setup).tables(false));
        } else if (!isAtRest && System.nanoTime() - pingedNanos > DISCOVER_NANOS) {
            // Reading never waits, so a server that froze within a transaction would go unnoticed.
            session().one("SELECT 1");
            pingedNanos = System.nanoTime();
        }
        boolean isBehind = !isAtRest || now.output.lsn() < presentLsn;
        if (!isBehind && storedLsn < presentLsn && following != null) {
            commit(now);
        }
        return isBehind;
    }

    private void start() throws SQLException, IOException {
        ReplicationSetup server = new ReplicationSetup(session(), config, inlet.id());
        setup = server;
        server.checkServer();
        List<NamedTable> tables = server.tables(loads.hasNewPatterns());
        if (loads.isFresh()) {
            server.publish(server.unpublished(tables));
            log.commit(ChangeLog.POSITION, PgOutput.position(server.openSlot(), 0, 0));
        }
        server.checkSlot(log.position().whole("lsn"));
        loads.keepOnly(server::isNamed);
        discoveredNanos = System.nanoTime() - DISCOVER_NANOS;
        if (log.position().whole("unfinished") == 0) {
            discover(tables);
        }
        presentLsn = server.currentLsn();
    }

    /** A table that had left the publication has missed changes, and is loaded again. */
    private void discover(List<NamedTable> all) throws SQLException, IOException {
        ReplicationSetup server = requireNonNull(setup);
        discoveredNanos = System.nanoTime();
        all.stream()
                .map(NamedTable::problem)
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .ifPresent(inlet::warn);
        List<NamedTable> tables =
                all.stream().filter(table -> table.problem().isEmpty()).toList();
        List<TableName> unpublished = server.unpublished(tables);
        Map<TableName, Long> wanted = new LinkedHashMap<>();
        for (NamedTable table : tables) {
            if (!loads.isLoaded(table.name(), table.id()) || unpublished.contains(table.name())) {
                wanted.put(table.name(), table.id());
            }
        }
        if (!wanted.isEmpty() || loads.hasNewPatterns()) {
            stopFollowing();
            loads.keepOnly(name -> !wanted.containsKey(name));
            if (!loads.isFresh()) {
                loads.store();
            }
            server.publish(unpublished);
            List<String> generated = server.generated(wanted.values());
            if (!generated.isEmpty()) {
                inlet.warn("the log has no generated columns, so these are not captured: "
                        + String.join(", ", generated) + ". Generate them in the copy too.");
            }
            if (!config.capture().fullLoad()) {
                List.copyOf(wanted.keySet()).stream()
                        .filter(name -> !loads.wasNamed(name, server.ownSchema))
                        .forEach(name -> loads.pass(name, requireNonNull(wanted.remove(name))));
            }
            if (!wanted.isEmpty()) {
                load(wanted);
            }
            loads.finish();
        }
    }

    private void load(Map<TableName, Long> tables) throws SQLException, IOException {
        try (SqlSession replication = watchdog.open(REPLICATION);
                SqlSession reader = watchdog.open()) {
            replication.execute("SET idle_in_transaction_session_timeout = 0");
            ExportedSnapshot snapshot = new ExportedSnapshot(replication, reader);
            if (loads.isFresh()) {
                log.commit(ChangeLog.POSITION, PgOutput.position(snapshot.since(), 0, 0));
            }
            loads.load(
                    Catalog.parentsFirst(reader, List.copyOf(tables.keySet())),
                    name -> requireNonNull(tables.get(name)),
                    false,
                    snapshot);
        }
    }

    private OpenSlot follow() throws SQLException {
        ReplicationSetup server = requireNonNull(setup);
        PgOutput output = new PgOutput(log.position(), new Relations(session()), loads, log, inlet);
        storedLsn = output.lsn();
        for (long started = System.nanoTime(); ; LockSupport.parkNanos(MILLISECONDS.toNanos(100))) {
            SqlSession replication = watchdog.open(REPLICATION);
            try {
                PGReplicationStream stream = replication
                        .connection
                        .unwrap(PGConnection.class)
                        .getReplicationAPI()
                        .replicationStream()
                        .logical()
                        .withSlotName(server.slot)
                        .withSlotOption("proto_version", 1)
                        .withSlotOption("publication_names", server.publication)
                        .withStartPosition(LogSequenceNumber.valueOf(output.lsn()))
                        .withAutomaticFlush(false)
                        .start();
                following = new OpenSlot(replication, stream, output);
                return following;
            } catch (SQLException e) {
                replication.close();
                if (!SLOT_IN_USE.equals(e.getSQLState()) || System.nanoTime() - started > RELEASE_NANOS) {
                    throw e;
                }
            }
        }
    }

    /** Reads until there is a commit's worth, or nothing more for now. */
    private void read(OpenSlot now) throws SQLException, IOException {
        for (ByteBuffer message = now.stream.readPending(); message != null; message = now.stream.readPending()) {
            now.output.take(message, now.stream.getLastReceiveLSN().asLong());
            if (now.output.isBetweenTransactions() ? inlet.isFull() : log.mustSplit()) {
                commit(now);
                pace.onBacklog();
                return;
            }
        }
        now.output.passTo(now.stream.getLastReceiveLSN().asLong());
        boolean hasNews = log.hasNews();
        pace.onDrained(hasNews || !now.output.isBetweenTransactions());
        if ((hasNews && now.output.isBetweenTransactions()) || System.nanoTime() - confirmedNanos > CONFIRM_NANOS) {
            commit(now);
        }
    }

    private void commit(OpenSlot now) throws SQLException, IOException {
        if (log.hasNews() || now.output.lsn() > storedLsn) {
            log.commit(ChangeLog.POSITION, now.output.position());
            storedLsn = now.output.lsn();
        }
        now.stream.setFlushedLSN(LogSequenceNumber.valueOf(storedLsn));
        now.stream.setAppliedLSN(LogSequenceNumber.valueOf(storedLsn));
        now.stream.forceUpdateStatus();
        confirmedNanos = System.nanoTime();
    }

    private void stopFollowing() {
        if (following != null) {
            following.session.close();
            following = null;
        }
    }
}
