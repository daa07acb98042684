package io.headrace.plugins.jdbc.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Hands changes to the journal. It holds the latest one back, so that every record of a transaction but the last can
 * say that more follows. It counts a transaction's rows, so that a start in the middle of one repeats none.
 */
public final class ChangeLog {
    /** The name of the stored place in the database's log. */
    public static final String POSITION = "log";

    /** A smaller transaction is never split between commits. */
    private static final int SPLIT_BYTES = 64 << 10;

    private static final byte[] CONTINUED = ChangeHeader.CONTINUED.getBytes(UTF_8);
    private static final TextBuffer NOTHING = new TextBuffer();

    private final Map<Operation, HeaderMapWriter> operations = new EnumMap<>(Operation.class);
    private final Inlet inlet;
    private final String stream;
    private final Item held = new Item();
    private @Nullable CapturedTable heldTable;
    private long rows;
    private long rowsToSkip;
    private long rowsBeforeHeld;
    private long transactionBytes;
    private boolean hasNews;

    /** {@code operationAttribute}, unless it is empty, gets the operation's name too. */
    public ChangeLog(Inlet inlet, Capture capture, String operationAttribute) {
        this.inlet = inlet;
        this.stream = requireNonNullElse(capture.stream(), inlet.id());
        for (Operation operation : Operation.values()) {
            HeaderMapWriter headers = new HeaderMapWriter()
                    .put(ChangeHeader.Q_H_OPERATION.storedName(), operation.name())
                    .put(Operation.ATTRIBUTE.toString(), operation.code());
            operations.put(
                    operation,
                    operationAttribute.isEmpty() ? headers : headers.put(operationAttribute, operation.header()));
        }
    }

    /** The stored place in the database's log, which must exist. */
    public StoredDocument position() {
        return requireNonNull(inlet.position(POSITION));
    }

    /** Starts a transaction, of which the journal has this many rows. */
    public void begin(long rowsStored) {
        rows = 0;
        rowsToSkip = rowsStored;
        transactionBytes = 0;
    }

    /** Counts a row of any table, and returns whether it is new to the journal. */
    public boolean count() {
        return ++rows > rowsToSkip;
    }

    /** Adds the row that was last counted, and returns its record, to which the caller adds its headers. */
    public Item add(CapturedTable table, Operation operation, @Nullable Image after, @Nullable Image before)
            throws IOException {
        release(true);
        table.write(operation, after, before, held.clear());
        held.attributes(requireNonNull(operations.get(operation)).map());
        if (held.size() > inlet.limits().maxRequestBytes()) {
            throw new IOException("a row of " + table.name + " takes " + held.size()
                    + " bytes, which is over limits.requestBytes. Raise the limit.");
        }
        heldTable = table;
        rowsBeforeHeld = rows - 1;
        transactionBytes += held.size();
        return held;
    }

    public void end() {
        release(false);
    }

    public void event(String type, Map<String, Object> fields) {
        inlet.addEvent(type, 1, fields);
        hasNews = true;
    }

    /** Whether so much of an unfinished transaction has gathered that it should be committed. */
    public boolean mustSplit() {
        return inlet.isFull() && transactionBytes >= SPLIT_BYTES;
    }

    /** How many of an unfinished transaction's rows a commit would cover. */
    public long rowsAdded() {
        return heldTable != null ? rowsBeforeHeld : Math.max(rows, rowsToSkip);
    }

    /** Whether anything has been added since the last commit. */
    public boolean hasNews() {
        return hasNews;
    }

    public void commit(String name, Map<String, Object> position) throws IOException {
        inlet.commit(name, position);
        hasNews = false;
    }

    /** Adds a record of a full load, which is no part of a transaction. */
    public void load(CapturedTable table, @Nullable Image row) throws IOException {
        add(table, row == null ? Operation.TRUNCATE : Operation.LOAD, row, null);
        end();
        if (inlet.isFull()) {
            commit("load", Map.of());
            if (inlet.isStopping()) {
                throw new IOException("its full load was stopped. The next start begins it again.");
            }
        }
    }

    private void release(boolean isContinued) {
        if (heldTable != null) {
            if (isContinued) {
                held.attribute(CONTINUED, NOTHING);
            }
            inlet.add(stream, heldTable.attributes, held, "");
            heldTable = null;
            hasNews = true;
        }
    }
}
