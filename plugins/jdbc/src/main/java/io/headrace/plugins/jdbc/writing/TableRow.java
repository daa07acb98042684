package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.value.FieldType;
import io.headrace.plugins.jdbc.SqlType;
import io.headrace.plugins.jdbc.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a record asks of a table.
 *
 * @param declared the types that its source gave its columns
 * @param keys the columns of its key, for a table that is yet to be made
 */
record TableRow(TableName table, Map<String, Datum> fields, Map<String, SqlType> declared, List<String> keys) {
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
