package io.headrace.plugins.debezium.embedded;

import static io.headrace.kit.record.DebeziumValues.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.data.VariableScaleDecimal;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.DebeziumValues;
import io.headrace.kit.table.SqlType;
import io.headrace.plugins.debezium.Connector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Date;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Writes one column's values, with the type that its Kafka Connect schema names. */
final class ColumnWriter {
    private static final byte[] UNAVAILABLE_BYTES = UNAVAILABLE.getBytes(UTF_8);

    /** What Debezium puts into an hstore and into an array of UUIDs in place of {@link DebeziumValues#UNAVAILABLE}. */
    private static final String UNAVAILABLE_MAP = Documents.write(Map.of(UNAVAILABLE, UNAVAILABLE));

    private static final Set<List<?>> UNAVAILABLE_LISTS = Set.of(
            List.of(UUID.nameUUIDFromBytes(UNAVAILABLE_BYTES).toString()),
            UNAVAILABLE.chars().boxed().toList(),
            UNAVAILABLE.chars().asLongStream().boxed().toList());

    final String name;
    final SqlType type;

    private final byte[] opening;
    private final byte[] step;
    private final BiConsumer<Object, Item> writer;

    ColumnWriter(Connector connector, String name, Schema schema) {
        this.name = name;
        this.type = ColumnTypes.of(connector, schema);
        this.opening = Item.opening(name, 0);
        this.step = Item.step(name);
        this.writer = writerFor(connector, schema, type);
    }

    static boolean isNotSent(@Nullable Object value) {
        if (value instanceof String text) {
            return text.equals(UNAVAILABLE) || text.equals(UNAVAILABLE_MAP);
        }
        if (value instanceof List<?> list) {
            return (list.size() == 1 && isNotSent(list.get(0))) || UNAVAILABLE_LISTS.contains(list);
        }
        return value instanceof ByteBuffer buffer
                ? buffer.equals(ByteBuffer.wrap(UNAVAILABLE_BYTES))
                : value instanceof byte[] bytes && Arrays.equals(bytes, UNAVAILABLE_BYTES);
    }

    /** Appends the column's name and its value to a map's JSON. */
    void writeMember(@Nullable Object value, Item item) {
        item.value.append(opening, 0, opening.length);
        item.enter(0, step);
        write(value, item);
    }

    void write(@Nullable Object value, Item item) {
        if (value != null) {
            writer.accept(value, item);
        } else if (type.kind() == SqlType.SqlKind.DATETIME) {
            item.putLocalNull();
        } else {
            item.putNull(type.fieldType());
        }
    }

    /** A value as maps, lists, numbers and texts, with bytes in base64. */
    static Object plain(@Nullable Object value) {
        if (value instanceof Struct struct) {
            Map<String, Object> members = new LinkedHashMap<>();
            struct.schema().fields().stream()
                    .filter(field -> struct.get(field) != null)
                    .forEach(field -> members.put(field.name(), plain(struct.get(field))));
            return members;
        }
        if (value instanceof ByteBuffer || value instanceof byte[]) {
            return Trees.text(bytes(value));
        }
        return value == null ? "" : value;
    }

    private static BiConsumer<Object, Item> writerFor(Connector connector, Schema schema, SqlType type) {
        return switch (ColumnTypes.logicalName(schema)) {
            case "Decimal" -> decimal(type);
            case "VariableScaleDecimal" ->
                (value, item) -> {
                    item.value.append(VariableScaleDecimal.toLogical((Struct) value)
                            .getDecimalValue()
                            .orElseThrow()
                            .toPlainString());
                    item.type(FieldType.DECIMAL);
                };
            case "Date" ->
                (value, item) ->
                        item.putDate(value instanceof Date ? Math.floorDiv(units(value), 86_400_000) : units(value));
            case "Time" -> timeOfDay(ChronoUnit.MILLIS);
            case "MicroTime" -> timeOfDay(ChronoUnit.MICROS);
            case "NanoTime" -> timeOfDay(ChronoUnit.NANOS);
            case "Timestamp" -> moment(ChronoUnit.MILLIS);
            case "MicroTimestamp" -> moment(ChronoUnit.MICROS);
            case "NanoTimestamp" -> moment(ChronoUnit.NANOS);
            case "ZonedTimestamp" -> (value, item) -> item.putText(value.toString(), FieldType.ZONED_DATETIME);
            case "Bits" -> bits(connector, schema, type);
            default -> primitive(connector, schema, type);
        };
    }

    private static BiConsumer<Object, Item> primitive(Connector connector, Schema schema, SqlType type) {
        return switch (schema.type()) {
            case BOOLEAN ->
                connector.readsBinlog()
                        ? (value, item) -> item.value.append(value.equals(true) ? '1' : '0')
                        : (value, item) -> item.value.append(value.toString());
            case INT8, INT16, INT32, INT64 -> (value, item) -> item.putWhole(units(value), type.fieldType());
            case FLOAT32 -> (value, item) -> item.putFloat(((Number) value).floatValue());
            case FLOAT64 -> (value, item) -> item.putDouble(((Number) value).doubleValue());
            case STRING -> (value, item) -> JsonText.quote(value.toString(), item.value);
            case BYTES ->
                ColumnTypes.isTextAsBytes(connector, schema)
                        ? (value, item) -> JsonText.quote(new String(bytes(value), UTF_8), item.value)
                        : (value, item) -> item.putBytes(bytes(value));
            case ARRAY -> array(new ColumnWriter(connector, "", schema.valueSchema()));
            case MAP, STRUCT -> (value, item) -> JsonText.quote(Documents.write(plain(value)), item.value);
        };
    }

    private static BiConsumer<Object, Item> decimal(SqlType type) {
        boolean isBounded = type.precision() > 0 && type.places() <= type.precision();
        String precision = Integer.toString(type.precision());
        String scale = Integer.toString(type.places());
        return (value, item) -> {
            item.value.append(((BigDecimal) value).toPlainString());
            item.type(FieldType.DECIMAL);
            if (isBounded) {
                item.fieldAttribute("precision", precision);
                item.fieldAttribute("scale", scale);
            }
        };
    }

    private static BiConsumer<Object, Item> timeOfDay(ChronoUnit unit) {
        return (value, item) -> {
            Duration span = Duration.of(units(value), unit);
            String beyondDay = DebeziumValues.beyondDay(span);
            if (beyondDay != null) {
                JsonText.quote(beyondDay, item.value);
            } else {
                item.putTime(span.toNanos(), 1_000_000_000);
            }
        };
    }

    private static BiConsumer<Object, Item> moment(ChronoUnit unit) {
        return (value, item) -> {
            String infinity = DebeziumValues.infinity(units(value));
            if (infinity != null) {
                JsonText.quote(infinity, item.value);
            } else {
                item.putTyped(
                        DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                                Instant.EPOCH.plus(units(value), unit).atOffset(ZoneOffset.UTC)),
                        FieldType.DATETIME);
            }
        };
    }

    /** Debezium gives bits as a little-endian number. MySQL's are a number, and other databases' a text of digits. */
    private static BiConsumer<Object, Item> bits(Connector connector, Schema schema, SqlType type) {
        int length = ColumnTypes.sourceType(schema).equals("BIT")
                ? Integer.parseInt(ColumnTypes.parameter(schema, "length"))
                : 0;
        return (value, item) -> {
            byte[] bytes = bytes(value);
            BigInteger number = BigInteger.ZERO;
            for (int i = bytes.length - 1; i >= 0; i--) {
                number = number.shiftLeft(Byte.SIZE).or(BigInteger.valueOf(bytes[i] & 0xFF));
            }
            if (connector.readsBinlog()) {
                item.value.append(number.toString());
                item.type(type.fieldType());
            } else {
                String digits = number.toString(2);
                JsonText.quote("0".repeat(Math.max(0, length - digits.length())) + digits, item.value);
            }
        };
    }

    /** An array is a text in PostgreSQL's form, as it is from {@code postgres-cdc}. */
    private static BiConsumer<Object, Item> array(ColumnWriter element) {
        Item scratch = new Item();
        return (value, item) -> {
            StringJoiner literal = new StringJoiner(",", "{", "}");
            for (Object each : (List<?>) value) {
                element.write(each, scratch.clear());
                String text = each != null && element.type.kind() == SqlType.SqlKind.BYTES
                        ? "\\x" + HexFormat.of().formatHex(bytes(each))
                        : scratch.value.array()[0] == '"'
                                ? new Value()
                                        .setJson(scratch.value.array(), 0, scratch.value.length())
                                        .string()
                                : scratch.value.toString();
                boolean isBare = text.matches("[^{},\"\\\\\\s]+") && !text.equalsIgnoreCase("NULL");
                literal.add(
                        each == null
                                ? "NULL"
                                : isBare
                                        ? text
                                        : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            }
            JsonText.quote(literal.toString(), item.value);
        };
    }

    /** Kafka Connect's own time types are dates, and Debezium's are numbers. */
    @SuppressWarnings("JavaUtilDate")
    private static long units(Object value) {
        return value instanceof Date date ? date.getTime() : ((Number) value).longValue();
    }

    private static byte[] bytes(Object value) {
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return bytes;
        }
        return (byte[]) value;
    }
}
