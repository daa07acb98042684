package io.headrace.plugins.jdbc.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.kit.table.Notice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Hands changes and notices to the journal. It holds the latest change back, so that every record of a transaction but
 * the last can say that more follows. It counts a transaction's rows, so that a start in the middle of one repeats none.
 */
public final class ChangeLog {
    /** Thrown for a row that the journal cannot take. Nothing of the row has been added. */
    static final class RowTooLarge extends IOException {
        private RowTooLarge(String message) {
            super(message);
        }
    }

    /** A notice that waits for the row that follows it. {@code row} counts the row that caused it. */
    private record QueuedNotice(CapturedTable table, Item item, long row) {}

    /** A smaller transaction is never split between commits. */
    private static final int SPLIT_BYTES = 64 << 10;

    /** Bounds the memory of notices whose own rows are not captured. Past it, their tables are loaded again. */
    private static final int MAX_QUEUED_NOTICES = 1000;

    private static final byte[] CONTINUED = ChangeHeader.CONTINUED.getBytes(UTF_8);
    private static final TextBuffer NOTHING = new TextBuffer();

    final String stream;

    private final Map<Operation, HeaderMapWriter> operations = new EnumMap<>(Operation.class);
    private final Inlet inlet;
    private final List<QueuedNotice> beforeHeld = new ArrayList<>();
    private final List<QueuedNotice> afterHeld = new ArrayList<>();

    private Item held = new Item();
    private Item spare = new Item();
    private @Nullable CapturedTable heldTable;
    private long rows;
    private long rowsToSkip;
    private long rowsBeforeHeld;
    private long transactionBytes;
    private boolean hasNews;

    /** {@code operationAttribute}, unless it is empty, gets the operation's name too. */
    ChangeLog(Inlet inlet, Capture capture, String operationAttribute) {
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

    public void end() {
        release(false);
        for (int i = 0; i < afterHeld.size(); i++) {
            emit(afterHeld.get(i), i == afterHeld.size() - 1 ? "last" : "more");
        }
        afterHeld.clear();
    }

    public void event(String type, Map<String, Object> fields) {
        inlet.addEvent(type, 1, fields);
        hasNews = true;
    }

    /** Adds a notice that goes after the rows so far and before the next. Returns false if too many are waiting. */
    public boolean noticeInOrder(CapturedTable table, Notice notice, Map<String, Object> fields) {
        return afterHeld.size() < MAX_QUEUED_NOTICES
                && afterHeld.add(new QueuedNotice(table, item(table, notice, fields), rows));
    }

    /** How many of an unfinished transaction's rows a commit would cover. */
    public long rowsAdded() {
        return heldTable != null ? rowsBeforeHeld : Math.max(rows, rowsToSkip);
    }

    /** Adds the row that was last counted, and returns its record, to which the caller adds its headers. */
    Item add(CapturedTable table, Operation operation, @Nullable Image after, @Nullable Image before)
            throws RowTooLarge {
        Item next = write(table, operation, after, before);
        release(true);
        spare = held;
        held = next;
        heldTable = table;
        rowsBeforeHeld = rows - 1;
        transactionBytes += held.size();
        if (!afterHeld.isEmpty()) {
            beforeHeld.addAll(afterHeld);
            afterHeld.clear();
        }
        return held;
    }

    /** Adds a record of a load, which is no part of a transaction. Without a row it is the truncate that opens a reload. */
    void load(CapturedTable table, @Nullable Image row) throws RowTooLarge {
        inlet.add(
                stream,
                table.attributes,
                write(table, row == null ? Operation.TRUNCATE : Operation.LOAD, row, null),
                "");
        hasNews = true;
    }

    /** Adds a notice at once. It may overtake the row that is held back, unless {@link #expectRow} has been called. */
    void notice(CapturedTable table, Notice notice, Map<String, Object> fields, String place) {
        emit(new QueuedNotice(table, item(table, notice, fields), rows), place);
    }

    /** Lets the held row go, because another row of its transaction is certain to follow. */
    void expectRow() {
        release(true);
    }

    /** Whether so much of an unfinished transaction has gathered that it should be committed. */
    boolean mustSplit() {
        // A start in mid-transaction makes only those notices again that the held row caused.
        return inlet.isFull()
                && transactionBytes >= SPLIT_BYTES
                && afterHeld.isEmpty()
                && beforeHeld.stream().allMatch(notice -> notice.row > rowsBeforeHeld);
    }

    /** Whether anything has been added since the last commit. */
    boolean hasNews() {
        return hasNews;
    }

    void onCommit() {
        hasNews = false;
    }

    /** A record, which is valid until the next is written. */
    Item write(CapturedTable table, Operation operation, @Nullable Image after, @Nullable Image before)
            throws RowTooLarge {
        table.write(operation, after, before, spare.clear());
        spare.attributes(requireNonNull(operations.get(operation)).map());
        if (spare.size() > inlet.limits().maxRequestBytes()) {
            throw new RowTooLarge("a row of " + table.name + " takes " + spare.size()
                    + " bytes, which is over limits.requestBytes. Raise the limit.");
        }
        return spare;
    }

    Item item(CapturedTable table, Notice notice, Map<String, Object> fields) {
        Map<String, Object> all = table.name.document();
        all.putAll(fields);
        Item item = new Item();
        item.value.append(Documents.write(all));
        item.becomeEvent(notice.type);
        item.attribute(ChangeHeader.NOTICE, stream);
        return item;
    }

    private void emit(QueuedNotice notice, String place) {
        if (!place.isEmpty()) {
            notice.item.attribute(ChangeHeader.NOTICE_PLACE, place);
        }
        inlet.add(stream, notice.table.attributes, notice.item, "");
        hasNews = true;
    }

    private void release(boolean isContinued) {
        if (heldTable != null) {
            for (int i = 0; i < beforeHeld.size(); i++) {
                emit(beforeHeld.get(i), "more");
            }
            beforeHeld.clear();
            if (isContinued) {
                held.attribute(CONTINUED, NOTHING);
            }
            inlet.add(stream, heldTable.attributes, held, "");
            heldTable = null;
            hasNews = true;
        }
    }
}
