package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.ChangeMode;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides what each record does to its table. For one thread. */
final class Planner {
    /**
     * What is known of a change beyond its record.
     *
     * @param former the row as the stages gave it before the change, or null to go by the record's old row
     * @param keepsHistory whether the table is a history table, as opposed to the table of a load in progress
     * @param loadTime for a row of a load into an empty history table, when the load began. Otherwise null.
     */
    record Known(
            @Nullable TableRow former,
            boolean keepsHistory,
            @Nullable String loadTime,
            Runnable onPartialInsert) {}

    private static final String UPSERT = "4";
    private static final Map<String, String> OPERATIONS =
            Map.of("1", "insert", "2", "delete", "3", "update", UPSERT, "upsert", "100", "truncate");
    private static final AttributeName COMMIT_TIME = new AttributeName(ChangeHeader.Q_H_COMMIT_TIMESTAMP.name());

    final TableRowReader rows;

    private final JdbcType.Config config;
    private final TargetTables tables;
    private final ChangeColumns changeColumns;
    private final String defaultCode;

    Planner(JdbcType.Config config, TargetTables tables) {
        this.config = config;
        this.tables = tables;

        this.rows = new TableRowReader(config.naming(), config.database().vendor(), config.mode().suffix);
        this.changeColumns = new ChangeColumns(config.headerPrefix());
        this.defaultCode = defaultCode(config);
    }

    static String defaultCode(JdbcType.Config config) {
        return config.defaultOperation() == JdbcType.DefaultOperation.UPSERT
                ? UPSERT
                : Operation.valueOf(config.defaultOperation().name()).code();
    }

    /** Returns the operation's name. */
    static String requireKnown(String code) {
        String name = OPERATIONS.get(code);
        if (name == null) {
            throw new RecordFault(
                    "JDBC_70",
                    "sdc.operation.type is " + Names.quote(code)
                            + ". Set it to 1 (insert), 2 (delete), 3 (update), 4 (upsert) or 100 (truncate), or filter the record out.");
        }
        return name;
    }

    /** Plans a record by itself. Null if there is nothing to do. */
    @Nullable
    RowWrite plan(FlowRecord record) throws SQLException {
        return plan(record, rows.read(record), new Known(null, config.mode() == ChangeMode.HISTORY, null, () -> {}));
    }

    @Nullable
    RowWrite plan(FlowRecord record, TableRow row, Known known) throws SQLException {
        try {
            return planOnce(record, row, known);
        } catch (RecordFault mayBeStale) {
            tables.look(row.table());
            return planOnce(record, row, known);
        }
    }

    /** The record's operation code, which stages may have set. */
    String code(FlowRecord record) {
        String given = rows.attribute(record, Operation.ATTRIBUTE).strip();
        return given.isEmpty() ? defaultCode : given;
    }

    /** Plans the removal of a former row, or with {@code all} of every row. {@code time} ends a version in a history table. */
    RowWrite remove(TableRow former, boolean all, boolean keepsHistory, String time) throws SQLException {
        TargetTable table = tables.get(former.table());
        RowWrites.Rules rules = rules(true, () -> {});
        List<String> keys = keys(table, former, keepsHistory);
        if (keepsHistory) {
            HistoryWrites history = new HistoryWrites(
                    table,
                    HistoryWrites.versioned(former, config.headerPrefix(), time, ""),
                    rules,
                    config.headerPrefix());
            return all ? history.closeAll() : history.close(keys, former.fields());
        }
        RowWrites steps = new RowWrites(table, former, rules);
        return all ? steps.truncate() : keys.isEmpty() ? steps.deleteLike(former.fields()) : steps.delete(keys);
    }

    /**
     * The columns that find a row, or none if it is found by all of them. The source's key counts where the table's is only a
     * part of it, which would make one row of two.
     */
    List<String> keys(TargetTable table, TableRow row, boolean keepsHistory) {
        if (!config.keys().isEmpty()) {
            return config.keys();
        }
        if (row.mayRepeatKey()) {
            return List.of();
        }
        boolean isSourcesWider = row.keys().size() > table.primaryKey.size()
                && row.keys().containsAll(table.primaryKey)
                && row.keys().stream().allMatch(key -> table.named(key) != null);
        return keepsHistory || table.primaryKey.isEmpty() || isSourcesWider ? row.keys() : table.primaryKey;
    }

    String timeOf(FlowRecord record) {
        return rows.attribute(record, COMMIT_TIME);
    }

    /** The row as drift must see it to make or alter its table. */
    TableRow shaped(TableRow row, boolean keepsHistory, String time, String changeSeq) {
        TableRow keyed =
                config.keys().isEmpty() ? row : new TableRow(row.table(), row.fields(), row.declared(), config.keys());
        return keepsHistory ? HistoryWrites.versioned(keyed, config.headerPrefix(), time, changeSeq) : keyed;
    }

    RowWrites.Rules rules(boolean isChange, Runnable onPartialInsert) {
        return new RowWrites.Rules(config.drifts(), isChange, config.unfitValues(), onPartialInsert);
    }

    private @Nullable RowWrite planOnce(FlowRecord record, TableRow row, Known known) throws SQLException {
        RowWrites.Rules rules = rules(record.attributes().isChange(), known.onPartialInsert);
        if (config.mode() == ChangeMode.APPEND) {
            TargetTable table = tables.get(row.table());
            TableRow change =
                    changeColumns.add(record, row, name -> config.drifts() || table.column(name, Map.of()) != null);
            return new RowWrites(tables.fit(change), change, rules).insert();
        }
        String code = code(record);
        requireKnown(code);
        String time = known.keepsHistory ? requireNonNullElse(known.loadTime, timeOf(record)) : "";
        boolean truncates = code.equals(Operation.TRUNCATE.code());
        boolean removes = truncates || code.equals(Operation.DELETE.code());
        TableRow shaped = removes
                ? row
                : shaped(row, known.keepsHistory, time, known.keepsHistory ? HistoryWrites.changeSeq(record) : "");
        TargetTable table = removes ? tables.get(row.table()) : tables.fit(shaped);
        if (!table.exists() && config.drifts() && removes) {
            return null;
        }
        List<String> keys = keys(table, row, known.keepsHistory);
        if (!truncates) {
            keys.forEach(key -> requireUnmasked(record, RowWrites.fieldFor(key, row.fields())));
        }
        if (removes) {
            Map<String, Datum> before = keys.isEmpty() && known.former == null ? rows.before(record, row) : Map.of();
            return remove(before.isEmpty() ? row : row.with(before), truncates, known.keepsHistory, time);
        }
        boolean updates = code.equals(Operation.UPDATE.code());
        Map<String, Datum> old = !updates
                ? Map.of()
                : known.former != null
                        ? oldOf(known.former, row, keys)
                        : keys.isEmpty() ? rows.before(record, row) : moved(record, row, keys);
        if (known.keepsHistory) {
            HistoryWrites history = new HistoryWrites(table, shaped, rules, config.headerPrefix());
            Map<String, Datum> was = new LinkedHashMap<>(keys.isEmpty() ? Map.of() : row.fields());
            was.putAll(old);
            return known.loadTime != null || (keys.isEmpty() && !updates) ? history.open() : history.replace(keys, was);
        }
        RowWrites steps = new RowWrites(table, row, rules);
        if (updates) {
            return keys.isEmpty() ? steps.updateLike(old) : steps.update(keys, old);
        }
        if (code.equals(UPSERT)) {
            return keys.isEmpty() ? steps.updateLike(Map.of()) : steps.upsert(keys, false);
        }
        // A captured insert may meet its own row again, after a rewind or a second load.
        boolean hasKey = !keys.isEmpty()
                && keys.stream().allMatch(key -> row.fields().containsKey(RowWrites.fieldFor(key, row.fields())));
        return hasKey && record.attributes().isChange() ? steps.upsert(keys, true) : steps.insert();
    }

    /** The former row's key columns that have changed or, without a key, all of its columns. */
    private static Map<String, Datum> oldOf(TableRow former, TableRow row, List<String> keys) {
        Map<String, Datum> old = new HashMap<>(former.fields());
        if (!keys.isEmpty()) {
            old.keySet()
                    .retainAll(keys.stream()
                            .map(key -> RowWrites.fieldFor(key, former.fields()))
                            .toList());
            old.entrySet()
                    .removeIf(field -> Objects.equals(
                            field.getValue().text(),
                            row.fields()
                                    .getOrDefault(field.getKey(), Datum.ofText(null))
                                    .text()));
        }
        return old;
    }

    static void requireUnmasked(FlowRecord record, String key) {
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
