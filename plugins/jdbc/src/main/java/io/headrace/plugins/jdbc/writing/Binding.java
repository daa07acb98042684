package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.format.HeapShare;
import io.headrace.engine.schema.Cell;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.plugins.jdbc.SqlType;
import io.headrace.plugins.jdbc.Vendor;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a field into what is bound for a column. A server would round some values in silence, so those are checked here. */
final class Binding {
    private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.(\\d*[1-9])");
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
    private static final DateTimeFormatter LOCAL = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter(Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private Binding() {}

    /** Whether the column can hold it exactly, as far as can be told without the server. */
    static boolean fits(Datum datum, SqlType type) {
        String text = datum.text();
        return text == null
                || switch (type.kind()) {
                    case INTEGER -> fitsInteger(datum.number(), type);
                    case DECIMAL -> NOT_FINITE.contains(text) || fitsDecimal(datum.number(), type);
                    case FLOAT, DOUBLE -> NOT_FINITE.contains(text) || datum.number() != null;
                    case BOOLEAN ->
                        datum.type() == FieldType.BOOLEAN || text.matches("(?i)[01tfyn]|true|false|yes|no|on|off");
                    case TEXT ->
                        type.size() == 0
                                || text.length() <= type.size()
                                || text.codePointCount(0, text.length()) <= type.size();
                    case BYTES ->
                        datum.type() == FieldType.BYTE_ARRAY
                                || type.vendor() == Vendor.SQLITE
                                || (datum.type() == FieldType.STRING && FieldType.BYTE_ARRAY.holds(text));
                    case DATE ->
                        !datum.isNumber() && (!text.contains(":") || text.matches("[^:]*[T ]00:00:00(\\.0*)?Z?"));
                    case TIME, DATETIME, ZONED -> !datum.isNumber() && places(text) <= type.size();
                    case JSON, ARRAY, OTHER -> true;
                };
    }

    /** A time's decimal places. */
    static int places(String time) {
        Matcher fraction = FRACTION.matcher(time);
        return fraction.find() ? fraction.group(1).length() : 0;
    }

    /** The datum must fit. */
    static @Nullable Object of(Datum datum, SqlType type) {
        String text = datum.text();
        if (text == null) {
            return null;
        }
        if (type.vendor() == Vendor.SQLITE) {
            return forSqlite(datum, text, type);
        }
        boolean isMySql = type.vendor() == Vendor.MYSQL;
        return switch (type.kind()) {
            case INTEGER ->
                isMySql
                        ? requireNonNull(datum.number()).setScale(0)
                        : requireNonNull(datum.number()).toBigInteger().toString();
            case DECIMAL ->
                isMySql
                        ? requireNonNullElse(datum.number(), text)
                        : datum.type() == FieldType.BOOLEAN ? String.valueOf(datum.number()) : text;
            case FLOAT -> isMySql && datum.isNumber() ? Double.toString(Float.parseFloat(text)) : text;
            case BYTES -> Base64.getDecoder().decode(text);
            case DATETIME, ZONED -> isMySql || type.kind() == SqlType.Kind.DATETIME ? inUtc(text) : text;
            case DATE -> isMySql ? inUtc(text) : text;
            case ARRAY ->
                datum.isContainer()
                        ? array(cell(text), new TextBuffer().limitTo(HeapShare.WRITTEN))
                                .toString()
                        : text;
            case BOOLEAN, DOUBLE, TEXT, TIME, JSON, OTHER -> text;
        };
    }

    private static Object forSqlite(Datum datum, String text, SqlType type) {
        if (datum.type() == FieldType.BYTE_ARRAY
                || (type.kind() == SqlType.Kind.BYTES
                        && datum.type() == FieldType.STRING
                        && FieldType.BYTE_ARRAY.holds(text))) {
            return Base64.getDecoder().decode(text);
        }
        BigDecimal number = type.kind() != SqlType.Kind.TEXT && (datum.isNumber() || datum.type() == FieldType.BOOLEAN)
                ? datum.number()
                : null;
        return number == null
                ? text
                : number.scale() == 0 && number.toBigInteger().bitLength() < Long.SIZE
                        ? (Object) number.longValue()
                        : (Object) number.doubleValue();
    }

    /** A column without a zone would drop an offset. Text that is not ISO 8601 is the server's to read. */
    private static String inUtc(String text) {
        try {
            return text.indexOf('T') > 0 && !text.startsWith("0000") ? LOCAL.format(Trees.instant(text)) : text;
        } catch (DateTimeException other) {
            return text;
        }
    }

    private static Cell cell(String json) {
        byte[] bytes = json.getBytes(UTF_8);
        return new Cell().wrap(bytes, 0, bytes.length, Map.of());
    }

    private static TextBuffer array(Cell cell, TextBuffer out) {
        if (!cell.isList()) {
            return out.append(
                    cell.isNull()
                            ? "NULL"
                            : '"'
                                    + cell.value()
                                            .stringAsWritten()
                                            .replace("\\", "\\\\")
                                            .replace("\"", "\\\"")
                                    + '"');
        }
        int empty = out.append('{').length();
        for (Cell element = cell.open().next(); element != null; element = cell.next()) {
            array(element, Trees.separate(out, empty));
        }
        return out.append('}');
    }

    private static boolean fitsInteger(@Nullable BigDecimal number, SqlType type) {
        return number != null
                && (number.scale() <= 0 || number.stripTrailingZeros().scale() <= 0)
                && number.toBigInteger().bitLength() <= type.size()
                && (number.signum() >= 0 || type.scale() != SqlType.UNSIGNED);
    }

    private static boolean fitsDecimal(@Nullable BigDecimal number, SqlType type) {
        return number != null
                && (type.size() == 0
                        || number.signum() == 0
                        || (number.stripTrailingZeros().scale() <= type.scale()
                                && number.precision() - number.scale() <= type.size() - type.scale()));
    }
}
