package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.UnfitValues;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes the statements for one row of one table. A column that the row lacks is left as it is. */
final class RowWrites {
    private final TargetTable table;
    private final TableRow row;
    private final Rules rules;

    /**
     * How a row is written.
     *
     * @param drifts whether the column types may have been inferred from earlier records
     * @param isChange whether the row is from another database, whose keys and values must be kept exactly
     * @param onPartialInsert is told if an update finds no row to fill in the columns that it lacks
     */
    record Rules(boolean drifts, boolean isChange, UnfitValues unfitValues, Runnable onPartialInsert) {}

    RowWrites(TargetTable table, TableRow row, Rules rules) {
        if (!table.exists()) {
            throw new RecordFault(
                    "JDBC_16",
                    "The table " + row.table()
                            + " does not exist. Create it, set the target's table, or set drift: true.");
        }
        this.table = table;
        this.row = row;
        this.rules = rules;
    }

    RowWrite truncate() {
        return RowWrite.of(SqlStatement.of("DELETE FROM " + table.sql));
    }

    RowWrite insert() {
        return RowWrite.of(insert(bind()));
    }

    /** With {@code isLikelyNew}, an insert is tried first if the table would refuse a second row. */
    RowWrite upsert(List<String> keys, boolean isLikelyNew) {
        Map<Column, @Nullable Object> values = bind();
        Map<Column, @Nullable Object> key = key(keys, row.fields());
        boolean isGuarded = isLikelyNew && table.primaryKey.equals(keys);
        return new RowWrite(isGuarded ? insert(values) : null, false, runner -> upsert(values, key, runner));
    }

    /** {@code moved} has the old values of the key columns that changed. */
    RowWrite update(List<String> keys, Map<String, Datum> moved) {
        Map<Column, @Nullable Object> values = bind();
        Map<String, Datum> old = new LinkedHashMap<>(row.fields());
        old.putAll(moved);
        Map<Column, @Nullable Object> from = key(keys, old);
        Map<Column, @Nullable Object> to = key(keys, row.fields());
        SqlStatement update = update(values, moved.isEmpty() ? to.keySet() : Set.of(), matching(from));
        return new RowWrite(moved.isEmpty() || table.primaryKey.equals(keys) ? update : null, true, runner -> {
            if (moved.isEmpty() || runner.run(where("SELECT 1", matching(from))) == 0) {
                upsert(values, to, runner);
            } else {
                runner.run(where("DELETE", matching(to))
                        .then(" AND NOT (", matching(from))
                        .then(")", SqlStatement.of("")));
                runner.run(update);
            }
        });
    }

    RowWrite delete(List<String> keys) {
        return RowWrite.of(where("DELETE", matching(key(keys, row.fields()))));
    }

    /** In a table without a key, any one row that is like the old one stands for it. */
    RowWrite updateLike(Map<String, Datum> before) {
        Map<Column, @Nullable Object> values = bind();
        SqlStatement update = update(values, Set.of(), oneLike(before));
        return new RowWrite(update, true, runner -> {
            if (runner.run(update) == 0) {
                runner.run(insert(values));
            }
        });
    }

    RowWrite deleteLike(Map<String, Datum> before) {
        return RowWrite.of(where("DELETE", oneLike(before)));
    }

    private void upsert(Map<Column, @Nullable Object> values, Map<Column, @Nullable Object> key, RowWrite.Runner runner)
            throws SQLException {
        if (runner.run(update(values, key.keySet(), matching(key))) == 0) {
            insertMissing(values, runner);
        }
    }

    private void insertMissing(Map<Column, @Nullable Object> values, RowWrite.Runner runner) throws SQLException {
        runner.run(insert(values));
        if (row.declared().keySet().stream()
                .anyMatch(column -> !row.fields().containsKey(column) && table.named(column) != null)) {
            rules.onPartialInsert.run();
        }
    }

    /** The condition for the row with this key or, if there is no key, for one row that is like the old one. */
    SqlStatement finding(List<String> keys, Map<String, Datum> old) {
        return keys.isEmpty() ? oneLike(old) : matching(key(keys, old));
    }

    /** The values of the row's columns. */
    Map<Column, @Nullable Object> values() {
        return bind();
    }

    SqlStatement insert(Map<Column, @Nullable Object> values) {
        return new SqlStatement(
                "INSERT INTO " + table.sql + " (" + list(values.keySet(), "", ", ")
                        + (table.vendor == Vendor.POSTGRESQL ? ") OVERRIDING SYSTEM VALUE" : ")") + " VALUES (?"
                        + ", ?".repeat(values.size() - 1) + ")",
                new ArrayList<>(values.values()));
    }

    private SqlStatement update(Map<Column, @Nullable Object> values, Set<Column> unchanged, SqlStatement condition) {
        Map<Column, @Nullable Object> changed = new LinkedHashMap<>(values);
        if (!unchanged.containsAll(values.keySet())) {
            changed.keySet().removeAll(unchanged);
        }
        return new SqlStatement(
                        "UPDATE " + table.sql + " SET " + list(changed.keySet(), " = ?", ", "),
                        new ArrayList<>(changed.values()))
                .then(" WHERE ", condition);
    }

    private SqlStatement where(String verb, SqlStatement condition) {
        return new SqlStatement(verb + " FROM " + table.sql + " WHERE " + condition.text(), condition.values());
    }

    /** A copy's collation may take two of the source's keys for one. The insert then fails, where an update would merge them. */
    private SqlStatement matching(Map<Column, @Nullable Object> key) {
        StringJoiner terms = new StringJoiner(" AND ");
        List<@Nullable Object> values = new ArrayList<>();
        key.forEach((column, value) -> {
            String name = table.vendor.quote(column.name());
            String type = column.type().text();
            terms.add(name + " = ?");
            values.add(value);
            boolean mayIgnoreCase = switch (table.vendor) {
                case POSTGRESQL -> type.endsWith("citext");
                case MYSQL -> type.startsWith("varchar");
                case SQLITE, OTHER -> column.type().kind() == SqlType.SqlKind.TEXT;
            };
            if (rules.isChange && mayIgnoreCase) {
                terms.add(equality(column));
                values.add(value);
            }
        });
        return new SqlStatement(terms.toString(), values);
    }

    private SqlStatement oneLike(Map<String, Datum> before) {
        StringJoiner terms = new StringJoiner(" AND ");
        List<@Nullable Object> values = new ArrayList<>();
        before.forEach((field, datum) -> {
            Column column = table.column(field, before);
            if (column != null && !column.isGenerated()) {
                Object value = value(field, datum, column);
                terms.add(value == null ? table.vendor.quote(column.name()) + " IS NULL" : equality(column));
                Optional.ofNullable(value).ifPresent(values::add);
                if (value != null && row.keys().contains(field)) { // This term can use an index.
                    terms.add(table.vendor.quote(column.name()) + " = ?");
                    values.add(value);
                }
            }
        });
        if (terms.length() == 0) {
            throw new RecordFault(
                    "JDBC_62",
                    "The table " + table.name
                            + " has no key and the record no old row, so its row cannot be found. Give the table a primary key, or set the target's keys.");
        }
        String id = table.vendor == Vendor.POSTGRESQL ? "(tableoid, ctid)" : "(rowid)";
        return new SqlStatement(
                table.vendor == Vendor.MYSQL
                        ? terms + " LIMIT 1"
                        : id + " = (SELECT " + id.substring(1, id.length() - 1) + " FROM " + table.sql + " WHERE "
                                + terms + " LIMIT 1)",
                values);
    }

    /** Some of PostgreSQL's types have no equality, and MySQL's text ignores case. */
    private String equality(Column column) {
        String name = table.vendor.quote(column.name());
        SqlType type = column.type();
        if (table.vendor == Vendor.POSTGRESQL) {
            return name + "::text = ?::" + type.text() + "::text";
        }
        return table.vendor != Vendor.MYSQL
                ? name + " = ? COLLATE BINARY"
                : type.kind() == SqlType.SqlKind.TEXT
                        ? "CAST(CONVERT(" + name + " USING utf8mb4) AS BINARY) = CAST(? AS BINARY)"
                        : type.kind() == SqlType.SqlKind.JSON ? name + " = CAST(? AS JSON)" : name + " = ?";
    }

    private String list(Set<Column> columns, String after, String between) {
        StringJoiner list = new StringJoiner(between);
        columns.forEach(column -> list.add(table.vendor.quote(column.name()) + after));
        return list.toString();
    }

    private Map<Column, @Nullable Object> key(List<String> keys, Map<String, Datum> fields) {
        Map<Column, @Nullable Object> key = new LinkedHashMap<>();
        for (String name : keys) {
            Column column = table.column(name, Map.of());
            Datum datum = fields.get(fieldFor(name, fields));
            if (column == null) {
                throw new RecordFault(
                        "JDBC_19",
                        "The table " + table.name + " has no key column " + Names.quote(name)
                                + ". Check the target's keys.");
            }
            if (datum == null || datum.text() == null) {
                throw lacksKey(name, table.name);
            }
            key.put(column, value(name, datum, column));
        }
        return key;
    }

    /** The field that stands for a column, whatever its case. */
    static String fieldFor(String column, Map<String, Datum> fields) {
        return fields.containsKey(column)
                ? column
                : fields.keySet().stream()
                        .filter(column::equalsIgnoreCase)
                        .findFirst()
                        .orElse(column);
    }

    /** A field that has no column is a fault unless it is null, since it would be dropped. */
    private Map<Column, @Nullable Object> bind() {
        Map<String, Datum> fields = row.fields();
        Map<Column, @Nullable Object> values = new LinkedHashMap<>();
        fields.forEach((field, datum) -> {
            Column column = table.column(field, fields);
            if (column == null && datum.text() != null && !field.equals(JsonCursor.XML_ORDER)) {
                throw new RecordFault(
                        "JDBC_90",
                        "The table " + table.name + " has no column " + Names.quote(field)
                                + ". Add it or give a column that name, set drift: true, or drop the field with a remove stage.");
            }
            if (column != null && !column.isGenerated()) {
                values.put(column, value(field, datum, column));
            }
        });
        if (values.isEmpty()) {
            throw lacksFields(table.name);
        }
        return values;
    }

    private @Nullable Object value(String field, Datum datum, Column column) {
        String text = datum.text();
        boolean nulls = rules.unfitValues == UnfitValues.NULLIFY && !column.isKey();
        boolean isRefused = text != null && (rules.isChange || nulls) && Quirks.refuse(text, column.type());
        if (!isRefused && fits(field, datum, column, row, rules.drifts)) {
            return Binding.of(datum, column.type());
        }
        if (nulls) {
            return null;
        }
        throw unfit(field, datum, column, table, row);
    }

    static void requireFit(String field, Datum datum, Column column, TargetTable table, TableRow row, boolean drifts) {
        if (!fits(field, datum, column, row, drifts)) {
            throw unfit(field, datum, column, table, row);
        }
    }

    private static boolean fits(String field, Datum datum, Column column, TableRow row, boolean drifts) {
        return Binding.fits(datum, column.type())
                && (!drifts
                        || Spelling.isKept(datum, column.type(), row.declared().get(field)));
    }

    private static RecordFault unfit(String field, Datum datum, Column column, TargetTable table, TableRow row) {
        String which = row.describe(row.keys());
        return new RecordFault(
                "JDBC_303",
                "%s is %s%s, which the column of %s cannot hold exactly as %s. Alter the column, change the field with a convert stage, or set unfitValues: nullify."
                        .formatted(
                                Names.quote(field),
                                Names.quote(String.valueOf(datum.text())),
                                which.isEmpty() ? "" : " in " + which,
                                table.name,
                                column.type()));
    }

    static RecordFault lacksKey(String column, TableName table) {
        return new RecordFault(
                "JDBC_19",
                "The record lacks " + Names.quote(column) + ", which is in the key of " + table
                        + ". Have its source send the key, as REPLICA IDENTITY does in PostgreSQL.");
    }

    static RecordFault lacksFields(TableName table) {
        return new RecordFault("JDBC_90", "The record has no field for any column of " + table + ". Filter it out.");
    }
}
