package io.headrace.plugins.scripting;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A source's {@code sdc}. Safe for the threads that its script starts. */
public final class SourceSdc extends Sdc {
    private static final String POSITION = "offsets";
    private static final Map<String, String> NONE_SHARED = Map.of();

    public final int batchSize;
    public final int numThreads;

    /** The offsets that were stored when the script began. */
    public final Map<String, String> lastOffsets;

    volatile long heardNanos;

    private final Inlet inlet;
    private final String stream;
    private final Map<String, String> offsets = new TreeMap<>();
    private volatile boolean closed;

    SourceSdc(Language language, ScriptSourceType.Config config, Inlet inlet) {
        super(language, config.program(), inlet.id());
        this.inlet = inlet;
        this.stream = requireNonNullElse(config.stream(), inlet.id());
        this.batchSize = config.batchSize();
        this.numThreads = config.numThreads();
        StoredDocument stored = inlet.position(POSITION);
        if (stored != null) {
            stored.objects("offsets").forEach(each -> offsets.put(each.text("entity"), each.text("offset")));
        }
        this.lastOffsets = new LinkedHashMap<>(offsets);
    }

    /** Records, errors and events that are stored together. For one thread. */
    public final class ScriptBatch {
        private final List<Item> items = new ArrayList<>();
        private int errors;
        private int events;

        /** Takes a record or a list of them. */
        public void add(Object records) {
            Object given = records instanceof ScriptRecord ? List.of(records) : interpreter.toJava(records);
            for (Object each : given instanceof Collection<?> list
                    ? list
                    : Arrays.asList(given instanceof Object[] array ? array : new Object[] {given})) {
                if (!(each instanceof ScriptRecord record)) {
                    throw new IllegalArgumentException("A batch takes records. Make them with sdc.createRecord.");
                }
                items.add(item(snapshot(record, null)));
            }
        }

        public void addError(ScriptRecord record, @Nullable Object message) {
            Item item = item(snapshot(record, null));
            item.fault = new HeadraceException(ErrorCode.SCRIPTING_04, String.valueOf(message));
            items.add(item);
            errors++;
        }

        public void addEvent(ScriptRecord event) {
            Item item = item(snapshotOfEvent(event));
            item.role = Item.Role.EVENT;
            items.add(item);
            events++;
        }

        public int size() {
            return items.size() - errors - events;
        }

        public int errorCount() {
            return errors;
        }

        public int eventCount() {
            return events;
        }

        /** Flows run apart from their sources, so there are none. */
        public List<ScriptRecord> getSourceResponseRecords() {
            return List.of();
        }

        /** Returns once the batch and the offset are on disk. If they cannot be, it throws, and so ends a script that ignores the result. */
        public boolean process(@Nullable Object entity, @Nullable Object offset) throws IOException {
            store(items, entity, offset);
            items.clear();
            errors = 0;
            events = 0;
            return true;
        }
    }

    public ScriptBatch createBatch() {
        return new ScriptBatch();
    }

    /** A null offset forgets the entity. */
    public void commitOffset(@Nullable Object entity, @Nullable Object offset) throws IOException {
        store(List.of(), entity, offset);
    }

    @Override
    public boolean isPreview() {
        return false;
    }

    @Override
    public boolean isStopped() {
        heardNanos = System.nanoTime();
        return closed || inlet.isStopping();
    }

    /** After this call, the script can store nothing more. */
    synchronized void close() {
        closed = true;
    }

    private synchronized void store(List<Item> items, @Nullable Object entity, @Nullable Object offset)
            throws IOException {
        if (closed) {
            throw new IOException("The source has stopped.");
        }
        Map<String, String> next = new TreeMap<>(offsets);
        next.compute(
                entity == null ? "" : entity.toString(),
                (name, old) -> offset == null ? null : Trees.text(WrittenRecord.narrow(offset)));
        // A script may catch the failure and go on with its next batch, whose offset would then pass over this one.
        closed = true;
        items.forEach(item -> inlet.add(stream, NONE_SHARED, item, "The script"));
        List<Object> entries = new ArrayList<>();
        next.forEach((name, text) -> entries.add(Documents.object("entity", name, "offset", text)));
        inlet.commit(POSITION, Documents.object("offsets", entries));
        closed = false;
        offsets.clear();
        offsets.putAll(next);
        heardNanos = System.nanoTime();
    }

    private Item item(WrittenRecord record) {
        Item item = new Item();
        item.value.append(record.json);
        record.attributes.forEach(item::attribute);
        record.notes.forEach((path, notes) ->
                notes.forEach((name, text) -> item.attribute(FieldNotes.PREFIX + name + "\n" + path, text)));
        Limits limits = inlet.limits();
        if (item.value.length() > limits.maxRequestBytes()
                || item.own().isOver(limits.attributeBytes().bytes())) {
            throw new IllegalArgumentException(
                    "The record is over limits.requestBytes or limits.attributeBytes. Make it smaller, or raise the limit.");
        }
        return item;
    }
}
