package io.headrace.plugins.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Settings;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record as it was when a script wrote it. A value that cannot be stored is an {@link IllegalArgumentException}. */
@SuppressWarnings("JavaUtilDate") // StreamSets' scripts use it.
final class WrittenRecord {
    private static final int MAX_DEPTH = Settings.defaults(Limits.class).nesting();

    /** Up to here a double holds every whole number. */
    private static final double MAX_EXACT = 1L << 53;

    final TextBuffer json = new TextBuffer();
    final Map<String, Map<String, String>> notes = new LinkedHashMap<>();
    final Map<String, String> attributes = new LinkedHashMap<>();

    /** Why it is an error record, if it is. */
    final @Nullable String error;

    /** The keys and indexes down to the value in hand. */
    private final List<Object> steps = new ArrayList<>();

    private final boolean hasOnlyDoubles;

    WrittenRecord(ScriptRecord record, @Nullable String error, Interpreter interpreter, Language language) {
        this.error = error;
        this.hasOnlyDoubles = language == Language.JAVASCRIPT;
        write(interpreter.toJava(record.value), record.original);
        record.attributes.forEach((name, value) -> {
            if (value != null) {
                String text = Trees.text(hasOnlyDoubles ? narrow(value) : value);
                attributes.put(
                        text.equals(record.received.get(name))
                                ? name.toString()
                                : AttributeName.parse(String.valueOf(name)).toString(),
                        text);
            }
        });
    }

    /** Gives a record these fields and attributes. */
    void applyTo(FlowRecord record, Fields fields) {
        Map<String, String> had = record.allAttributes();
        had.keySet().stream()
                .filter(name -> !attributes.containsKey(name))
                .forEach(name -> record.attributes().set(new AttributeName(name), new Value()));
        Map<String, String> has = had.keySet().equals(attributes.keySet()) ? had : record.allAttributes();
        attributes.forEach((name, text) -> {
            if (!text.equals(has.get(name))) {
                record.attributes().put(name, text);
            }
        });
        fields.rebuild().append(json);
        fields.notes().putAll(notes);
    }

    private void write(@Nullable Object given, Original original) {
        Object value = given instanceof CharSequence text ? text.toString() : given;
        if (steps.size() > MAX_DEPTH) {
            throw new IllegalArgumentException(
                    "record.value is nested more than " + MAX_DEPTH + " deep, or holds itself.");
        }
        Map<String, String> own = original.notes();
        if (original.isSameAs(value) && !original.json().isEmpty()) {
            json.append(original.json());
        } else {
            FieldType type = value == null ? writeNull(original) : writeChanged(value, original);
            own = new LinkedHashMap<>(own);
            own.remove(Original.TYPE);
            if (type != null && type != FieldType.STRING) {
                own.put(Original.TYPE, type.name());
            }
        }
        if (!own.isEmpty()) {
            FieldPath path = FieldPath.ROOT;
            for (Object step : steps) {
                path = step instanceof Integer index ? path.child(index) : path.child(step.toString());
            }
            notes.put(path.toString(), new LinkedHashMap<>(own));
        }
    }

    /** A null keeps the type that the field had. */
    private @Nullable FieldType writeNull(Original original) {
        json.append("null");
        String noted = original.notes().get(Original.TYPE);
        byte[] was = original.json().getBytes(UTF_8);
        return noted != null
                ? FieldType.valueOf(noted)
                : was.length > 0
                        ? FieldType.of(new Value().setJson(was, 0, was.length))
                        : original.shown() instanceof Map
                                ? FieldType.MAP
                                : original.shown() instanceof List ? FieldType.LIST : null;
    }

    /** Returns the value's type, if its JSON does not show it. */
    private @Nullable FieldType writeChanged(Object value, Original original) {
        if (value instanceof Map<?, ?> map) {
            int empty = json.append('{').length();
            map.forEach((key, member) -> {
                JsonText.quote(String.valueOf(key), Trees.separate(json, empty)).append(':');
                writeMember(String.valueOf(key), member, original);
            });
            json.append('}');
            return null;
        }
        if (value instanceof Collection<?> || (value.getClass().isArray() && !(value instanceof byte[]))) {
            Object elements = value instanceof Collection<?> list ? list.toArray() : value;
            int empty = json.append('[').length();
            for (int i = 0; i < Array.getLength(elements); i++) {
                Trees.separate(json, empty);
                writeMember(i, Array.get(elements, i), original);
            }
            json.append(']');
            return null;
        }
        if (value instanceof TypedNull typed) {
            json.append("null");
            return typed.type();
        }
        return writeScalar(hasOnlyDoubles ? narrow(value) : value);
    }

    private void writeMember(Object step, @Nullable Object value, Original parent) {
        steps.add(step);
        write(value, parent.member(step));
        steps.remove(steps.size() - 1);
    }

    private @Nullable FieldType writeScalar(Object value) {
        if ((value instanceof Double || value instanceof Float) && !Double.isFinite(((Number) value).doubleValue())) {
            JsonText.quote(value.toString(), json);
            return FieldType.DOUBLE;
        }
        if (value instanceof Short || value instanceof Byte || value instanceof Float || value instanceof BigInteger) {
            json.append(value.toString());
            return value instanceof Short
                    ? FieldType.SHORT
                    : value instanceof Byte ? FieldType.BYTE : value instanceof Float ? FieldType.FLOAT : null;
        }
        Value plain = new Value().set(plain(value));
        plain.writeJson(json);
        return value instanceof Long whole && whole == whole.intValue() ? FieldType.LONG : plain.hiddenType();
    }

    /** One of the objects that a {@link Value} holds. What is unknown becomes its text. */
    private static Object plain(Object value) {
        if (value instanceof Date date) {
            return date instanceof java.sql.Date day
                    ? day.toLocalDate()
                    : date instanceof java.sql.Time time ? time.toLocalTime() : date.toInstant();
        }
        if (value instanceof ZonedDateTime zoned) {
            return zoned.toOffsetDateTime();
        }
        if (value instanceof LocalDateTime local) {
            return local.toInstant(ZoneOffset.UTC);
        }
        boolean isKnown = Stream.of(
                        Boolean.class,
                        Integer.class,
                        Long.class,
                        Double.class,
                        BigDecimal.class,
                        byte[].class,
                        Instant.class,
                        LocalDate.class,
                        LocalTime.class,
                        OffsetDateTime.class)
                .anyMatch(type -> type.isInstance(value));
        return isKnown ? value : value.toString();
    }

    /** JavaScript's 2.0 is 2. */
    static Object narrow(Object value) {
        if (value instanceof Double number && Math.abs(number) <= MAX_EXACT && number == Math.rint(number)) {
            return number == number.intValue() ? (Object) number.intValue() : (Object) number.longValue();
        }
        return value;
    }
}
