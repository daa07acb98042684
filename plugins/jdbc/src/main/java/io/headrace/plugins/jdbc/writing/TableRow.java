package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a record asks of a table.
 *
 * @param declared the types that its source gave its columns
 * @param keys the columns of its key, for a table that is yet to be made
 * @param mayRepeatKey whether two rows can have the same key, so that a table gets an index and not a primary key
 */
record TableRow(
        TableName table,
        Map<String, Datum> fields,
        Map<String, SqlType> declared,
        List<String> keys,
        boolean mayRepeatKey) {
    TableRow(TableName table, Map<String, Datum> fields, Map<String, SqlType> declared, List<String> keys) {
        this(table, fields, declared, keys, false);
    }

    TableRow in(TableName other) {
        return new TableRow(other, fields, declared, keys, mayRepeatKey);
    }

    TableRow with(Map<String, Datum> otherFields) {
        return new TableRow(table, otherFields, declared, keys, mayRepeatKey);
    }

    /** A row of the source's table in which every column is null. */
    TableRow blank() {
        Map<String, Datum> nulls = new LinkedHashMap<>();
        declared.keySet().forEach(column -> nulls.put(column, Datum.ofText(null)));
        return with(nulls);
    }

    /** Names the row in a message, by these key columns. */
    String describe(List<String> by) {
        return by.isEmpty()
                ? ""
                : by.stream()
                        .map(key -> key + " = "
                                + Names.quote(String.valueOf(
                                        fields.getOrDefault(RowWrites.fieldFor(key, fields), Datum.ofText(null))
                                                .text())))
                        .collect(Collectors.joining(" and ", "the row with ", ""));
    }

    /** The type that a field calls for: the source's, unless a stage has made it something else. */
    @Nullable
    SqlType type(String field) {
        Datum datum = requireNonNull(fields.get(field));
        SqlType type = declared.get(field);
        boolean isStill = type != null
                && Binding.fits(datum, type)
                && (datum.text() == null
                        || type.fieldType() == datum.type()
                        || datum.type() == FieldType.STRING
                        || (datum.isNumber() && type.fieldType().compareTo(FieldType.DECIMAL) <= 0));
        return isStill
                        && (datum.type() != FieldType.STRING
                                || datum.text() == null
                                || isOddValue(requireNonNull(type), requireNonNull(datum.text())))
                ? type
                : datum.leastType();
    }

    /** Infinity, a zero date and the like come as plain strings. */
    private static boolean isOddValue(SqlType type, String text) {
        return type.fieldType() == FieldType.STRING
                || (type.kind() != SqlType.SqlKind.BYTES && text.matches("(?i)-?infinity|NaN|-?\\d+[-:]\\d\\d[-:].*"));
    }
}
