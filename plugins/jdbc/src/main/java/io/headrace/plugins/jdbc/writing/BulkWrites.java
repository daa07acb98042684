package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.HeapShare;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Sends {@link BulkTable}s. The database cannot say which row of a set it refuses, so after a refusal the flow starts again
 * from its last commit and writes that stretch of records one by one. For one thread.
 */
final class BulkWrites {
    /** This much of a table's rows is worth a COPY of its own, which stays open while more follow. */
    private static final int COPY_BYTES = 128 << 10;

    /** Sending doubles the netted rows twice, and many flows may do so at once. */
    private static final int MAX_BYTES = Math.min(16 << 20, HeapShare.part(32));

    /** A larger row gains nothing from a set. */
    private static final int MAX_ROW_BYTES = 256 << 10;

    /** How far past a refusal records go one by one, so that a table which refuses every set does not restart the flow for each. */
    private static final int CAREFUL_RECORDS = 10_000;

    /** The classes of SQLSTATE that mean an outage: connection, rollback, resources, locks and shutdown. */
    private static final Pattern OUTAGE = Pattern.compile("(08|40|53|55|57|58)...|");

    private final Map<TableName, BulkTable> unsent = new LinkedHashMap<>();
    private final TextBuffer row = new TextBuffer();
    private final SqlSession session;
    private final StatementBatch batch;
    private final Enforcement enforcement;
    private final TargetContext context;
    private final long carefulFrom;
    private final long carefulThrough;

    private @Nullable CopyIn copy;
    private @Nullable BulkTable copying;
    private long firstPosition;
    private long lastPosition;
    private int bytes;

    BulkWrites(SqlSession session, StatementBatch batch, Enforcement enforcement, TargetContext context) {
        this.session = session;
        this.batch = batch;
        this.enforcement = enforcement;
        this.context = context;
        StoredDocument noted = context.noted();
        this.carefulFrom = noted == null ? 0 : noted.whole("carefulFrom");
        this.carefulThrough = noted == null ? 0 : noted.whole("carefulThrough");
    }

    /** Returns false if the record must be written by itself. */
    @SuppressWarnings("ReferenceEquality") // Each layout of a table has its own object.
    boolean add(BulkTable table, Operation operation, FlowRecord record) throws SQLException {
        long position = record.position();
        if ((position >= carefulFrom && position <= carefulThrough) || record.payloadLength() > MAX_ROW_BYTES) {
            return false;
        }
        if (table.bytes() == 0 && unsent.get(table.name) != table) {
            send(table.name);
            unsent.put(table.name, table);
        }
        int before = table.bytes();
        record.writeValue(row.clear());
        if (!table.add(operation, row)) {
            return false;
        }
        firstPosition = firstPosition == 0 ? position : firstPosition;
        lastPosition = position;
        bytes += table.bytes() - before;
        if (table.lines.length() >= COPY_BYTES) {
            guarded(() -> copyLines(table));
        } else if (bytes > MAX_BYTES) {
            sendAll();
        }
        return true;
    }

    /** Frees the session for other statements. */
    void pause() throws SQLException {
        if (copy != null) {
            guarded(this::endCopy);
        }
    }

    /** Sends a table's changes, which must precede whatever is written to it next. */
    void send(TableName name) throws SQLException {
        BulkTable table = unsent.remove(name);
        if (table != null) {
            guarded(() -> {
                if (table.lines.length() > 0) {
                    copyLines(table);
                }
                prepare(table);
                bytes -= table.bytes();
                table.sendNet(session);
                table.lines.release();
            });
        }
    }

    void sendAll() throws SQLException {
        pause();
        while (!unsent.isEmpty()) {
            send(unsent.keySet().iterator().next());
        }
    }

    void onCommit() {
        firstPosition = 0;
    }

    @SuppressWarnings("ReferenceEquality")
    private void copyLines(BulkTable table) throws SQLException {
        if (copy == null || copying != table) {
            prepare(table);
            copy = session.connection.unwrap(PGConnection.class).getCopyAPI().copyIn(table.copySql);
            copying = table;
        }
        requireNonNull(copy).writeToCopy(table.lines.array(), 0, table.lines.length());
        bytes -= table.lines.length();
        table.lines.clear();
    }

    private void prepare(BulkTable table) throws SQLException {
        endCopy();
        batch.send();
        session.begin();
        if (table.needsQuiet) {
            enforcement.set(true);
        }
    }

    private void endCopy() throws SQLException {
        CopyIn open = copy;
        copy = null;
        if (open != null) {
            open.endCopy();
        }
    }

    private void guarded(Work work) throws SQLException {
        try {
            work.run();
        } catch (SQLException e) {
            if (OUTAGE.matcher(requireNonNullElse(e.getSQLState(), "")).matches() && !"55000".equals(e.getSQLState())) {
                throw e;
            }
            // A stretch that began within the last one joins it, or the two would take turns.
            long from =
                    firstPosition > carefulFrom && firstPosition <= carefulThrough + 1 ? carefulFrom : firstPosition;
            long through = Math.max(lastPosition + CAREFUL_RECORDS, lastPosition < carefulFrom ? carefulThrough : 0);
            throw Outage.restartAfter(
                    () -> context.note(Documents.object("carefulFrom", from, "carefulThrough", through)));
        }
    }

    @FunctionalInterface
    private interface Work {
        void run() throws SQLException;
    }
}
