package io.headrace.plugins.formats.changes;

import static io.headrace.kit.record.DebeziumValues.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.config.Settings;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.SyntaxFault;
import io.headrace.kit.record.DebeziumValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Gives Debezium's values the types that their Kafka Connect schema names. Without a schema nothing is guessed. */
final class ConnectValues {
    private static final Set<String> NOT_SENT = Set.of(UNAVAILABLE, Trees.text(UNAVAILABLE.getBytes(UTF_8)));

    /** Beyond any database's. Printing a larger decimal would take very long. */
    private static final int MAX_DIGITS = 150_000;

    /** PostgreSQL allows an array this many. */
    private static final int MAX_ARRAY_DIMENSIONS = 6;

    private ConnectValues() {}

    /** The schema of an image. Some senders give the row's own in place of the envelope's. */
    static MessageValue field(MessageValue struct, String name) {
        return struct.get("fields").elements().stream()
                .filter(field -> field.get("field").text().equals(name))
                .findFirst()
                .orElse(struct);
    }

    static @Nullable Map<String, MessageValue> row(MessageValue image, MessageValue struct) {
        Map<String, MessageValue> row = image.isText() ? document(image).row() : image.row();
        if (row != null) {
            row.values().removeIf(ConnectValues::isNotSent);
            for (MessageValue field : struct.get("fields").elements()) {
                row.computeIfPresent(field.get("field").text(), (name, value) -> convert(value, field));
            }
        }
        return row;
    }

    private static boolean isNotSent(MessageValue value) {
        MessageValue inner = value;
        for (int level = 0; level < MAX_ARRAY_DIMENSIONS && inner.isList(); level++) {
            inner = inner.soleElement();
        }
        return inner.isText() && NOT_SENT.contains(inner.text());
    }

    /** MongoDB's images are JSON within a string. */
    private static MessageValue document(MessageValue image) {
        UnsafeBuffer bytes = new UnsafeBuffer(image.text().strip().getBytes(UTF_8));
        try {
            int end = new JsonScanner(Settings.defaults(Limits.class).nesting()).scan(bytes, 0, bytes.capacity());
            TextBuffer compact = new TextBuffer();
            JsonText.compact(requireNonNull(bytes.byteArray()), 0, end, compact);
            return MessageValue.parse(compact.toString());
        } catch (SyntaxFault notJson) {
            return MessageValue.MISSING;
        }
    }

    /** A value that is not what its schema says stays as it came. */
    private static MessageValue convert(MessageValue value, MessageValue field) {
        String name = field.get("name").text();
        MessageValue parameters = field.get("parameters");
        try {
            return switch (name.substring(name.lastIndexOf('.') + 1)) {
                case "Decimal" -> decimal(value, parameters.get("scale"), parameters.get("connect.decimal.precision"));
                case "VariableScaleDecimal" ->
                    decimal(value.isMap() ? value.get("value") : value, value.get("scale"), MessageValue.MISSING);
                case "Date" -> time(value, FieldType.DATE, LocalDate::ofEpochDay);
                case "Time" -> timeOfDay(value, ChronoUnit.MILLIS);
                case "MicroTime" -> timeOfDay(value, ChronoUnit.MICROS);
                case "NanoTime" -> timeOfDay(value, ChronoUnit.NANOS);
                case "Timestamp" -> moment(value, ChronoUnit.MILLIS);
                case "MicroTimestamp" -> moment(value, ChronoUnit.MICROS);
                case "NanoTimestamp" -> moment(value, ChronoUnit.NANOS);
                case "ZonedTimestamp" -> text(value, FieldType.ZONED_DATETIME);
                default -> primitive(value, field.get("type").text());
            };
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException | RecordFault notOfThatType) {
            return value;
        }
    }

    private static MessageValue primitive(MessageValue value, String type) {
        return switch (type) {
            case "bytes" -> text(value, FieldType.BYTE_ARRAY);
            case "int64" -> value.isNull() || value.isWhole() ? value.typed(FieldType.LONG) : value;
            case "int8", "int16", "int32" -> value.isNull() ? value.typed(FieldType.INTEGER) : value;
            case "boolean" -> value.isNull() ? value.typed(FieldType.BOOLEAN) : value;
            case "float", "double" -> value.isNull() || value.isNumber() ? value.typed(FieldType.DOUBLE) : value;
            default -> value;
        };
    }

    private static MessageValue text(MessageValue value, FieldType type) {
        return value.isNull() || (value.isText() && type.holds(value.text())) ? value.typed(type) : value;
    }

    private static MessageValue decimal(MessageValue value, MessageValue scale, MessageValue digits) {
        String precision = digits.text();
        int places = Math.toIntExact(scale.value().whole());
        if (Math.abs((long) places) > MAX_DIGITS || value.text().length() > MAX_DIGITS) {
            return value;
        }
        BigDecimal number = value.isText()
                ? new BigDecimal(new BigInteger(Base64.getDecoder().decode(value.text())), places)
                : value.value().decimal();
        Map<String, String> notes = new TreeMap<>(Map.of("", FieldType.DECIMAL.name()));
        if (precision.matches("\\d{1,4}")
                && places >= 0
                && Integer.parseInt(precision) >= Math.max(places, number.precision())) {
            notes.putAll(Map.of("precision", precision, "scale", Integer.toString(places)));
        }
        return (value.isText() ? MessageValue.parse(number.toPlainString()) : value).noted(Map.of("", notes));
    }

    /** MySQL's times can be negative or longer than a day. Those are plain strings. */
    private static MessageValue timeOfDay(MessageValue value, ChronoUnit unit) {
        Duration span = Duration.of(value.isWhole() ? value.value().whole() : 0, unit);
        String beyondDay = DebeziumValues.beyondDay(span);
        if (beyondDay != null) {
            return MessageValue.ofText(beyondDay);
        }
        return time(value, FieldType.TIME, unused -> LocalTime.MIDNIGHT.plus(span));
    }

    private static MessageValue moment(MessageValue value, ChronoUnit unit) {
        String infinity =
                value.isWhole() ? DebeziumValues.infinity(value.value().whole()) : null;
        if (infinity != null) {
            return MessageValue.ofText(infinity);
        }
        return time(
                value,
                FieldType.DATETIME,
                units -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                        Instant.EPOCH.plus(units, unit).atOffset(ZoneOffset.UTC)));
    }

    private static MessageValue time(MessageValue value, FieldType type, LongFunction<Object> fromNumber) {
        return value.isWhole()
                ? MessageValue.ofText(Trees.text(fromNumber.apply(value.value().whole())))
                        .typed(type)
                : text(value, type);
    }
}
