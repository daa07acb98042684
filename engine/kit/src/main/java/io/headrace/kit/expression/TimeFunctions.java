package io.headrace.kit.expression;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.kit.config.Settings;
import java.text.ParseException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Date;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** {@code time:}. Patterns are {@link SimpleDateFormat}'s, as in StreamSets, so that its expressions give the same results. */
@SuppressWarnings("JavaUtilDate") // SimpleDateFormat takes and returns Dates.
final class TimeFunctions {
    private TimeFunctions() {}

    static void addTo(Library library) {
        library.add("time:now()", call -> call.context().now());
        library.add(
                "time:millisecondsToDateTime(millis)",
                call -> Instant.ofEpochMilli(call.value(0).whole()));
        library.add(
                "time:dateTimeToMilliseconds(date)",
                call -> requireNonNullElse(call.value(0).instant(), Instant.EPOCH)
                        .toEpochMilli());
        library.add(
                "time:extractStringFromDate(date, pattern)",
                call -> format(call, 1, call.context().zone()));
        library.add(
                "time:extractLongFromDate(date, pattern)",
                call -> Long.valueOf(
                        "0" + format(call, 1, call.context().zone()).replaceAll("\\D", "")));
        library.add("time:extractStringFromDateTZ(date, zone, anyPattern)", call -> {
            try {
                return call.value(1).isEmptyText() ? "" : format(call, 2, zone(call, 1));
            } catch (IllegalArgumentException badZoneOrPattern) {
                return "";
            }
        });
        library.add(
                "time:extractDateFromString(s, pattern)",
                call -> parse(call, 1, call.context().zone()));
        library.add("time:createDateFromStringTZ(s, zone, anyPattern)", call -> {
            try {
                return call.value(1).isEmptyText() ? null : parse(call, 2, zone(call, 1));
            } catch (IllegalArgumentException | RecordFault badInput) {
                return null;
            }
        });
        library.add("time:trimDate(date)", call -> adjust(call, time -> time.with(LocalDate.EPOCH)));
        library.add(
                "time:trimTime(date)",
                call -> adjust(call, time -> time.withHour(0).withMinute(0).withSecond(0)));
        library.add(
                "time:timeZoneOffset(zone)",
                call -> offsetMillis(zone(call, 0), call.context().now()));
        library.add("time:dateTimeZoneOffset(date, zone)", call -> {
            Instant time = call.value(0).instant();
            return offsetMillis(zone(call, 1), time == null ? call.context().now() : time);
        });
        library.add("time:extractNanosecondsFromString(s)", call -> {
            if (call.value(0).isEmptyText()) {
                return "";
            }
            Instant time = LocalDateTime.parse(call.string(0).replace(' ', 'T'))
                    .atZone(call.context().zone())
                    .toInstant();
            int leftover = time.get(ChronoField.NANO_OF_SECOND) % 1_000_000;
            return time.toEpochMilli() + (leftover == 0 ? "" : "<n>" + leftover);
        });
    }

    private static String format(FunctionCall call, int pattern, ZoneId zone) {
        Instant time = call.value(0).instant();
        return time == null ? "" : call.dateFormat(pattern, zone).format(Date.from(time));
    }

    private static @Nullable Instant parse(FunctionCall call, int pattern, ZoneId zone) {
        if (call.value(0).isEmptyText() || call.value(pattern).isEmptyText()) {
            return null;
        }
        try {
            return call.dateFormat(pattern, zone).parse(call.string(0)).toInstant();
        } catch (ParseException e) {
            throw call.value(0).isNot("a date like " + call.string(pattern));
        }
    }

    private static @Nullable Instant adjust(FunctionCall call, UnaryOperator<ZonedDateTime> change) {
        Instant time = call.value(0).instant();
        return time == null
                ? null
                : change.apply(time.atZone(call.context().zone())).toInstant();
    }

    private static ZoneId zone(FunctionCall call, int i) {
        return call.value(i).isEmptyText()
                ? call.context().zone()
                : (ZoneId) Settings.parse(ZoneId.class, call.string(i));
    }

    private static long offsetMillis(ZoneId zone, Instant time) {
        return zone.getRules().getOffset(time).getTotalSeconds() * 1000L;
    }
}
