package io.headrace.plugins.iceberg;

import static java.util.Objects.requireNonNull;

import io.headrace.plugins.iceberg.files.StoredRows;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.SchemaChange;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Gives columns a type to which Iceberg cannot change them. Each gets a successor: a new column that takes the records' values, and
 * later the old column's name.
 */
record Successors(LakeTable table) {
    /** The files of a table with more rows are not rewritten for the sake of one value. */
    private static final long MAX_REWRITTEN_ROWS = 1_000_000;

    /** A column that partitions any file must stay, and a successor gets no successor. */
    boolean mayReplace(String name) {
        Types.NestedField column = requireNonNull(table.columns().field(name));
        return column.name().equals(name)
                && table.current().specs().values().stream()
                        .map(PartitionSpec::fields)
                        .flatMap(List::stream)
                        .noneMatch(field -> field.sourceId() == column.fieldId());
    }

    void add(String name, Type type) throws IOException {
        table.alter(
                true,
                update -> update.addColumn(null, name + Columns.SUCCESSOR, type)
                        .moveAfter(name + Columns.SUCCESSOR, name));
    }

    /** Has the successors take over. With {@code keepsOld}, each old column stays, with its field id after its name. */
    void promote(boolean keepsOld) throws IOException {
        List<String> names = names();
        if (!names.isEmpty()) {
            table.alter(
                    false,
                    update -> names.forEach(name -> {
                        if (keepsOld) {
                            update.renameColumn(
                                    name,
                                    name + "__"
                                            + table.columns()
                                                    .schema
                                                    .asStruct()
                                                    .field(name)
                                                    .fieldId());
                        } else {
                            update.deleteColumn(name);
                        }
                        update.renameColumn(name + Columns.SUCCESSOR, name);
                    }));
        }
    }

    void drop() throws IOException {
        List<String> names = names();
        if (!names.isEmpty()) {
            table.alter(false, update -> names.forEach(name -> update.deleteColumn(name + Columns.SUCCESSOR)));
        }
    }

    /** Rewrites a small table so that whole numbers in a column become doubles, unless that would round any. */
    void makeDoubles(String name, Type type) throws IOException {
        int old = table.columns().indexOf(name);
        if (!SchemaChange.onlyNeedsDoubles(table.columns().type(old), type)
                || table.state.isStaged()
                || !table.stored().hasOnlyOwnFiles()
                || table.stored().liveRows() > MAX_REWRITTEN_ROWS) {
            return;
        }
        try {
            table.stored().forEach(new int[] {old}, row -> SchemaChange.withDoubles(row.values[old], type));
        } catch (ArithmeticException wouldRound) {
            return;
        }
        add(name, type);
        int successor = table.columns().indexOf(name);
        StoredRows.Outcome conversion = row -> {
            row.values[successor] = SchemaChange.withDoubles(row.values[old], type);
            row.values[old] = null;
            return row;
        };
        table.stored().change(new int[] {old}, row -> conversion);
        promote(false);
    }

    List<String> names() {
        return table.columns().schema.columns().stream()
                .map(Types.NestedField::name)
                .filter(name -> name.endsWith(Columns.SUCCESSOR))
                .map(name -> name.replace(Columns.SUCCESSOR, ""))
                .toList();
    }
}
