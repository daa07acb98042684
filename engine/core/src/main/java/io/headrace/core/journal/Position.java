package io.headrace.core.journal;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.record.JournalTime;
import io.headrace.kit.config.Durations;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A place in the journal as a user writes it: a sequence, a change sequence, a time or an age.
 *
 * @param from reached by the first record of a range that starts here
 * @param beyond reached by the first record after a range that ends here; a time is itself excluded
 * @param isTime whether it is a time or an age, rather than a record's own number
 */
public record Position(JournalBound from, JournalBound beyond, boolean isTime) {
    private static final Pattern SEQ = Pattern.compile("\\d{1,19}");
    private static final Pattern CHANGE_SEQ = Pattern.compile("\\d{35}");
    private static final int CHANGE_TIME_DIGITS = 16;

    /** A date, then optionally a time, then optionally an offset. */
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** Parses the value of the option or parameter {@code name}. An age counts back from {@code now}. */
    public static Position parse(String name, String text, Instant now) {
        try {
            if (SEQ.matcher(text).matches()) {
                long seq = Long.parseLong(text);
                return new Position(JournalBound.atSeq(seq), JournalBound.afterSeq(seq), false);
            }
            if (CHANGE_SEQ.matcher(text).matches()) {
                return changeSeq(text);
            }
            Instant instant = Durations.looksLikeOne(text) ? now.minus(Durations.parse(text)) : time(text);
            // Rounding up keeps "at or after" exact for times finer than the journal's.
            JournalBound bound = JournalBound.atTime(JournalTime.micros(instant.plusNanos(999)));
            return new Position(bound, bound, true);
        } catch (DateTimeException | IllegalArgumentException | ArithmeticException e) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    name + " is " + Names.quote(text) + ", which is not a position. Use a sequence (42), a 35-digit"
                            + " change sequence, an ISO 8601 time (2026-12-25T09:30:00Z) or an age (15m).");
        }
    }

    /** Change sequences compare as their digits do: by time, then by sequence. */
    private static Position changeSeq(String text) {
        Instant time = Instant.from(JournalTime.CHANGE_FORM.parse(text.substring(0, CHANGE_TIME_DIGITS)));
        long start = JournalTime.micros(time);
        BigInteger digits = new BigInteger(text.substring(CHANGE_TIME_DIGITS));
        long seq = digits.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
        JournalBound later = JournalBound.atTime(start + JournalTime.MICROS_PER_HUNDREDTH);
        return new Position(
                JournalBound.atTime(start).and(JournalBound.atSeq(seq)).or(later),
                JournalBound.atTime(start).and(JournalBound.afterSeq(seq)).or(later),
                false);
    }

    private static Instant time(String text) {
        // People write a space for the T, and a + left unencoded in a URL arrives as a space.
        String iso = text.replaceFirst("^(.{10}) ", "$1T").replace(' ', '+');
        TemporalAccessor parsed = TIME.parse(iso);
        LocalTime time = Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
        ZoneOffset offset = Objects.requireNonNullElse(parsed.query(TemporalQueries.offset()), ZoneOffset.UTC);
        return LocalDate.from(parsed).atTime(time).toInstant(offset);
    }
}
