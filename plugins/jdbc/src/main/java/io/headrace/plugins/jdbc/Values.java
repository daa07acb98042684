package io.headrace.plugins.jdbc;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.kit.table.SqlType;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a column's value as a field. */
public final class Values {
    private static final Pattern TRAILING_ZEROS = Pattern.compile("(:\\d\\d)(?:\\.0+|(\\.\\d*[1-9])0+)$");
    private static final Pattern HOURS_OFFSET = Pattern.compile(":\\d\\d(\\.\\d+)?[-+]\\d\\d$");

    private Values() {}

    /** Takes null, a boolean, a number, bytes, or text, which for a time is in SQL's form or ISO 8601. */
    public static void put(@Nullable Object value, SqlType type, Item item) {
        if (value == null) {
            putNull(type, item);
        } else if (value instanceof Boolean truth) {
            item.value.append(truth.toString());
        } else if (value instanceof Float number) {
            item.putFloat(number);
        } else if (value instanceof Double number) {
            item.putDouble(number);
        } else if (value instanceof Number number && type.fieldType() == FieldType.DECIMAL) {
            item.value.append(number instanceof BigDecimal decimal ? decimal.toPlainString() : number.toString());
            noteDecimal(type, item);
        } else if (value instanceof BigDecimal decimal && type.kind() != SqlType.SqlKind.INTEGER) {
            item.value.append(decimal.toPlainString());
            item.type(FieldType.DECIMAL);
        } else if (value instanceof Number number) {
            item.putWhole(number.longValue(), type.fieldType() == FieldType.LONG ? FieldType.LONG : FieldType.INTEGER);
        } else if (value instanceof byte[] bytes) {
            item.putBytes(bytes);
        } else {
            putText(value.toString(), type.fieldType(), item);
        }
    }

    public static void putNull(SqlType type, Item item) {
        if (type.kind() == SqlType.SqlKind.DATETIME) {
            item.putLocalNull();
        } else {
            item.putNull(type.fieldType());
        }
    }

    public static void noteDecimal(SqlType type, Item item) {
        item.type(FieldType.DECIMAL);
        if (type.precision() > 0 && type.places() >= 0 && type.places() <= type.precision()) {
            item.fieldAttribute("precision", Integer.toString(type.precision()));
            item.fieldAttribute("scale", Integer.toString(type.places()));
        }
    }

    /** A time that ISO 8601 cannot say, such as infinity or a zero date, stays the database's own text. */
    private static void putText(String text, FieldType type, Item item) {
        if (type.compareTo(FieldType.DATE) >= 0) {
            String iso = TRAILING_ZEROS.matcher(text.replace(' ', 'T')).replaceFirst("$1$2");
            if (type == FieldType.ZONED_DATETIME) {
                iso = HOURS_OFFSET.matcher(iso).find()
                        ? (iso + ":00").replace("+00:00", "Z")
                        : iso.matches(".*T[\\d:.]*") ? iso + "Z" : iso;
            }
            if (type.holds(iso)) {
                item.putTyped(iso, type);
                return;
            }
        }
        JsonText.quote(text, item.value);
    }
}
