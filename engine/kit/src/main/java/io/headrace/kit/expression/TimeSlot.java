package io.headrace.kit.expression;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** A stretch of calendar time that one directory covers, such as an hour or fifteen minutes. */
public record TimeSlot(ChronoUnit unit, int step) {
    /** When the slot that holds this time ends. */
    public Instant endOf(ZonedDateTime time) {
        ZonedDateTime start = switch (unit) {
            case YEARS -> time.withDayOfYear(1).truncatedTo(ChronoUnit.DAYS);
            case MONTHS -> time.withDayOfMonth(1).truncatedTo(ChronoUnit.DAYS);
            case HOURS -> time.truncatedTo(unit).minusHours(time.getHour() % step);
            case MINUTES -> time.truncatedTo(unit).minusMinutes(time.getMinute() % step);
            case SECONDS -> time.truncatedTo(unit).minusSeconds(time.getSecond() % step);
            default -> time.truncatedTo(unit);
        };
        return start.plus(step, unit).toInstant();
    }

    TimeSlot shorter(@Nullable TimeSlot other) {
        return other != null && other.unit.compareTo(unit) < 0 ? other : this;
    }
}
