package io.headrace.plugins.jdbc.writing;

import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.UnfitValues;
import io.headrace.kit.table.Vendor;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One spelling for each value of a column, whether it is on its way there or has been read back. */
final class Canonical {
    private static final Pattern TIME_ENDING =
            Pattern.compile("(:\\d\\d)(?:\\.0+|(\\.\\d*[1-9])0*)?(?:Z|\\+00(?::00)?)?( BC)?$");

    private Canonical() {}

    /** A record's value. One that the column cannot hold stays as it is, and so differs from whatever the column has. */
    static @Nullable String of(Datum datum, SqlType type, UnfitValues unfitValues) {
        String text = datum.text();
        if (text != null && (!Binding.fits(datum, type) || Quirks.refuse(text, type))) {
            return unfitValues == UnfitValues.NULLIFY ? null : text;
        }
        return spell(Binding.of(datum, type), type);
    }

    static @Nullable String of(ResultSet row, int index, SqlType type) throws SQLException {
        return spell(
                type.vendor() == Vendor.SQLITE
                        ? row.getObject(index)
                        : type.kind() == SqlType.SqlKind.BYTES ? row.getBytes(index) : row.getString(index),
                type);
    }

    private static @Nullable String spell(@Nullable Object value, SqlType type) {
        if (value == null) {
            return null;
        }
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        String text = value.toString();
        try {
            return switch (type.kind()) {
                case BOOLEAN -> Boolean.toString(text.matches("(?i)[1ty].*|on"));
                case INTEGER, DECIMAL -> number(text);
                case FLOAT -> Float.toString((float) Double.parseDouble(text) + 0f);
                case DOUBLE -> Double.toString(Double.parseDouble(text) + 0d);
                case DATE, TIME, DATETIME, ZONED -> time(Binding.inUtc(text)).replaceFirst(" 00:00:00$", "");
                case JSON -> json(JsonSpan.of(text.strip()));
                case TEXT -> type.text().matches("(char|character)\\(.*") ? text.stripTrailing() : text;
                case OTHER ->
                    type.vendor() == Vendor.SQLITE
                            ? number(text)
                            : type.text().startsWith("interval") ? time(text) : text;
                case BYTES, ARRAY -> text;
            };
        } catch (NumberFormatException notANumber) {
            return text;
        }
    }

    private static String number(String text) {
        return new BigDecimal(text).stripTrailingZeros().toPlainString();
    }

    private static String time(String text) {
        return TIME_ENDING.matcher(text.replace('T', ' ')).replaceFirst("$1$2$3");
    }

    /** Servers keep neither the order of an object's members nor the spelling of a number. */
    private static String json(JsonSpan value) {
        if (value.isMap()) {
            Map<String, String> members = new TreeMap<>();
            value.forEachMember((name, member) -> members.put(name, json(member)));
            return members.toString();
        }
        if (value.isList()) {
            List<String> elements = new ArrayList<>();
            value.forEachElement(element -> elements.add(json(element)));
            return elements.toString();
        }
        return value.isText()
                ? value.text().length() + ":" + value.text()
                : value.isNumber() ? number(value.source()) : value.source();
    }
}
