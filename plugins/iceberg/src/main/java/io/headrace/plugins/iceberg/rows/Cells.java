package io.headrace.plugins.iceberg.rows;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Exact;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Takes a field's value as a column's type. Whatever would have to be rounded, cut or guessed is a {@link RecordFault}. */
public final class Cells {
    private static final long MICROS_PER_SECOND = 1_000_000;

    /** A string that reads back as it was sent from a column of numbers or booleans, unlike {@code 007}. CSV has only strings. */
    private static final Pattern BARE = Pattern.compile("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d{1,4})?");

    private Cells() {}

    public static @Nullable Object read(Type type, JsonCursor cell) {
        if (cell.isNull()) {
            return null;
        }
        if (cell.isText() && isBare(type) && BARE.matcher(cell.text()).matches()) {
            return read(type, new JsonCursor().wrap(cell.text()));
        }
        return switch (type.typeId()) {
            case BOOLEAN -> Exact.bool(cell);
            case INTEGER -> Exact.integer(cell);
            case LONG -> Exact.whole(cell);
            case FLOAT -> Exact.single(cell);
            case DOUBLE -> Exact.fraction(cell);
            case DECIMAL -> decimal((Types.DecimalType) type, cell);
            case STRING -> Exact.text(cell, true).string();
            case BINARY -> ByteBuffer.wrap(Exact.bytes(cell, 0));
            case FIXED -> ByteBuffer.wrap(Exact.bytes(cell, ((Types.FixedType) type).length()));
            case UUID -> UUIDUtil.convert(Exact.uuid(cell));
            case DATE -> Exact.days(requireText(cell));
            case TIME -> Exact.timeOfDay(requireText(cell), MICROS_PER_SECOND);
            case TIMESTAMP -> timestamp((Types.TimestampType) type, requireText(cell));
            case STRUCT -> struct(type.asStructType(), cell);
            case LIST -> list(type.asListType(), cell);
            case MAP -> map(type.asMapType(), cell);
            default -> throw cell.mismatch("a " + type + ", which Headrace cannot write");
        };
    }

    public static boolean fits(Type type, JsonCursor cell) {
        try {
            read(type, cell);
            return true;
        } catch (RecordFault unfit) {
            return false;
        }
    }

    /** Reads a value that an attribute or a notice has as text. */
    public static @Nullable Object parse(Type type, String text) {
        return type.typeId() == Type.TypeID.BINARY
                ? ByteBuffer.wrap(Base64.getDecoder().decode(text))
                : read(
                        type,
                        new JsonCursor()
                                .wrap(JsonText.quote(text, new TextBuffer()).toString()));
    }

    /** The one spelling of a value, whether it is on its way to a table or has been read back. */
    public static String spell(Type type, @Nullable Object value) {
        if (value instanceof StructLike struct) {
            List<Types.NestedField> fields = type.asStructType().fields();
            return IntStream.range(0, fields.size())
                    .mapToObj(i -> spellWithin(fields.get(i).type(), struct.get(i, Object.class)))
                    .toList()
                    .toString();
        }
        if (value instanceof List<?> list) {
            return list.stream()
                    .map(element -> spellWithin(type.asListType().elementType(), element))
                    .toList()
                    .toString();
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> spellWithin(type.asMapType().keyType(), entry.getKey())
                            + spellWithin(type.asMapType().valueType(), entry.getValue()))
                    .sorted()
                    .toList()
                    .toString();
        }
        return Transforms.identity().toHumanString(type, value);
    }

    /** Whether JSON writes the type's values without quotes. */
    static boolean isBare(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL -> true;
            default -> false;
        };
    }

    /** Whether the value says nothing of a type: it is null, or a map or a list of nothing else. */
    static boolean isVoid(JsonCursor cell) {
        if (!cell.isMap() && !cell.isList()) {
            return cell.isNull();
        }
        JsonCursor member = cell.open().next();
        while (member != null && isVoid(member)) {
            member = cell.next();
        }
        return member == null;
    }

    static RecordFault unknown(JsonCursor field) {
        return new RecordFault(
                "SCHEMA_MISMATCH",
                field.place() + " has no column in the table. Add the column, or drop the field with a remove stage.");
    }

    private static String spellWithin(Type type, @Nullable Object value) {
        String text = spell(type, value);
        return value == null ? "" : text.length() + ":" + text;
    }

    /** A number does not say whether it counts seconds or something smaller. */
    private static JsonCursor requireText(JsonCursor cell) {
        if (!cell.isText()) {
            throw cell.mismatch("a date or a time in ISO 8601");
        }
        return cell;
    }

    private static BigDecimal decimal(Types.DecimalType type, JsonCursor cell) {
        return new BigDecimal(Exact.unscaled(cell, type.precision(), type.scale()), type.scale());
    }

    private static long timestamp(Types.TimestampType type, JsonCursor cell) {
        if (!type.shouldAdjustToUTC() && hasOtherOffset(cell.text())) {
            throw cell.mismatch("a time without a zone");
        }
        return Exact.moment(cell, MICROS_PER_SECOND);
    }

    private static boolean hasOtherOffset(String time) {
        return Trees.hasOffset(time) && !time.matches(".*(Z|[-+]00:?00)");
    }

    private static Row struct(Types.StructType type, JsonCursor cell) {
        if (!cell.isMap()) {
            throw cell.mismatch("a map");
        }
        List<Types.NestedField> fields = type.fields();
        Row row = new Row(fields.size());
        int index = 0;
        for (JsonCursor member = cell.open().next(); member != null; member = cell.next()) {
            Types.NestedField field = type.field(member.key());
            if (field != null) {
                index = index < fields.size() && fields.get(index).fieldId() == field.fieldId()
                        ? index
                        : fields.indexOf(field);
                row.values[index++] = read(field.type(), member);
            } else if (!isVoid(member)) {
                throw unknown(member);
            }
        }
        for (int i = 0; i < fields.size(); i++) {
            if (row.values[i] == null && fields.get(i).isRequired()) {
                throw cell.lacks(fields.get(i).name());
            }
        }
        return row;
    }

    private static List<@Nullable Object> list(Types.ListType type, JsonCursor cell) {
        if (!cell.isList()) {
            throw cell.mismatch("a list");
        }
        List<@Nullable Object> list = new ArrayList<>();
        for (JsonCursor element = cell.open().next(); element != null; element = cell.next()) {
            list.add(member(type.elementType(), type.isElementRequired(), element));
        }
        return list;
    }

    private static Map<String, @Nullable Object> map(Types.MapType type, JsonCursor cell) {
        if (!cell.isMap() || type.keyType().typeId() != Type.TypeID.STRING) {
            throw cell.mismatch("a " + type);
        }
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (JsonCursor entry = cell.open().next(); entry != null; entry = cell.next()) {
            map.put(entry.key(), member(type.valueType(), type.isValueRequired(), entry));
        }
        return map;
    }

    private static @Nullable Object member(Type type, boolean isRequired, JsonCursor cell) {
        if (isRequired && cell.isNull()) {
            throw cell.mismatch("a " + type);
        }
        return read(type, cell);
    }
}
