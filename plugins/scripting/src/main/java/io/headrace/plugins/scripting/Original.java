package io.headrace.plugins.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeapShare;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.Value;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A value as a record came with it. If the script leaves it as it is, it keeps its bytes and its type. */
@SuppressWarnings("JavaUtilDate") // StreamSets' scripts expect it.
record Original(@Nullable Object shown, String json, Map<String, String> notes, Map<Object, Original> members) {
    /** The note that holds a field's type. */
    static final String TYPE = "";

    /** An estimate of the heap that one value takes, here and in the script's copy, apart from its text. */
    private static final int BYTES_PER_VALUE = 250;

    /** What a map or list takes beyond that. Jython's are the largest. */
    private static final int BYTES_PER_CONTAINER = 400;

    static final Original NONE = new Original(new Object(), "", Map.of(), Map.of());

    static Original of(Fields fields) {
        return read(fields, 0, fields.json().length(), FieldPath.ROOT, new LongAdder());
    }

    Original member(Object keyOrIndex) {
        return members.getOrDefault(keyOrIndex, NONE);
    }

    /** A copy for the script to have. */
    @Nullable
    Object copy() {
        if (shown instanceof Map) {
            Map<Object, @Nullable Object> map = new LinkedHashMap<>();
            members.forEach((key, member) -> map.put(key, member.copy()));
            return map;
        }
        if (shown instanceof List) {
            return members.values().stream().map(Original::copy).collect(Collectors.toCollection(ArrayList::new));
        }
        return shown instanceof Date date ? date.clone() : shown instanceof byte[] bytes ? bytes.clone() : shown;
    }

    /** Languages hand numbers back in types of their own, so those compare by value. */
    boolean isSameAs(@Nullable Object value) {
        if (shown instanceof Number was
                && value instanceof Number is
                && Double.isFinite(was.doubleValue())
                && Double.isFinite(is.doubleValue())) {
            return was.equals(is)
                    || (!(is instanceof BigDecimal)
                            && new BigDecimal(was.toString()).compareTo(new BigDecimal(is.toString())) == 0);
        }
        return Objects.deepEquals(shown, value);
    }

    private static Original read(Fields fields, int start, int end, FieldPath path, LongAdder heapBytes) {
        heapBytes.add(BYTES_PER_VALUE);
        HeapShare.require(heapBytes.sum(), "The script's copy of the record");
        byte[] json = fields.json().array();
        boolean hasNotes = !fields.notes().isEmpty();
        Map<String, String> notes =
                hasNotes ? Map.copyOf(fields.notes().getOrDefault(path.toString(), Map.of())) : Map.of();
        if (json[start] != '{' && json[start] != '[') {
            Value value = new Value().setJson(json, start, end);
            if (notes.containsKey(TYPE)) {
                FieldType.valueOf(notes.get(TYPE)).restore(value);
            }
            return new Original(
                    show(value, notes.getOrDefault(TYPE, "")),
                    new String(json, start, end - start, UTF_8),
                    notes,
                    Map.of());
        }
        heapBytes.add(BYTES_PER_CONTAINER);
        Map<Object, Original> members = new LinkedHashMap<>();
        Members member = new Members().wrap(json, start);
        for (int i = 0; member.next(); i++) {
            Object key = member.isObject() ? member.key() : (Object) i;
            FieldPath below = !hasNotes ? path : key instanceof String name ? path.child(name) : path.child(i);
            members.put(key, read(fields, member.valueStart(), member.valueEnd(), below, heapBytes));
        }
        return new Original(member.isObject() ? Map.of() : List.of(), "", notes, members);
    }

    private static @Nullable Object show(Value value, String type) {
        Object plain = value.object();
        if (plain instanceof Long whole && !type.equals("LONG") && whole == whole.intValue()) {
            return whole.intValue();
        }
        if (plain instanceof OffsetDateTime zoned) {
            return zoned.toZonedDateTime();
        }
        boolean isTime = plain instanceof Instant || plain instanceof LocalDate || plain instanceof LocalTime;
        return isTime ? Date.from(requireNonNull(value.instant())) : plain;
    }
}
