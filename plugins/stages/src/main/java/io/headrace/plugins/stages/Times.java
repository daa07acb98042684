package io.headrace.plugins.stages;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and writes times for one stage. Unlike the {@code time:} functions, it is strict. */
public final class Times {
    /** A local time that its zone's clocks skip. The message ends a sentence about the field. */
    static final class DaylightGap extends DateTimeException {
        DaylightGap(String message) {
            super(message);
        }
    }

    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendOptional(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("['T'][' ']")
            .appendOptional(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** Other lengths are more likely a date such as 20261225, or seconds, than a moment in 1970. */
    private static final String MILLIS = "0|-?\\d{11,13}";

    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,30}(\\.\\d{1,30})?([eE][+-]?\\d{1,2})?");

    /** The end of the year 9999. A later time means that the number is in a smaller unit. */
    private static final BigDecimal MOST_SECONDS = BigDecimal.valueOf(253_402_300_799L);

    private static final int NANO_DIGITS = 9;

    private final @Nullable TimePattern format;
    private final Convert.@Nullable EpochUnit epoch;
    private final ZoneId zone;
    private long receivedMicros;

    /** Throws an {@link IllegalArgumentException} for a bad pattern. */
    Times(@Nullable String pattern, ZoneId zone, @Nullable Locale locale, Convert.@Nullable EpochUnit epoch) {
        this.epoch = epoch;
        this.zone = zone;
        this.format = pattern == null ? null : new TimePattern(pattern, zone, requireNonNullElse(locale, Locale.US));
    }

    /** Reads times, ISO 8601 text and milliseconds since 1970. Text without an offset is in UTC. */
    public static Times standard() {
        return new Times(null, ZoneOffset.UTC, null, null);
    }

    /** Sets the current record's receive time, which supplies the year for dates that have none. */
    void receivedAt(long micros) {
        receivedMicros = micros;
    }

    /** A number counts from 1970 if there is an epoch unit. Otherwise it is milliseconds, unless there is a pattern for it to match. */
    public OffsetDateTime read(Value value) {
        Object time = value.object();
        if (time instanceof OffsetDateTime zoned) {
            return zoned;
        }
        if (time instanceof Instant instant) {
            return inZone(instant);
        }
        String text = value.string().strip();
        if (epoch != null && NUMBER.matcher(text).matches()) {
            BigDecimal seconds = new BigDecimal(text).movePointLeft(epoch.digits);
            BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
            if (whole.abs().compareTo(MOST_SECONDS) > 0) {
                throw new DateTimeException(text);
            }
            return inZone(Instant.ofEpochSecond(
                    whole.longValue(),
                    seconds.subtract(whole).movePointRight(NANO_DIGITS).intValueExact()));
        }
        if (format == null || time instanceof Temporal) {
            return text.matches(MILLIS) ? inZone(Instant.ofEpochMilli(Long.parseLong(text))) : iso(text);
        }
        return format.read(text, Instant.EPOCH.plus(receivedMicros, ChronoUnit.MICROS));
    }

    /** A moment as a number of epoch units, or else of whole milliseconds. */
    Object toNumber(Instant moment, boolean keepsFraction) {
        if (epoch == null) {
            return moment.toEpochMilli();
        }
        BigDecimal units = BigDecimal.valueOf(moment.getEpochSecond())
                .add(BigDecimal.valueOf(moment.getNano(), NANO_DIGITS))
                .movePointRight(epoch.digits);
        return (keepsFraction ? units.stripTrailingZeros() : units.setScale(0, RoundingMode.FLOOR)).toPlainString();
    }

    /** Whether the text is meant as a time, rather than as a number in any locale. */
    boolean looksLikeOne(String text) {
        return text.indexOf(':') > 0 || text.matches("\\d{4}-\\d\\d-\\d\\d");
    }

    String format(Value time) {
        return format == null ? time.string() : format.format(read(time).toInstant());
    }

    /** Throws a {@link DaylightGap} where java.time would move the time forward. */
    static ZonedDateTime inZone(LocalDateTime local, ZoneId zone) {
        ZoneOffsetTransition change = zone.getRules().getTransition(local);
        if (change != null && change.isGap()) {
            throw new DaylightGap(
                    "%s is in a daylight-saving gap of %s, whose clocks go from %s to %s. Set timeZone to the zone that the time was written in."
                            .formatted(local, zone, change.getDateTimeBefore(), change.getDateTimeAfter()));
        }
        return local.atZone(zone);
    }

    private OffsetDateTime iso(String text) {
        TemporalAccessor parsed = ISO.parse(text.replace(',', '.')); // ISO 8601 allows either before a fraction.
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (date == null && time == null) {
            throw new DateTimeException(text);
        }
        LocalDateTime local =
                requireNonNullElse(date, LocalDate.EPOCH).atTime(requireNonNullElse(time, LocalTime.MIDNIGHT));
        ZoneId own = requireNonNullElse(parsed.query(TemporalQueries.zone()), zone);
        return (date == null || time == null ? local.atZone(own) : inZone(local, own)).toOffsetDateTime();
    }

    private OffsetDateTime inZone(Instant instant) {
        return instant.atZone(zone).toOffsetDateTime();
    }
}
