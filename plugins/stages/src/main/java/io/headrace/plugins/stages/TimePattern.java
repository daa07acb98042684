package io.headrace.plugins.stages;

import io.headrace.engine.value.Trees;
import java.text.DateFormatSymbols;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SimpleDateFormat} pattern that is strict, and in which {@code S} is a second's fraction rather than a count of
 * milliseconds. For one thread.
 */
@SuppressWarnings("JavaUtilDate") // SimpleDateFormat takes and returns Dates.
final class TimePattern {
    private static final int MILLI_DIGITS = 3;
    private static final int NANO_DIGITS = 9;
    private static final long[] NEAR_YEARS = {0, -1, 1};

    /** Only February 29, or a day of the week, can be further away. */
    private static final long[] FAR_YEARS = {-2, 2, -3, 3, -4, 4};

    /** A run of {@code S}, with the numeric fields that stand directly before it and the one directly after it. */
    private static final Pattern FRACTION =
            Pattern.compile("((?:[yYwWDdFuHkKhms]|(?<![ML])[ML]{1,2}(?![ML]))*)(S+)(?=([yYwWDdFuHkKhmsML])?)");

    /**
     * Where a pattern's fraction is.
     *
     * @param lead reads the text up to the digits that directly precede the fraction, of which there are {@code leadDigits}
     * @param mostDigits how many digits it may take from the text
     */
    private record Fraction(
            SimpleDateFormat lead,
            int leadDigits,
            int digits,
            int mostDigits,
            SimpleDateFormat before,
            SimpleDateFormat after) {}

    private final DateFormatSymbols names;
    private final SimpleDateFormat whole;
    private final SimpleDateFormat reader;
    private final @Nullable Fraction fraction;
    private final ZoneId zone;
    private final TimeZone legacyZone;
    private final TimeZone readingZone;
    private final boolean lacksYear;
    private final boolean hasZone;
    private final boolean hasHour;

    /** Throws an {@link IllegalArgumentException} for a bad pattern. */
    TimePattern(String given, ZoneId zone, Locale locale) {
        this.names = DateFormatSymbols.getInstance(locale);
        String pattern = withCalendarYear(given);
        this.whole = dateFormat(pattern);
        this.zone = zone;
        this.legacyZone = TimeZone.getTimeZone(zone);
        String letters = Pattern.compile("'[^']*'")
                .matcher(pattern)
                .replaceAll(quoted -> " ".repeat(quoted.group().length()));
        this.lacksYear = letters.matches("(?s)[^yY]*[MLD][^yY]*");
        this.hasZone = letters.matches("(?s).*[zZX].*");
        this.hasHour = letters.matches("(?s).*[HkKh].*");
        this.readingZone = hasZone ? legacyZone : TimeZone.getTimeZone(ZoneOffset.UTC);
        this.reader = dateFormat(lacksYear ? "yyyy|" + pattern : pattern);
        reader.setLenient(false);
        Matcher found = FRACTION.matcher(letters);
        this.fraction = !found.find()
                ? null
                : new Fraction(
                        dateFormat(pattern.substring(0, found.start())),
                        found.group(1).length(),
                        found.group(2).length(),
                        found.group(3) == null
                                ? Integer.MAX_VALUE
                                : found.group(2).length(),
                        dateFormat(pattern.substring(0, found.start(2))),
                        dateFormat(pattern.substring(found.end(2))));
    }

    /** In a pattern without a week, {@code Y} is a slip for {@code y}. As the week's year, it would give a date near New Year. */
    private static String withCalendarYear(String pattern) {
        return pattern.replaceAll("'[^']*'", "").contains("w")
                ? pattern
                : Pattern.compile("'[^']*'|Y")
                        .matcher(pattern)
                        .replaceAll(found -> found.group().equals("Y") ? "y" : Matcher.quoteReplacement(found.group()));
    }

    /** A date without a year takes the one that is nearest to {@code received}. */
    OffsetDateTime read(String text, Instant received) {
        String plain = text;
        int nanos = 0;
        if (fraction != null) {
            ParsePosition lead = new ParsePosition(0);
            var unused = fraction.lead().parse(text, lead);
            int start = lead.getIndex() + fraction.leadDigits();
            int end = start;
            while (end < text.length() && end - start < fraction.mostDigits() && Character.isDigit(text.charAt(end))) {
                end++;
            }
            if (end == start
                    || text.substring(start, end).chars().skip(NANO_DIGITS).anyMatch(digit -> digit != '0')) {
                throw new DateTimeException(text);
            }
            nanos = Integer.parseInt(text.substring(start, end) + "0".repeat(NANO_DIGITS), 0, NANO_DIGITS, 10);
            plain = text.substring(0, start) + "0".repeat(fraction.digits()) + text.substring(end);
        }
        Instant parsed = lacksYear ? inNearestYear(plain, received) : parse(plain);
        if (parsed == null) {
            throw new DateTimeException(text);
        }
        OffsetDateTime read =
                hasZone ? parsed.atOffset(offsetAt(parsed)) : inZone(LocalDateTime.ofInstant(parsed, ZoneOffset.UTC));
        if (!lacksYear && read.getYear() < 1000 && !text.contains(String.format(Locale.ROOT, "%04d", read.getYear()))) {
            throw new DateTimeException(text); // A short year where the pattern has a long one.
        }
        return read.plusNanos(nanos);
    }

    /** A fraction has as many digits as the pattern has letters for it, and at least those of the milliseconds. */
    String format(Instant moment) {
        if (fraction == null) {
            return format(whole, moment);
        }
        String digits = String.format(Locale.ROOT, "%09d", moment.get(ChronoField.NANO_OF_SECOND))
                + "0".repeat(fraction.digits());
        return format(fraction.before(), moment)
                + digits.substring(0, Math.max(fraction.digits(), MILLI_DIGITS))
                + format(fraction.after(), moment);
    }

    private String format(SimpleDateFormat part, Instant moment) {
        part.setTimeZone(legacyZone);
        return part.format(Date.from(moment));
    }

    private @Nullable Instant inNearestYear(String text, Instant received) {
        OffsetDateTime local = received.atZone(zone).toOffsetDateTime();
        Instant now = hasZone ? received : local.toLocalDateTime().toInstant(ZoneOffset.UTC);
        Instant nearest = null;
        for (long[] distances : List.of(NEAR_YEARS, FAR_YEARS)) {
            for (long distance : distances) {
                Instant each = parse((local.getYear() + distance) + "|" + text);
                if (each != null && (nearest == null || gap(now, each).compareTo(gap(now, nearest)) < 0)) {
                    nearest = each;
                }
            }
            if (nearest != null) {
                break;
            }
        }
        return nearest;
    }

    private static Duration gap(Instant one, Instant other) {
        return Duration.between(one, other).abs();
    }

    /** Text that names no zone is read as if it were in UTC, which has no gaps. Null if it does not fit the pattern. */
    private @Nullable Instant parse(String text) {
        reader.setTimeZone(readingZone); // Parsing a zone's name changes the format's own.
        ParsePosition end = new ParsePosition(0);
        Date parsed = reader.parse(text, end);
        return parsed == null || end.getIndex() < text.length() ? null : parsed.toInstant();
    }

    /** A time that occurs twice is the later one, as it is for {@link SimpleDateFormat}. */
    private OffsetDateTime inZone(LocalDateTime local) {
        ZonedDateTime zoned = (hasHour ? Times.inZone(local, zone) : local.atZone(zone)).withLaterOffsetAtOverlap();
        return zoned.toLocalDateTime().atOffset(offsetAt(zoned.toInstant()));
    }

    /** The formatter's own offset, since before 1900 it knows no local mean time and java.time does. */
    private ZoneOffset offsetAt(Instant moment) {
        return ZoneOffset.ofTotalSeconds(legacyZone.getOffset(moment.toEpochMilli()) / 1000);
    }

    private SimpleDateFormat dateFormat(String pattern) {
        SimpleDateFormat format = Trees.dateFormat(pattern);
        format.setDateFormatSymbols(names);
        return format;
    }
}
