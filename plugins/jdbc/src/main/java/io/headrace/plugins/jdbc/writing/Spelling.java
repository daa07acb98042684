package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.value.FieldType;
import io.headrace.kit.table.SqlType;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whether a value would read back as it was sent, from a column of another kind. It matters under drift, where a column's
 * type is only what earlier records suggested: the string {@code 007} must not become the number 7.
 */
final class Spelling {
    private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d*");
    private static final Pattern DECIMAL = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?|NaN|-?Infinity");

    /** A floating-point column keeps no zeros at the end. */
    private static final Pattern FLOATING = Pattern.compile("-?(0|[1-9]\\d*)(\\.0|\\.\\d*[1-9])?|NaN|-?Infinity");

    /** A server would also take {@code today}, and guess the order of {@code 01/02/03}. */
    private static final Pattern TIME = Pattern.compile("(?i)-?infinity|[-+]?(\\d{4,}-\\d\\d-|\\d+:)\\d\\d.*");

    private Spelling() {}

    /** The datum must fit the column. {@code declared} is the type that its source gave it, if any. */
    static boolean isKept(Datum datum, SqlType type, @Nullable SqlType declared) {
        String text = datum.text();
        boolean isString = datum.type() == FieldType.STRING || datum.type() == FieldType.CHAR;
        if (text == null || (declared != null && (!isString || declared.kind() != SqlType.SqlKind.TEXT))) {
            return true;
        }
        if (!isString) {
            return switch (type.kind()) {
                case BOOLEAN -> datum.type() == FieldType.BOOLEAN;
                // MySQL's own boolean is a tinyint or a bit.
                case INTEGER -> datum.type() != FieldType.BOOLEAN || type.size() <= Byte.SIZE;
                case DECIMAL, FLOAT, DOUBLE -> datum.type() != FieldType.BOOLEAN;
                default -> true;
            };
        }
        return switch (type.kind()) {
            case BOOLEAN -> text.equals("true") || text.equals("false");
            case INTEGER -> WHOLE.matcher(text).matches();
            case DECIMAL -> DECIMAL.matcher(text).matches();
            case FLOAT, DOUBLE -> FLOATING.matcher(text).matches();
            case DATE, TIME, DATETIME, ZONED -> TIME.matcher(text).matches();
            case JSON ->
                text.stripLeading().startsWith("{") || text.stripLeading().startsWith("[");
            case OTHER ->
                !Quirks.isNumericInSqlite(type)
                        || datum.with(text.strip()).number() == null
                        || FLOATING.matcher(text).matches();
            case TEXT, BYTES, ARRAY -> true;
        };
    }
}
