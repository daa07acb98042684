package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Value;
import io.headrace.plugins.jdbc.Column;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the statements that keep a type 2 history: one row for each version, of which the current one has no end. A new
 * version starts as a copy of the one before, so it has the columns that its change did not send.
 */
final class HistoryWrites {
    static final String FROM = "valid_from";
    static final String TO = "valid_to";
    static final String SEQ = "change_seq";

    private static final AttributeName CHANGE_SEQ = new AttributeName(ChangeHeader.Q_H_CHANGE_SEQ.name());

    private final TargetTable table;
    private final RowWrites writes;
    private final String from;
    private final String to;
    private final String toName;
    private final @Nullable Object time;

    /** {@code row} is one that {@link #versioned} gave. */
    HistoryWrites(TargetTable table, TableRow row, RowWrites.Rules rules, String prefix) {
        this.table = table;
        this.writes = new RowWrites(table, row, rules);
        this.toName = prefix + TO;
        this.from = table.vendor.quote(prefix + FROM);
        this.to = table.vendor.quote(toName);
        this.time = Binding.of(
                requireNonNull(row.fields().get(prefix + FROM)),
                column(table, prefix + FROM).type());
        column(table, toName);
    }

    /** The row with the history's own columns before its source's. */
    static TableRow versioned(TableRow row, String prefix, String time, String changeSeq) {
        Map<String, Datum> fields = new LinkedHashMap<>();
        fields.put(prefix + FROM, new Datum(FieldType.ZONED_DATETIME, time, null));
        fields.put(prefix + TO, new Datum(FieldType.ZONED_DATETIME, null, null));
        fields.put(prefix + SEQ, Datum.ofText(changeSeq));
        row.fields().forEach((name, datum) -> {
            if (fields.put(name, datum) != null) {
                throw new RecordFault(
                        "JDBC_301",
                        "The field " + Names.quote(name)
                                + " is named like a header column. Set the target's headerPrefix.");
            }
        });
        List<String> index = row.keys().isEmpty()
                ? List.of()
                : Stream.concat(row.keys().stream(), Stream.of(prefix + TO)).toList();
        return new TableRow(row.table(), fields, row.declared(), index, true);
    }

    static String changeSeq(FlowRecord record) {
        return record.attribute(CHANGE_SEQ, new Value()).string();
    }

    static Column column(TargetTable table, String name) {
        Column column = table.named(name);
        if (column == null) {
            throw new RecordFault(
                    "JDBC_90",
                    "The history table " + table.name + " has no column " + Names.quote(name)
                            + ". Add it, or set drift: true.");
        }
        return column;
    }

    /** Starts a version of a row that has none. */
    RowWrite open() {
        return writes.insert();
    }

    /** Ends the current version of the old row, if there is one, and starts the next. */
    RowWrite replace(List<String> keys, Map<String, Datum> old) {
        Map<Column, @Nullable Object> values = writes.values();
        SqlStatement current = current(keys, old);
        List<String> copied = table.columns.stream()
                .filter(column -> !column.isGenerated()
                        && !column.isKey()
                        && !column.name().equals(toName))
                .map(Column::name)
                .toList();
        String columns = table.vendor.quote(copied);
        SqlStatement archive = SqlStatement.of(
                        "INSERT INTO " + table.sql + " (" + columns + ", " + to + ") SELECT " + columns)
                .then(", ", later())
                .then(" FROM " + table.sql + " WHERE ", current);
        SqlStatement update =
                SqlStatement.of("UPDATE " + table.sql + " SET " + from).then(" = ", later());
        for (Map.Entry<Column, @Nullable Object> value : values.entrySet()) {
            String name = table.vendor.quote(value.getKey().name());
            update = name.equals(from)
                    ? update
                    : update.then(", ", new SqlStatement(name + " = ?", Collections.singletonList(value.getValue())));
        }
        SqlStatement renew = update.then(" WHERE ", current);
        return new RowWrite(
                null, false, runner -> runner.run(runner.run(archive) == 0 ? writes.insert(values) : renew));
    }

    RowWrite close(List<String> keys, Map<String, Datum> old) {
        return RowWrite.of(end().then(" WHERE ", current(keys, old)));
    }

    RowWrite closeAll() {
        return RowWrite.of(end().then(" WHERE " + to + " IS NULL", SqlStatement.of("")));
    }

    private SqlStatement end() {
        return SqlStatement.of("UPDATE " + table.sql + " SET " + to).then(" = ", later());
    }

    /** Commit times need not rise along the log, and a version must not end before it starts. */
    private SqlStatement later() {
        return new SqlStatement("CASE WHEN " + from + " > ? THEN " + from + " ELSE ? END", Arrays.asList(time, time));
    }

    private SqlStatement current(List<String> keys, Map<String, Datum> old) {
        if (!keys.isEmpty()) {
            return writes.finding(keys, old).then(" AND " + to + " IS NULL", SqlStatement.of(""));
        }
        Map<String, Datum> open = new LinkedHashMap<>(old);
        if (!old.isEmpty()) {
            open.put(toName, Datum.ofText(null));
        }
        return writes.finding(keys, open);
    }
}
