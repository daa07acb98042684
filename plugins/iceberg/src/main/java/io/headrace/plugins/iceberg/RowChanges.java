package io.headrace.plugins.iceberg;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import io.headrace.plugins.iceberg.files.RowKey;
import io.headrace.plugins.iceberg.rows.Cells;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Moment;
import io.headrace.plugins.iceberg.rows.Row;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one record's change among a table's rows: by key if the table has one, and otherwise by the old row's values. For one thread at a time. */
final class RowChanges {
    private final RowReader reader;
    private final Addressing addressing;
    private final Fields before = new Fields();
    private final Value scratch = new Value();

    RowChanges(RowReader reader, Addressing addressing) {
        this.reader = reader;
        this.addressing = addressing;
    }

    /** Inserts or updates a row. {@code former} is the row as the stages gave it before the change, if that is known. */
    void put(
            LakeTable table,
            FlowRecord record,
            Layout layout,
            boolean mayBeMapped,
            boolean isUpdate,
            @Nullable Fields former,
            Moment when)
            throws IOException {
        Row row = reader.read(table, record, layout, mayBeMapped, isUpdate);
        Columns columns = table.columns();
        reader.headers.fill(row, columns, record, when);
        int[] keys = keysOf(table, layout);
        if (keys.length == 0) {
            if (isUpdate) {
                Row old = oldRow(columns, former != null ? former : before(record), layout);
                table.pending().removeLike(old, when);
                row.fill(old).fill(null);
            }
            table.pending().add(row);
            return;
        }
        if (mayBeMapped) {
            requireUnmasked(record.fields(), layout);
        }
        Row old = !isUpdate
                ? null
                : former != null ? reader.readOld(columns, former, layout) : oldKey(record, layout, keys, columns);
        for (int i = 0; old != null && i < keys.length; i++) {
            row.values[keys[i]] = row.values[keys[i]] == Row.UNSENT ? old.values[keys[i]] : row.values[keys[i]];
            old.values[keys[i]] = old.values[keys[i]] == Row.UNSENT ? row.values[keys[i]] : old.values[keys[i]];
        }
        RowKey key = keyOf(row, keys, columns, layout);
        table.pending().put(old == null ? key : requireNonNullElse(RowKey.of(old, keys, columns), key), key, row, when);
    }

    /** {@code isWhole} says that the record's value is the whole deleted row. Unlike its old row, that has been through the stages. */
    void delete(LakeTable table, FlowRecord record, Layout layout, boolean isWhole, Moment when) throws IOException {
        requireUnmasked(record.fields(), layout);
        Fields old = !isWhole && layout.keys().isEmpty() ? before(record) : null;
        remove(table, old != null ? old : record.fields(), layout, when);
    }

    void remove(LakeTable table, Fields row, Layout layout, Moment when) throws IOException {
        int[] keys = keysOf(table, layout);
        if (keys.length == 0) {
            table.pending().removeLike(oldRow(table.columns(), row, layout), when);
        } else {
            table.pending()
                    .remove(keyOf(reader.readOld(table.columns(), row, layout), keys, table.columns(), layout), when);
            table.state.removedKeys++;
        }
    }

    private static int[] keysOf(LakeTable table, Layout layout) throws IOException {
        int[] keys = table.keyBy(layout.keys());
        for (int key : keys) {
            if (key < 0) {
                throw lacksKey(layout);
            }
        }
        return keys;
    }

    private static RowKey keyOf(Row row, int[] keys, Columns columns, Layout layout) {
        RowKey key = RowKey.of(row, keys, columns);
        if (key == null) {
            throw lacksKey(layout);
        }
        return key;
    }

    private static RecordFault lacksKey(Layout layout) {
        return new RecordFault(
                "KEY_MISSING",
                "The row is found by " + String.join(" and ", layout.keys())
                        + ", and the record has no such value that fits the table. Set the field, or the target's keys.");
    }

    /** A change's old row, with the types that its fields have now. */
    private @Nullable Fields before(FlowRecord record) {
        if (!record.attributes().before(before)) {
            return null;
        }
        before.notes().putAll(record.fields().notesBelow(FieldPath.ROOT, FieldPath.ROOT));
        return before;
    }

    private Row oldRow(Columns columns, @Nullable Fields fields, Layout layout) {
        Row old = fields == null ? columns.blank(true) : reader.readOld(columns, fields, layout);
        if (Stream.of(old.values).allMatch(value -> value == Row.UNSENT)) {
            throw new RecordFault(
                    "KEY_MISSING",
                    "The row cannot be found, because there is no key and no old row. Set the target's keys.");
        }
        return old;
    }

    /** The key that an update's row had, by its key attributes or else its old row. Null if the key has not changed. */
    private @Nullable Row oldKey(FlowRecord record, Layout layout, int[] keys, Columns columns) {
        Row old = null;
        for (int i = 0; i < keys.length; i++) {
            if (record.attribute(layout.keysBefore().get(i), scratch).isNull()) {
                Fields row = before(record);
                return row == null ? null : reader.readOld(columns, row, layout);
            }
            String was = scratch.string();
            if (!was.equals(addressing.attribute(record, layout.keysAfter().get(i)))) {
                old = old != null ? old : columns.blank(true);
                old.values[keys[i]] = Cells.parse(columns.type(keys[i]), was);
            }
        }
        return old;
    }

    private static void requireUnmasked(Fields fields, Layout layout) {
        for (String key : fields.notes().isEmpty() ? List.<String>of() : layout.keys()) {
            if (fields.attribute(FieldPath.ROOT, TableAttributes.MASKED) != null
                    || fields.attribute(FieldPath.ROOT.child(key), TableAttributes.MASKED) != null) {
                throw new RecordFault(
                                "KEY_MASKED",
                                "The key column " + Names.quote(key)
                                        + " is masked, so changes to different rows could be applied to the same row."
                                        + " Leave the key out of the mask stage, or set mode: append.")
                        .stopping();
            }
        }
    }
}
