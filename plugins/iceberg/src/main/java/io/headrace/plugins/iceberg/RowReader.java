package io.headrace.plugins.iceberg;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.format.RecordBounds;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.UnfitValues;
import io.headrace.plugins.iceberg.rows.Cells;
import io.headrace.plugins.iceberg.rows.ColumnType;
import io.headrace.plugins.iceberg.rows.ColumnTypes;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Partitioning;
import io.headrace.plugins.iceberg.rows.Row;
import io.headrace.plugins.iceberg.rows.SchemaChange;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads records as rows, and first gives their table the columns that they need. For one thread at a time. */
final class RowReader {
    /** Any id that no column of a schema with fresh ids has. */
    private static final int SPARE_FIELD_ID = 1 << 30;

    final HeaderColumns headers;

    private final LakeSession session;
    private final IcebergType.Config config;
    private final JsonCursor cursor = new JsonCursor();
    private final TextBuffer json = new TextBuffer();

    RowReader(LakeSession session) {
        this.session = session;
        this.config = session.config;
        this.headers = new HeaderColumns(config.mode(), config.headerPrefix());
    }

    /** The schema of a new table for a record or, if that is null, for a layout. */
    Schema schemaFor(@Nullable FlowRecord record, Layout layout, boolean mayBeMapped) {
        SchemaChange change = plan(new Columns(new Schema(), SPARE_FIELD_ID, null), record, layout, mayBeMapped);
        Schema schema = verified(change, PartitionSpec.unpartitioned(), record);
        if (schema.columns().isEmpty()) {
            throw new RecordFault(
                    "SCHEMA_MISMATCH",
                    "The record has no values, so no table can be made for it. Filter it out, or redrive it once the table exists.");
        }
        return schema;
    }

    /** Reads a record that is to be written. With {@code isUpdate}, the columns that it lacks are unsent rather than null. */
    Row read(LakeTable table, FlowRecord record, Layout layout, boolean mayBeMapped, boolean isUpdate)
            throws IOException {
        if (RecordBounds.isOver(record, RecordBounds.WRITTEN_BYTES)) {
            throw new RecordFault(
                    ErrorCode.RECORD_TOO_LARGE.name(),
                    "The record is over a sixteenth of the heap (" + (RecordBounds.WRITTEN_BYTES >> 20)
                            + "MiB). Split it, or raise -Xmx.");
        }
        Row row = table.fitted.contains(layout) ? readIfItFits(table.columns(), record, isUpdate) : null;
        if (row == null) {
            fit(table, record, layout, mayBeMapped);
            table.fitted.add(layout);
            row = table.columns()
                    .read(cursor.wrap(record.fields()), table.columns().blank(isUpdate), config.unfitValues());
        }
        table.columns().requireValues(row, cursor);
        return row;
    }

    /** Reads a row that is only to be looked for. The columns that it lacks are unsent, and a value that no row can have is null. */
    Row readOld(Columns columns, Fields row, Layout layout) {
        if (columns.needsNotes) { // An old row has no notes that would tell its Base64 from text.
            layout.types().forEach((name, type) -> {
                if (type.typeId() == Type.TypeID.BINARY) {
                    row.setType(FieldPath.ROOT.child(name), FieldType.BYTE_ARRAY);
                }
            });
        }
        return columns.read(cursor.wrap(row), columns.blank(true), UnfitValues.NULLIFY);
    }

    /** Makes a table fit a record or, if that is null, every column of a layout. */
    void fit(LakeTable table, @Nullable FlowRecord record, Layout layout, boolean mayBeMapped) throws IOException {
        Successors successors = new Successors(table);
        for (Map.Entry<String, Type> column :
                plan(table.columns(), record, layout, mayBeMapped).retyped.entrySet()) {
            String name = column.getKey();
            if (headers.has(name)) {
                throw HeaderColumns.clash(name);
            }
            Types.NestedField old = requireNonNull(table.columns().field(name));
            if (config.columns().containsKey(name) && !table.state.isLoadFresh) {
                session.warnOnce(
                        "the column " + Names.quote(name) + " of " + table.name + " stays a " + old.type()
                                + ", because the setting columns applies only to new columns. To change it, drop the table and rewind the flow.");
            }
            if (!successors.mayReplace(name)) {
                if (table.state.isLoadFresh && old.type().typeId() != Type.TypeID.STRING) {
                    throw new RecordFault(
                            "TABLE_UNSUPPORTED",
                            "The column " + Names.quote(name) + " partitions " + table.name + ", so it cannot become a "
                                    + column.getValue() + ". Drop that table.");
                }
                continue;
            }
            if (table.state.isLoadFresh) {
                successors.add(name, column.getValue());
            } else if (config.mode() == ChangeMode.APPEND
                    && config.table() == null // Source tables that share one would take turns at this.
                    && column.getValue().equals(layout.types().get(name))) {
                session.context.warn("the column " + Names.quote(name) + " of " + table.name
                        + " has another type at its source now. Its earlier values are kept in "
                        + Names.quote(name + "__" + old.fieldId()) + ".");
                successors.add(name, column.getValue());
                successors.promote(true);
            } else if (!layout.types().containsKey(name) && !config.columns().containsKey(name)) {
                successors.makeDoubles(name, column.getValue());
            }
        }
        SchemaChange change = plan(table.columns(), record, layout, mayBeMapped);
        if (!change.grown.isEmpty()) {
            verified(change, table.current().spec(), record);
            table.alter(
                    change.grown.keySet().stream()
                            .allMatch(name -> table.columns().indexOf(name) < 0),
                    change::addTo);
        }
        table.state.isLoadFresh = false;
        config.partitionBy().stream()
                .filter(term -> !Partitioning.isUsable(term, table.columns().schema))
                .forEach(term -> session.warnOnce("the table " + table.name + " is not partitioned by " + term
                        + ", because it has no top-level column " + Names.quote(term.column())
                        + " of a type that suits."));
    }

    /** Whether a column has a type that cannot take all values of its source's. */
    boolean isBehind(LakeTable table, Layout layout) {
        return !plan(table.columns(), null, layout, false).retyped.isEmpty();
    }

    /** Field notes take longer to read than the values, and most tables need none. */
    private @Nullable Row readIfItFits(Columns columns, FlowRecord record, boolean isUpdate) {
        if (columns.needsNotes) {
            cursor.wrap(record.fields());
        } else {
            record.writeValue(json.clear());
            cursor.wrap(json.array(), 0, json.length(), Map.of());
        }
        try {
            return columns.read(cursor, columns.blank(isUpdate), UnfitValues.FAIL);
        } catch (RecordFault needsOtherColumns) {
            return null;
        }
    }

    private SchemaChange plan(Columns columns, @Nullable FlowRecord record, Layout layout, boolean mayBeMapped) {
        SchemaChange change = new SchemaChange(columns);
        headers.addTo(change);
        if (record == null) {
            layout.types()
                    .forEach((name, type) -> change.need(
                            name,
                            config.columns().containsKey(name)
                                    ? config.columns().get(name).type()
                                    : type));
        } else {
            change.need(cursor.wrap(record.fields()), field -> typeOf(field, columns, layout, mayBeMapped));
        }
        return change;
    }

    /** The type that the config or the source gives a field, if either does. */
    private @Nullable Type typeOf(JsonCursor field, Columns columns, Layout layout, boolean mayBeMapped) {
        String name = field.key();
        ColumnType configured = config.columns().get(name);
        Type declared = layout.types().get(name);
        if (configured != null) {
            return configured.type();
        }
        if (declared != null && (!mayBeMapped || ColumnTypes.agrees(declared, field))) {
            return declared;
        }
        if (field.isNull()
                || columns.indexOf(name) >= 0
                || config.partitionBy().stream()
                        .noneMatch(term -> term.isByTime() && term.column().equals(name))) {
            return null;
        }
        return Cells.fits(Types.DateType.get(), field)
                ? Types.DateType.get()
                : field.isText() && !Trees.hasOffset(field.text())
                        ? Types.TimestampType.withoutZone()
                        : Types.TimestampType.withZone();
    }

    /** A record that would fail all the same must not change its table. */
    private Schema verified(SchemaChange change, PartitionSpec spec, @Nullable FlowRecord record) {
        Schema schema = change.result(spec);
        if (record != null) {
            Columns trial = new Columns(schema, SPARE_FIELD_ID, null);
            trial.read(cursor.wrap(record.fields()), trial.blank(false), config.unfitValues());
        }
        return schema;
    }
}
