package io.headrace.plugins.debezium.embedded;

import static java.util.Objects.requireNonNull;

import io.debezium.engine.ChangeEvent;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.value.Trees;
import io.headrace.plugins.debezium.Connector;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of Debezium's events become records, and which of their offsets are safe to resume from.
 *
 * <p>A connector that {@linkplain Connector#marksCommits marks commits} resumes only between transactions, and the
 * bookmark counts what has been stored since. Any other resumes from the offset of its last stored change. No offset is
 * safe during a load. Each change is held back until the next event tells whether its transaction goes on.
 */
final class Sequencer {
    private final Connector connector;
    private final TableFilter filter;
    private final Bookmark bookmark;
    private final History history;
    private final Recorder recorder;
    private final ChangeWriter writer;
    private final Item item = new Item();

    /** The change whose record is in {@link #item}. */
    private @Nullable ChangeEvent<SourceRecord, SourceRecord> held;

    private Map<String, String> heldTable = Map.of();
    private String heldTransaction = "";

    /** Debezium sends a change of key as a delete and an insert with the same offset. This is the delete. */
    private @Nullable SourceRecord oldKey;

    /** How many changes and events have come since the bookmark's offset. */
    private long seen;

    private boolean isInTransaction;

    /**
     * Whether a heartbeat's offset would be too early. A binary log reader that resumes from a commit first goes back to
     * that transaction's start, and its offsets do not cover a DDL statement until the next transaction.
     */
    private boolean isBehind;

    /** Whether the next commit is the one that the bookmark has. */
    private boolean repeatsCommit;

    private boolean wasActive;
    private long readThroughMillis;

    Sequencer(DebeziumConfig config, Bookmark bookmark, History history, Recorder recorder, ChangeWriter writer) {
        this.connector = config.connector();
        this.filter = new TableFilter(config);
        this.bookmark = bookmark;
        this.history = history;
        this.recorder = recorder;
        this.writer = writer;
        this.repeatsCommit = connector.readsBinlog() && bookmark.offset.containsKey("event");
        this.isBehind = repeatsCommit;
    }

    void accept(ChangeEvent<SourceRecord, SourceRecord> event) throws IOException {
        SourceRecord record = event.value();
        if (!(record.value() instanceof Struct value)) {
            return;
        }
        if (connector == Connector.POSTGRESQL && !isLoaded() && !isOfLoad(record)) {
            recorder.moveTo(PostgresSlot.offsetAfter(0), null);
        }
        if (value.schema().field("op") != null) {
            onChange(event, value);
        } else if (value.schema().field("ddl") != null) {
            onSchemaChange(event, value);
        } else if (value.schema().field("status") != null) {
            onTransactionMark(event, value);
        } else {
            onHeartbeat(event);
            return;
        }
        wasActive = true;
        recorder.commitIfFull();
    }

    /** Adds the change that is held back, if there is one. */
    void release(boolean isContinued) throws IOException {
        ChangeEvent<SourceRecord, SourceRecord> change = held;
        if (change == null) {
            return;
        }
        held = null;
        if (isNew()) {
            if (isContinued) {
                item.attribute(ChangeHeader.CONTINUED, "");
            }
            prepareToAdd();
            recorder.addChange(heldTable, item);
        }
        passed(change);
        if (!isContinued && !isInTransaction) {
            readThroughMillis =
                    ((Struct) change.value().value()).getStruct("source").getInt64("ts_ms");
        }
    }

    boolean isLoaded() {
        return !bookmark.offset.isEmpty();
    }

    /** Whether a transaction has begun whose end is certain to be marked. A binary log marks none for DDL and XA. */
    boolean awaitsCommit() {
        return isInTransaction && connector == Connector.POSTGRESQL;
    }

    /** Whether a whole transaction has been added that the database made after this time. */
    boolean hasReadPast(long millis) {
        return readThroughMillis > millis;
    }

    /** Whether anything but a heartbeat has come since the last call. */
    boolean takeActivity() {
        boolean taken = wasActive;
        wasActive = false;
        return taken;
    }

    private void onChange(ChangeEvent<SourceRecord, SourceRecord> event, Struct value) throws IOException {
        SourceRecord record = event.value();
        String op = value.getString("op");
        if (op.equals("r")) {
            recorder.addChange(writer.write(record, null, item.clear()), item);
            boolean isLast =
                    ChangeWriter.text(value.getStruct("source"), "snapshot").equals("last");
            if (isLast && !isWithinLoad(record.sourceOffset())) {
                moveTo(connector == Connector.POSTGRESQL ? PostgresSlot.offsetAfter(0) : record.sourceOffset(), event);
            }
        } else if (op.equals("m")) {
            Struct message = value.getStruct("message");
            Map<String, Object> fields = Documents.object(
                    "prefix",
                    Trees.text(message.get("prefix")),
                    "content",
                    Trees.text(ColumnWriter.plain(message.get("content"))));
            addEvent(event, "logical-message", fields);
        } else if (op.equals("d") && record.headers().lastWithName("__debezium.newkey") != null) {
            oldKey = record;
        } else {
            String transaction = writer.transactionOf(value);
            release(
                    connector.marksCommits()
                            ? isInTransaction
                            : !transaction.isEmpty() && transaction.equals(heldTransaction));
            heldTable = writer.write(record, op.equals("c") ? oldKey : null, item.clear());
            heldTransaction = transaction;
            held = event;
            oldKey = null;
            if (transaction.isEmpty() && connector == Connector.MONGODB) {
                release(false);
            }
        }
    }

    private void onSchemaChange(ChangeEvent<SourceRecord, SourceRecord> event, Struct value) throws IOException {
        String ddl = value.getString("ddl");
        if (connector.readsBinlog()) {
            // This history is replayed statement by statement, so it must not run ahead of the offset.
            history.acceptThrough(ddl);
        }
        if (!isLoaded() || isOfLoad(event.value())) {
            return;
        }
        release(false);
        isBehind = connector.readsBinlog();
        Struct source = value.getStruct("source");
        String schema = ChangeWriter.schemaOf(source);
        String tables = ChangeWriter.text(source, "table");
        if (!tables.isEmpty() && Stream.of(tables.split(",", -1)).anyMatch(table -> filter.matches(schema, table))) {
            addEvent(event, "ddl", Documents.object("schema", schema, "table", tables, "ddl", ddl == null ? "" : ddl));
        }
    }

    private void onTransactionMark(ChangeEvent<SourceRecord, SourceRecord> event, Struct value) throws IOException {
        release(false);
        isInTransaction = value.getString("status").equals("BEGIN");
        if (isInTransaction) {
            return;
        }
        Map<String, ?> offset = event.value().sourceOffset();
        boolean isRepeat = repeatsCommit && seen == 0 && bookmark.taken > 0;
        repeatsCommit = false;
        isBehind = false;
        // The commit that a binary log reader resumed from comes again, before the changes that were counted after it.
        if (!isRepeat) {
            moveTo(
                    connector == Connector.POSTGRESQL
                            ? PostgresSlot.offsetAfter(((Number) requireNonNull(offset.get("lsn_commit"))).longValue())
                            : offset,
                    event);
        }
        readThroughMillis = value.getInt64("ts_ms");
    }

    private void onHeartbeat(ChangeEvent<SourceRecord, SourceRecord> event) throws IOException {
        Map<String, ?> offset = event.value().sourceOffset();
        boolean isBetweenTransactions = held == null && oldKey == null && !isInTransaction && !isBehind;
        boolean isUsable = switch (connector) {
            case POSTGRESQL -> false;
            case MONGODB -> offset.get("resume_token") != null;
            default -> seen == 0 && bookmark.taken == 0;
        };
        if (isBetweenTransactions && isUsable && !isOfLoad(event.value())) {
            moveTo(offset, event);
        }
    }

    private void addEvent(ChangeEvent<SourceRecord, SourceRecord> event, String type, Map<String, Object> fields)
            throws IOException {
        // A message within a transaction is stored before the change that is held back, in every run alike.
        if (isNew()) {
            prepareToAdd();
            recorder.addEvent(type, fields);
        }
        passed(event);
    }

    private boolean isNew() {
        return seen >= bookmark.taken;
    }

    /** Where a record moves the offset at once, the history must be stored while the inlet can still be emptied. */
    private void prepareToAdd() throws IOException {
        if (!connector.marksCommits()) {
            history.acceptAll();
            recorder.storeHistory();
        }
    }

    private void passed(ChangeEvent<SourceRecord, SourceRecord> event) throws IOException {
        if (connector.marksCommits()) {
            bookmark.taken = Math.max(bookmark.taken, ++seen);
        } else {
            recorder.moveTo(event.value().sourceOffset(), event);
        }
    }

    private void moveTo(Map<String, ?> offset, ChangeEvent<SourceRecord, SourceRecord> event) throws IOException {
        if (!connector.readsBinlog()) {
            history.acceptAll();
        }
        recorder.moveTo(offset, event);
        seen = 0;
    }

    private static boolean isOfLoad(SourceRecord record) {
        return isWithinLoad(record.sourceOffset())
                || (record.value() instanceof Struct value
                        && ChangeWriter.text(value, "op").equals("r"));
    }

    private static boolean isWithinLoad(Map<String, ?> offset) {
        Object snapshot = offset.get("snapshot");
        return offset.get("initsync") != null
                || (snapshot != null
                        && !snapshot.toString().equals("false")
                        && !String.valueOf(offset.get("snapshot_completed")).equals("true"));
    }
}
