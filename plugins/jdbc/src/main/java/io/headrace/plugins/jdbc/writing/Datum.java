package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Exact;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.SqlType.SqlKind;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A field's value as text, which is null for a null. {@code hint} is a decimal's declared type. */
record Datum(
        FieldType type, @Nullable String text, @Nullable SqlType hint) {
    /** Beyond any database's. Working with a longer number would take very long. */
    private static final int MAX_DIGITS = 150_000;

    /** No database has more columns, and each field takes about 200 bytes here. */
    private static final int MAX_FIELDS = 32_767;

    /** A number this short, without a large exponent, needs no closer look. */
    private static final int SAFE_DOUBLE_CHARS = 15;

    private static final int SAFE_FLOAT_CHARS = 6;

    static Datum ofText(@Nullable String text) {
        return new Datum(FieldType.STRING, text, null);
    }

    /** A map's fields. */
    static Map<String, Datum> row(JsonCursor map) {
        if (!map.isMap()) {
            throw new RecordFault("JDBC_300", JsonCursor.notAMap().getMessage());
        }
        Map<String, Datum> row = new LinkedHashMap<>();
        for (JsonCursor field = map.open().next(); field != null; field = map.next()) {
            if (row.size() == MAX_FIELDS) {
                throw new RecordFault(
                        "TOO_MANY_COLUMNS",
                        "The record has over " + MAX_FIELDS
                                + " fields, which no table can. Put the fields in a map of their own, or use a keep stage.");
            }
            FieldType type = field.type();
            row.put(
                    field.key(),
                    new Datum(
                            type,
                            field.isNull() ? null : field.isText() ? field.text() : field.source(),
                            type == FieldType.DECIMAL ? hint(field.notes()) : null));
        }
        return row;
    }

    Datum with(@Nullable String other) {
        return new Datum(type, other, hint);
    }

    boolean isNumber() {
        return type.compareTo(FieldType.BYTE) >= 0 && type.compareTo(FieldType.DECIMAL) <= 0;
    }

    boolean isContainer() {
        return type.compareTo(FieldType.MAP) >= 0;
    }

    /** The narrowest column type that holds the value, or null for a null of no known type. */
    @Nullable
    SqlType leastType() {
        return switch (type) {
            case BOOLEAN -> SqlType.of(SqlKind.BOOLEAN, 0, 0);
            case BYTE, SHORT -> SqlType.of(SqlKind.INTEGER, Short.SIZE - 1, 0);
            case INTEGER -> SqlType.of(SqlKind.INTEGER, Integer.SIZE - 1, 0);
            case LONG -> SqlType.of(SqlKind.INTEGER, Long.SIZE - 1, 0);
            case FLOAT -> SqlType.of(SqlKind.FLOAT, 0, 0);
            case DOUBLE -> SqlType.of(!fitsDouble() && number() != null ? SqlKind.DECIMAL : SqlKind.DOUBLE, 0, 0);
            case DECIMAL -> hint != null && Binding.fits(this, hint) ? hint : SqlType.of(SqlKind.DECIMAL, 0, 0);
            case CHAR, STRING -> text == null ? null : SqlType.of(SqlKind.TEXT, 0, 0);
            case BYTE_ARRAY -> SqlType.of(SqlKind.BYTES, 0, 0);
            case DATE -> SqlType.of(SqlKind.DATE, 0, 0);
            case TIME -> SqlType.of(SqlKind.TIME, SqlType.MICROS, 0);
            case DATETIME -> SqlType.of(SqlKind.DATETIME, SqlType.MICROS, 0);
            case ZONED_DATETIME -> SqlType.of(SqlKind.ZONED, SqlType.MICROS, 0);
            case MAP, LIST, LIST_MAP -> SqlType.of(SqlKind.JSON, 0, 0);
        };
    }

    /** The value as a number, parsed if it is a string, or null if it is not one. A boolean is 1 or 0. */
    @Nullable
    BigDecimal number() {
        try {
            BigDecimal number = text == null || text.length() > MAX_DIGITS
                    ? null
                    : type == FieldType.BOOLEAN
                            ? (text.equals("true") ? BigDecimal.ONE : BigDecimal.ZERO)
                            : new BigDecimal(text);
            return number == null || Math.abs((long) number.scale()) > MAX_DIGITS ? null : number;
        } catch (NumberFormatException notANumber) {
            return null;
        }
    }

    /** Whether the value is a number, or a string of one, that a double holds to its last digit. */
    boolean fitsDouble() {
        return fits(SAFE_DOUBLE_CHARS, Exact::fitsDouble);
    }

    boolean fitsFloat() {
        return fits(SAFE_FLOAT_CHARS, Exact::fitsFloat);
    }

    private boolean fits(int safeChars, Predicate<JsonCursor> isExact) {
        BigDecimal number = number();
        if (number == null
                || (requireNonNull(text).length() <= safeChars && number.scale() >= 0 && number.scale() <= safeChars)) {
            return number != null;
        }
        return isExact.test(new JsonCursor().wrap(isNumber() ? text : number.toString()));
    }

    private static @Nullable SqlType hint(Map<String, String> notes) {
        String precision = notes.getOrDefault("precision", "");
        String scale = notes.getOrDefault("scale", "");
        return precision.matches("[1-9]\\d{0,2}")
                        && scale.matches("\\d{1,3}")
                        && Integer.parseInt(scale) <= Integer.parseInt(precision)
                ? SqlType.of(SqlKind.DECIMAL, Integer.parseInt(precision), Integer.parseInt(scale))
                : null;
    }

    /** A value from a notice, which has it as text, with the type that a record of its column would have. */
    static Datum ofColumn(SqlType type, @Nullable String text) {
        boolean isPlain = text != null
                && type.fieldType().compareTo(FieldType.DATE) >= 0
                && !type.fieldType().holds(text);
        return new Datum(isPlain ? FieldType.STRING : type.fieldType(), text, null);
    }
}
