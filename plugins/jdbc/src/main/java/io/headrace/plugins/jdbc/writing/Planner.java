package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.kit.record.TableAttributes;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides what each record does to which table. For one thread. */
final class Planner {
    private static final String UPSERT = "4";

    private final JdbcType.Config config;
    private final TargetTables tables;
    private final TableRowReader rows;
    private final ChangeColumns changeColumns;
    private final String defaultCode;

    Planner(JdbcType.Config config, TargetTables tables) {
        this.config = config;
        this.tables = tables;
        this.rows = new TableRowReader(
                config.naming(), config.database().vendor(), config.mode() == JdbcType.ChangeMode.APPEND ? "__ct" : "");
        this.changeColumns = new ChangeColumns(config.headerPrefix());
        this.defaultCode = config.defaultOperation() == JdbcType.DefaultOperation.UPSERT
                ? UPSERT
                : Operation.valueOf(config.defaultOperation().name()).code();
    }

    /** Null if there is nothing to do. */
    @Nullable
    RowWrite plan(FlowRecord record) throws SQLException {
        TableRow row = rows.read(record);
        try {
            return plan(record, row);
        } catch (RecordFault mayBeStale) {
            tables.look(row.table());
            return plan(record, row);
        }
    }

    private @Nullable RowWrite plan(FlowRecord record, TableRow row) throws SQLException {
        if (config.mode() == JdbcType.ChangeMode.APPEND) {
            TargetTable known = tables.get(row.table());
            TableRow change =
                    changeColumns.add(record, row, name -> config.drifts() || known.column(name, Map.of()) != null);
            return new RowWrites(tables.fit(change), change, config.drifts()).insert();
        }
        String given = rows.attribute(record, Operation.ATTRIBUTE).strip();
        String code = given.isEmpty() ? defaultCode : given;
        if (!code.matches("[1-4]|100")) {
            throw new RecordFault(
                    "JDBC_70",
                    "sdc.operation.type is " + Names.quote(code)
                            + ". Set it to 1 (insert), 2 (delete), 3 (update), 4 (upsert) or 100 (truncate), or filter the record out.");
        }
        boolean removes = code.equals(Operation.DELETE.code()) || code.equals(Operation.TRUNCATE.code());
        TargetTable table = removes
                ? tables.get(row.table())
                : tables.fit(
                        config.keys().isEmpty()
                                ? row
                                : new TableRow(row.table(), row.fields(), row.declared(), config.keys()));
        return !table.exists() && config.drifts() && removes ? null : apply(code, record, row, table);
    }

    private RowWrite apply(String code, FlowRecord record, TableRow row, TargetTable table) {
        RowWrites steps = new RowWrites(table, row, config.drifts());
        List<String> keys =
                !config.keys().isEmpty() ? config.keys() : !table.primaryKey.isEmpty() ? table.primaryKey : row.keys();
        if (code.equals(Operation.TRUNCATE.code())) {
            return steps.truncate();
        }
        keys.forEach(key -> requireUnmasked(record, RowWrites.fieldFor(key, row.fields())));
        if (code.equals(Operation.DELETE.code())) {
            Map<String, Datum> before = keys.isEmpty() ? rows.before(record, row) : Map.of();
            return keys.isEmpty() ? steps.deleteLike(before.isEmpty() ? row.fields() : before) : steps.delete(keys);
        }
        if (code.equals(Operation.UPDATE.code())) {
            return keys.isEmpty()
                    ? steps.updateLike(rows.before(record, row))
                    : steps.update(keys, moved(record, row, keys));
        }
        if (code.equals(UPSERT)) {
            return keys.isEmpty() ? steps.updateLike(Map.of()) : steps.upsert(keys, false);
        }
        // A captured insert may meet its own row again, after a rewind or a second load.
        boolean hasKey = !keys.isEmpty()
                && keys.stream().allMatch(key -> row.fields().containsKey(RowWrites.fieldFor(key, row.fields())));
        return hasKey && record.attributes().isChange() ? steps.upsert(keys, true) : steps.insert();
    }

    private static void requireUnmasked(FlowRecord record, String key) {
        Fields fields = record.fields();
        if (!fields.notes().isEmpty()
                && (fields.attribute(FieldPath.ROOT, TableAttributes.MASKED) != null
                        || fields.attribute(FieldPath.ROOT.child(key), TableAttributes.MASKED) != null)) {
            throw new RecordFault(
                            "KEY_MASKED",
                            "The key column " + Names.quote(key)
                                    + " is masked, so changes to different rows could be applied to the same row."
                                    + " Leave the key out of the mask stage, or set mode: append.")
                    .stopping();
        }
    }

    /** The old values of the key columns that the update changed, by its key attributes or else its old row. */
    private Map<String, Datum> moved(FlowRecord record, TableRow row, List<String> keys) {
        Map<String, Datum> moved = new HashMap<>();
        for (String key : keys) {
            String field = RowWrites.fieldFor(key, row.fields());
            Datum now = row.fields().getOrDefault(field, Datum.ofText(null));
            String before = rows.attribute(record, TableAttributes.KEY_BEFORE + field);
            String after = before == null ? null : rows.attribute(record, TableAttributes.KEY_AFTER + field);
            before = before != null
                    ? before
                    : rows.before(record, row).getOrDefault(field, now).text();
            if (before != null && !before.equals(after != null ? after : now.text())) {
                moved.put(field, now.with(before));
            }
        }
        return moved;
    }
}
