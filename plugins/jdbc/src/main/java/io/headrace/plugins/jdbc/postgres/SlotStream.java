package io.headrace.plugins.jdbc.postgres;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.capture.LogStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** The changes in a replication slot. */
final class SlotStream implements LogStream {
    /** Opens a replication session. */
    @FunctionalInterface
    interface Sessions {
        SqlSession open() throws SQLException;
    }

    /** How long the server may take to notice that the slot's last reader has gone. */
    private static final long RELEASE_NANOS = SECONDS.toNanos(3);

    private static final long RETRY_NANOS = MILLISECONDS.toNanos(50);
    private static final String SLOT_IN_USE = "55006";

    private final Sessions sessions;
    private final ReplicationSetup setup;
    private final PgOutput output;
    private @Nullable SqlSession session;
    private @Nullable PGReplicationStream stream;

    SlotStream(Sessions sessions, ReplicationSetup setup, PgOutput output) {
        this.sessions = sessions;
        this.setup = setup;
        this.output = output;
    }

    @Override
    public boolean take() throws SQLException, IOException {
        PGReplicationStream open = stream != null ? stream : connect();
        ByteBuffer message = open.readPending();
        if (message == null) {
            output.passTo(open.getLastReceiveLSN().asLong());
            return false;
        }
        output.take(message, open.getLastReceiveLSN().asLong());
        return true;
    }

    @Override
    public long place() {
        return output.lsn();
    }

    @Override
    public boolean isBetweenTransactions() {
        return output.isBetweenTransactions();
    }

    @Override
    public Map<String, Object> position() {
        return output.position();
    }

    @Override
    public void confirm(long place) throws SQLException {
        if (stream != null) {
            stream.setFlushedLSN(LogSequenceNumber.valueOf(place));
            stream.setAppliedLSN(LogSequenceNumber.valueOf(place));
            stream.forceUpdateStatus();
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(session);
    }

    private PGReplicationStream connect() throws SQLException {
        for (long started = System.nanoTime(); ; LockSupport.parkNanos(RETRY_NANOS)) {
            SqlSession replication = sessions.open();
            session = replication;
            try {
                stream = replication
                        .connection
                        .unwrap(PGConnection.class)
                        .getReplicationAPI()
                        .replicationStream()
                        .logical()
                        .withSlotName(setup.slot)
                        .withSlotOption("proto_version", 1)
                        .withSlotOption("publication_names", setup.publication)
                        .withStartPosition(LogSequenceNumber.valueOf(output.lsn()))
                        .withAutomaticFlush(false)
                        .start();
                return stream;
            } catch (SQLException e) {
                replication.close();
                if (!SLOT_IN_USE.equals(e.getSQLState()) || System.nanoTime() - started > RELEASE_NANOS) {
                    throw e;
                }
            }
        }
    }
}
