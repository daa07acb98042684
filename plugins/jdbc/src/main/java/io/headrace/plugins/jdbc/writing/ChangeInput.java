package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Operation;
import io.headrace.kit.record.HeaderMemo;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** What the input record says of itself before any stage: its table, and what it does. It is reused, and reads without allocating. */
final class ChangeInput {
    /** The attributes that the captured records of one table share, and what the target has worked out from them. */
    static final class Layout {

        final Copy copy;
        final List<UnsafeBuffer[]> keyAttributes;

        /** Where such records go in bulk, as of {@link #version} of the target's tables. */
        @Nullable
        BulkTable bulk;

        @Nullable
        TableName bulkFor;

        long version = -1;

        private Layout(Copy copy, List<String> keys) {
            this.copy = copy;
            this.keyAttributes = keys.stream()
                    .map(key -> new UnsafeBuffer[] {
                        name(TableAttributes.KEY_BEFORE + key), name(TableAttributes.KEY_AFTER + key)
                    })
                    .toList();
        }
    }

    private static final UnsafeBuffer OPERATION = name(ChangeHeader.Q_H_OPERATION.storedName());
    private static final UnsafeBuffer POSITION = name(ChangeHeader.Q_H_STREAM_POSITION.storedName());
    private static final AttributeName SCHEMA = new AttributeName(TableAttributes.SCHEMA);
    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);

    /** The entry of the record's table, or null for a record that is no change of a named table. */
    @Nullable
    Copy copy;

    /** Null unless the record comes straight from a CDC source. */
    @Nullable
    Layout layout;

    Operation operation = Operation.INSERT;

    /** Whether the record is a row of a load, or the truncate that opens one. */
    boolean isOfLoad;

    private final Map<String, HeaderMemo<Layout>> bySource = new HashMap<>();
    private final Copies copies;
    private final TableRowReader rows;
    private final TargetContext context;
    private String lastSource = "";
    private boolean isCapturing;
    private long lastStamp;

    ChangeInput(Copies copies, TableRowReader rows, TargetContext context) {
        this.copies = copies;
        this.rows = rows;
        this.context = context;
    }

    void read(FlowRecord received) {
        HeaderMap own = received.ownHeaders();
        if (!own.find(OPERATION, 0, OPERATION.capacity())) {
            clear();
            return;
        }
        operation = switch (own.bytes().getByte(own.valueOffset())) {
            case 'L' -> Operation.LOAD;
            case 'U' -> Operation.UPDATE;
            case 'D' -> Operation.DELETE;
            case 'T' -> Operation.TRUNCATE;
            default -> Operation.INSERT;
        };
        if (!received.source().equals(lastSource)) {
            lastSource = received.source();
            isCapturing = context.isCapturing(lastSource);
            layout = null;
        }
        isOfLoad = isCapturing
                && (operation == Operation.LOAD
                        || (operation == Operation.TRUNCATE && !own.find(POSITION, 0, POSITION.capacity())));
        HeaderMap shared = received.sharedHeaders();
        if (layout == null || shared.stamp() == 0 || shared.stamp() != lastStamp) {
            layout = isCapturing ? layoutOf(received, shared) : null;
            lastStamp = shared.stamp();
        }
        copy = layout != null ? layout.copy : copyOf(received);
    }

    void clear() {
        copy = null;
        layout = null;
    }

    /** The entry of a change's or a notice's table, or null if it names none. */
    @Nullable
    Copy copyOf(FlowRecord received) {
        String table = rows.attribute(received, TABLE);
        return table.isEmpty()
                ? null
                : copies.use(received.source(), new TableName(rows.attribute(received, SCHEMA), table));
    }

    /** Whether a captured update gives its row another key, or does not say. */
    static boolean mayMoveKey(Layout layout, HeaderMap own) {
        for (int i = 0; i < layout.keyAttributes.size(); i++) {
            UnsafeBuffer[] names = layout.keyAttributes.get(i);
            if (!own.find(names[0], 0, names[0].capacity())) {
                return true;
            }
            int old = own.valueOffset();
            int length = own.valueLength();
            if (!own.find(names[1], 0, names[1].capacity()) || own.valueLength() != length) {
                return true;
            }
            for (int at = 0; at < length; at++) {
                if (own.bytes().getByte(old + at) != own.bytes().getByte(own.valueOffset() + at)) {
                    return true;
                }
            }
        }
        return false;
    }

    private @Nullable Layout layoutOf(FlowRecord received, HeaderMap shared) {
        HeaderMemo<Layout> layouts = bySource.computeIfAbsent(lastSource, unused -> new HeaderMemo<>());
        Layout known = layouts.get(shared);
        if (known != null) {
            return known;
        }
        Copy entry = copyOf(received);
        if (entry == null || shared.get(TableAttributes.TYPES) == null) {
            return null;
        }
        Layout added = new Layout(entry, rows.describe(received, entry.origin).keys());
        layouts.put(shared, added);
        return added;
    }

    private static UnsafeBuffer name(String text) {
        return new UnsafeBuffer(text.getBytes(UTF_8));
    }
}
