package io.headrace.engine.value;

import io.headrace.engine.RecordFault;
import java.math.BigDecimal;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Values as plain Java objects: null, Boolean, Long, Double, BigDecimal, String, byte[], times, lists and maps. */
public final class Trees {
    private Trees() {}

    /** Reads the container that opens at {@code offset}. Of duplicate keys the last wins. */
    static Object read(byte[] json, int offset) {
        return new TreeReader(json).container(offset);
    }

    static void write(@Nullable Object value, TextBuffer out) {
        if (value instanceof Map<?, ?> map) {
            out.append('{');
            int empty = out.length();
            map.forEach((key, member) -> write(
                    member, JsonText.quote(text(key), separate(out, empty)).append(':')));
            out.append('}');
        } else if (value instanceof List<?> list) {
            out.append('[');
            int empty = out.length();
            list.forEach(element -> write(element, separate(out, empty)));
            out.append(']');
        } else if (value == null || value instanceof Boolean || value instanceof Number) {
            out.append(text(value instanceof Double number ? (Object) finite(number) : value));
        } else {
            JsonText.quote(text(value), out);
        }
    }

    /** Java's form of a value, except that bytes are Base64 and times ISO 8601. */
    public static String text(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        if (value instanceof OffsetDateTime time) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : String.valueOf(value);
    }

    /** Reads an ISO 8601 date and time. One without an offset, such as a database's timestamp, is in UTC. */
    public static Instant instant(String text) {
        return hasOffset(text) ? Instant.parse(text) : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
    }

    /** A date pattern in the calendar that ISO 8601 uses, which unlike its default does not turn Julian before 1582. */
    @SuppressWarnings("JavaUtilDate") // That is how the calendar is told.
    public static SimpleDateFormat dateFormat(String pattern) {
        GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.US);
        calendar.setGregorianChange(new Date(Long.MIN_VALUE));
        SimpleDateFormat format = new SimpleDateFormat(pattern, Locale.US);
        format.setCalendar(calendar);
        return format;
    }

    /** Adds a comma unless the container, whose content starts at {@code empty}, has nothing yet. */
    public static TextBuffer separate(TextBuffer out, int empty) {
        return out.length() > empty ? out.append(',') : out;
    }

    static double finite(double number) {
        if (!Double.isFinite(number)) {
            throw RecordFault.evaluation(
                    "The result is " + number + ", which JSON cannot hold. Check for a division by zero.");
        }
        return number;
    }

    /** Whether an ISO 8601 date and time ends with an offset. */
    public static boolean hasOffset(String text) {
        return text.endsWith("Z") || Math.max(text.lastIndexOf('+'), text.lastIndexOf('-')) > text.indexOf('T');
    }
}
