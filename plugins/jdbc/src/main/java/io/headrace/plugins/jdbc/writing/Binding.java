package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.format.RecordBounds;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.SqlType.SqlKind;
import io.headrace.kit.table.Vendor;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a field into what is bound for a column. A server would round some values in silence, so those are checked here. */
final class Binding {
    private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.(\\d*[1-9])");
    /** A time column would drop a date or a zone. */
    private static final Pattern TIME_ALONE = Pattern.compile("(?i)\\s*-?[\\d:.]+( ?[AP]M| ?Z)?\\s*");

    /** A zone after a time, other than UTC. A column without a zone would drop it. */
    private static final Pattern ZONE =
            Pattern.compile("(?i):\\d\\d(\\.\\d+)?( ?[AP]M)? ?(?!([AP]M|BC|AD|Z|UTC|GMT)\\s*$)[-+a-z]");

    /** A time with an offset as SQL writes it: perhaps with spaces, and without the offset's minutes or colon. */
    private static final Pattern SQL_OFFSET =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[T ](\\d\\d:\\d\\d:[\\d.]+) ?([-+]\\d\\d):?(\\d\\d)?");

    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
    private static final DateTimeFormatter LOCAL = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter(Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private Binding() {}

    /** Whether the column can hold the value exactly, as far as can be told without the server. */
    static boolean fits(Datum datum, SqlType type) {
        String text = datum.text();
        return text == null || (suitsKind(datum, text, type) && Quirks.keep(datum, text, type));
    }

    private static boolean suitsKind(Datum datum, String text, SqlType type) {
        return switch (type.kind()) {
            case INTEGER -> fitsInteger(datum.number(), type);
            case DECIMAL -> NOT_FINITE.contains(text) || fitsDecimal(datum.number(), type);
            case FLOAT -> NOT_FINITE.contains(text) || datum.fitsFloat();
            case DOUBLE -> NOT_FINITE.contains(text) || datum.fitsDouble();
            case BOOLEAN -> datum.type() == FieldType.BOOLEAN || text.matches("(?i)[01tfyn]|true|false|yes|no|on|off");
            case TEXT ->
                type.size() == 0
                        || text.length() <= type.size()
                        || text.codePointCount(0, text.length()) <= type.size();
            case BYTES ->
                datum.type() == FieldType.BYTE_ARRAY
                        || type.vendor() == Vendor.SQLITE
                        || (datum.type() == FieldType.STRING && FieldType.BYTE_ARRAY.holds(text));
            case DATE -> !datum.isNumber() && (!text.contains(":") || text.matches("[^:]*[T ]00:00:00(\\.0*)?Z?"));
            case TIME ->
                !datum.isNumber()
                        && places(text) <= type.size()
                        && (datum.type() == FieldType.TIME
                                || TIME_ALONE.matcher(text).matches());
            case DATETIME ->
                !datum.isNumber()
                        && places(text) <= type.size()
                        && (datum.type() != FieldType.STRING
                                || !ZONE.matcher(inUtc(text)).find());
            case ZONED -> !datum.isNumber() && places(text) <= type.size();
            case ARRAY ->
                !datum.isContainer()
                        || elementsFit(
                                new JsonCursor().wrap(text),
                                SqlType.parse(type.text().replace("[]", ""), type.vendor()));
            case JSON, OTHER -> true;
        };
    }

    private static boolean elementsFit(JsonCursor cell, SqlType type) {
        if (!cell.isList()) {
            return cell.isNull()
                    || fits(new Datum(cell.type(), cell.text(), null), type)
                    || type.kind() == SqlKind.BYTES;
        }
        for (JsonCursor element = cell.open().next(); element != null; element = cell.next()) {
            if (!elementsFit(element, type)) {
                return false;
            }
        }
        return true;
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
            case DATETIME, ZONED -> isMySql || type.kind() == SqlKind.DATETIME ? inUtc(text) : text;
            case DATE -> isMySql ? inUtc(text) : text;
            case ARRAY ->
                datum.isContainer()
                        ? array(new JsonCursor().wrap(text), new TextBuffer().limitTo(RecordBounds.WRITTEN))
                                .toString()
                        : text;
            case BOOLEAN, DOUBLE, TEXT, TIME, JSON, OTHER -> text;
        };
    }

    private static Object forSqlite(Datum datum, String text, SqlType type) {
        if (datum.type() == FieldType.BYTE_ARRAY
                || (type.kind() == SqlKind.BYTES
                        && datum.type() == FieldType.STRING
                        && FieldType.BYTE_ARRAY.holds(text))) {
            return Base64.getDecoder().decode(text);
        }
        BigDecimal number = type.kind() != SqlKind.TEXT && (datum.isNumber() || datum.type() == FieldType.BOOLEAN)
                ? datum.number()
                : null;
        return number == null
                ? text
                : number.scale() == 0 && number.toBigInteger().bitLength() < Long.SIZE
                        ? (Object) number.longValue()
                        : (Object) number.doubleValue();
    }

    /** A column without a zone would drop an offset. Text that is not ISO 8601 is the server's to read. */
    static String inUtc(String text) {
        try {
            Matcher sql = SQL_OFFSET.matcher(text);
            String iso = sql.matches()
                    ? sql.group(1) + "T" + sql.group(2) + sql.group(3) + ":" + requireNonNullElse(sql.group(4), "00")
                    : text;
            return iso.indexOf('T') > 0 && !iso.startsWith("0000") ? LOCAL.format(Trees.instant(iso)) : text;
        } catch (DateTimeException other) {
            return text;
        }
    }

    private static TextBuffer array(JsonCursor cell, TextBuffer out) {
        if (!cell.isList()) {
            return out.append(
                    cell.isNull()
                            ? "NULL"
                            : '"' + cell.text().replace("\\", "\\\\").replace("\"", "\\\"") + '"');
        }
        int empty = out.append('{').length();
        for (JsonCursor element = cell.open().next(); element != null; element = cell.next()) {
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
