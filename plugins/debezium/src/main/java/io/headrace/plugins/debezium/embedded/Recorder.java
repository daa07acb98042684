package io.headrace.plugins.debezium.embedded;

import static java.util.Objects.requireNonNullElse;

import io.debezium.engine.ChangeEvent;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.record.TableAttributes;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Commits records with the {@link Bookmark}. It also stores a position {@code table-<n>} for each table before the
 * table's first record, so that a load which starts again can truncate the tables that have records.
 */
final class Recorder {
    private static final String TABLE = "table-";

    /** An offset that moves without records is stored this seldom, so that an idle source does not fill the journal. */
    private static final Duration IDLE_COMMIT_INTERVAL = Duration.ofSeconds(10);

    private final Inlet inlet;
    private final String stream;
    private final Bookmark bookmark;
    private final History history;
    private final Map<String, String> positionByTable = new HashMap<>();
    private final Set<Map<String, String>> noted = Collections.newSetFromMap(new IdentityHashMap<>());

    private Map<String, Object> committed;
    private long committedNanos = System.nanoTime();
    private boolean hasRecords;
    private boolean isOffsetStored;

    /** The last event that the database may be told of: once committed, once that commit is on disk, and now. */
    private @Nullable ChangeEvent<SourceRecord, SourceRecord> added;

    private @Nullable ChangeEvent<SourceRecord, SourceRecord> syncing;
    private @Nullable ChangeEvent<SourceRecord, SourceRecord> durable;

    Recorder(DebeziumConfig config, Inlet inlet, Bookmark bookmark, History history) throws IOException {
        this.inlet = inlet;
        this.stream = requireNonNullElse(config.stream(), inlet.id());
        this.bookmark = bookmark;
        this.history = history;
        this.committed = bookmark.document();
        this.isOffsetStored = !bookmark.offset.isEmpty();
        TableFilter filter = new TableFilter(config);
        for (int n = 0; ; n++) {
            StoredDocument stored = inlet.position(TABLE + n);
            if (stored == null) {
                break;
            }
            Map<String, String> table = stored.object("attributes").asTexts();
            positionByTable.put(nameOf(table), TABLE + n);
            if (!isOffsetStored
                    && config.fullLoad()
                    && filter.matches(
                            table.getOrDefault(TableAttributes.SCHEMA, ""),
                            table.getOrDefault(TableAttributes.TABLE, ""))) {
                Item truncate = new Item();
                truncate.value.append("{}");
                ChangeWriter.describe(Operation.TRUNCATE, truncate);
                inlet.add(stream, table, truncate, "");
                hasRecords = true;
                commitIfFull();
            }
        }
    }

    /** Adds a change of this table. The caller then moves the bookmark past it, before any other call. */
    void addChange(Map<String, String> table, Item change) throws IOException {
        if (change.size() > inlet.limits().requestBytes().bytes()) {
            throw new IOException("A row of " + nameOf(table) + " takes " + change.size()
                    + " bytes, which is over limits.requestBytes. Raise the limit.");
        }
        if (noted.add(table) && !positionByTable.containsKey(nameOf(table))) {
            flush(true);
            String position = TABLE + positionByTable.size();
            Map<String, String> lasting = new HashMap<>(table);
            lasting.remove(TableAttributes.TYPES);
            inlet.commit(position, Map.of("attributes", lasting));
            positionByTable.put(nameOf(table), position);
        }
        inlet.add(stream, table, change, "");
        hasRecords = true;
    }

    /** The same for an event. */
    void addEvent(String type, Map<String, Object> fields) {
        inlet.addEvent(type, 1, fields);
        hasRecords = true;
    }

    /** Moves the bookmark to an offset that covers all that has been added, and stores the history that it needs first. */
    void moveTo(Map<String, ?> offset, @Nullable ChangeEvent<SourceRecord, SourceRecord> toConfirm) throws IOException {
        storeHistory();
        bookmark.offset = offset;
        bookmark.taken = 0;
        bookmark.historyChars = history.chars();
        added = toConfirm != null ? toConfirm : added;
    }

    /** Stores the history's new entries. The bookmark must cover all that has been added. */
    void storeHistory() throws IOException {
        if (!history.isStored()) {
            flush(true);
            history.store();
        }
    }

    void commitIfFull() throws IOException {
        if (inlet.isFull()) {
            commit();
        }
    }

    /** Returns once all records are on disk. With {@code always}, the same holds for an offset that has moved alone. */
    void flush(boolean always) throws IOException {
        boolean isDue =
                always || !isOffsetStored || System.nanoTime() - committedNanos > IDLE_COMMIT_INTERVAL.toNanos();
        if (hasRecords || (isDue && !Objects.equals(committed, bookmark.document()))) {
            commit();
        }
        inlet.awaitCommit();
        markDurable();
    }

    /** The event to confirm to the database, if there is a new one. */
    @Nullable
    ChangeEvent<SourceRecord, SourceRecord> takeDurable() {
        ChangeEvent<SourceRecord, SourceRecord> taken = durable;
        durable = null;
        return taken;
    }

    private void commit() throws IOException {
        committed = bookmark.document();
        inlet.commitAhead(Bookmark.NAME, committed);
        markDurable();
        syncing = added;
        added = null;
        hasRecords = false;
        isOffsetStored = !bookmark.offset.isEmpty();
        committedNanos = System.nanoTime();
    }

    private void markDurable() {
        durable = syncing != null ? syncing : durable;
        syncing = null;
    }

    private static String nameOf(Map<String, String> table) {
        return table.get(TableAttributes.SCHEMA) + "." + table.get(TableAttributes.TABLE);
    }
}
