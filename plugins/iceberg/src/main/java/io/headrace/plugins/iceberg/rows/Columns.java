package io.headrace.plugins.iceberg.rows;

import io.headrace.engine.RecordFault;
import io.headrace.kit.json.FieldKeys;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.table.UnfitValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns, as they are until its schema next changes. Rows have two more values than the table has columns: the journal
 * position that wrote the row and, in a history table, the one that ended it. Files keep these under the ids of dropped
 * columns, so no reader sees them, and a rewind can find its rows.
 */
public final class Columns {
    /** Ends the name of a column that takes the place of another, of another type, once it has been filled. */
    public static final String SUCCESSOR = "__headrace_new";

    public static final String VALID_FROM = "valid_from";
    public static final String VALID_TO = "valid_to";

    /** The table's schema, and the one that its files have. */
    public final Schema schema;

    public final Schema stored;
    public final int positionIndex;
    public final int endedIndex;

    /** Where a history table's rows have the times of their version. Both are -1 in any other table. */
    public final int validFrom;

    public final int validTo;

    /** Whether a value's JSON is not enough to read it, since bytes look like a string there. */
    public final boolean needsNotes;

    private final Type[] types;
    private final FieldKeys names = new FieldKeys();
    private final Map<String, Integer> indexes = new HashMap<>();
    private final int[] required;

    /**
     * Describes a schema.
     *
     * @param hiddenId the field id of the first hidden value. The second has the next id.
     * @param historyPrefix what the names of a history table's own columns start with, or null for any other table
     */
    public Columns(Schema schema, int hiddenId, @Nullable String historyPrefix) {
        List<Types.NestedField> fields = new ArrayList<>(schema.columns());
        for (Types.NestedField field : fields) {
            // A record's field goes to its column's successor, so the two trade names.
            String name = field.name().endsWith(SUCCESSOR)
                    ? field.name().replace(SUCCESSOR, "")
                    : schema.asStruct().field(field.name() + SUCCESSOR) == null
                            ? field.name()
                            : field.name() + SUCCESSOR;
            indexes.put(name, names.add(name));
        }
        this.schema = schema;
        this.validFrom = historyPrefix == null ? -1 : indexOf(historyPrefix + VALID_FROM);
        this.validTo = historyPrefix == null ? -1 : indexOf(historyPrefix + VALID_TO);
        this.required = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i).isRequired())
                .toArray();
        this.positionIndex = fields.size();
        this.endedIndex = positionIndex + 1;
        for (int id = hiddenId; id < hiddenId + 2; id++) {
            fields.add(Types.NestedField.optional(id, hiddenName(id), Types.LongType.get()));
        }
        this.stored = new Schema(fields);
        this.needsNotes =
                TypeUtil.find(schema, type -> type.typeId() == Type.TypeID.BINARY || type.typeId() == Type.TypeID.FIXED)
                        != null;
        this.types = fields.stream().map(Types.NestedField::type).toArray(Type[]::new);
    }

    public static String hiddenName(int id) {
        return "headrace_position_" + id;
    }

    /** Where a row has the field of this name, or -1. */
    public int indexOf(String name) {
        return indexes.getOrDefault(name, -1);
    }

    /** The column that takes the field of this name, or null. */
    public Types.@Nullable NestedField field(String name) {
        return indexes.containsKey(name) ? schema.columns().get(indexOf(name)) : null;
    }

    public Type type(int index) {
        return types[index];
    }

    public boolean keepsHistory() {
        return validTo >= 0;
    }

    /** Whether no later version has taken the row's place. */
    public boolean isCurrent(Row row) {
        return !keepsHistory() || row.values[validTo] == null;
    }

    /** What stays of a row that a change removes: its ended version in a history table, and otherwise nothing. */
    public @Nullable Row ended(Row row, Moment when) {
        if (!keepsHistory()) {
            return null;
        }
        Row version = row.copy();
        // Commit times need not rise along the log, and a version must not end before it starts.
        version.values[validTo] =
                row.values[validFrom] instanceof Long start ? Math.max(start, when.micros()) : when.micros();
        version.values[endedIndex] = when.position();
        return version;
    }

    /** A row in which every column is null, or unsent. */
    public Row blank(boolean isUnsent) {
        Row row = new Row(types.length);
        if (isUnsent) {
            Arrays.fill(row.values, Row.UNSENT);
        }
        return row;
    }

    /** Reads a record's fields into a row. {@code unfit} also decides on a field that has no column. */
    public Row read(JsonCursor record, Row row, UnfitValues unfit) {
        if (!record.isMap()) {
            throw JsonCursor.notAMap();
        }
        int index = -1;
        for (JsonCursor field = record.open().next(); field != null; field = record.next()) {
            index = names.find(field, index + 1);
            if (index != FieldKeys.ABSENT) {
                try {
                    row.values[index] = Cells.read(types[index], field);
                } catch (RecordFault fault) {
                    if (unfit == UnfitValues.FAIL) {
                        throw new RecordFault(
                                fault.code(),
                                fault.getMessage()
                                        .replace(
                                                "Change the schema, or the field with a convert stage.",
                                                "Change the field with a convert stage, or set unfitValues: nullify."));
                    }
                    row.values[index] = null;
                }
            } else if (unfit == UnfitValues.FAIL && !Cells.isVoid(field)) {
                throw Cells.unknown(field);
            }
        }
        return row;
    }

    /** Fails a row that has null in a required column. */
    public void requireValues(Row row, JsonCursor record) {
        for (int index : required) {
            if (row.values[index] == null) {
                throw record.lacks(names.names().get(index));
            }
        }
    }
}
