package io.headrace.ingest.tcp;

import static java.util.Map.entry;

import io.headrace.engine.value.Trees;
import java.time.DateTimeException;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The time in a syslog header that is not RFC 5424's.
 *
 * @param iso the time in RFC 3339
 * @param unknownZone the sender's name for its zone where that gives no offset, so that the source's zone was used
 * @param end where it ends in the message: at a space, at a colon, or at the message's end
 */
record SyslogTime(String iso, @Nullable String unknownZone, int end) {
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
    private static final String YEAR = "((?:19|20)\\d\\d)";
    private static final String HOUR =
            "(\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)(Z|[+-]\\d\\d:?\\d\\d)?(?= |:(?!\\d)|\\s*$)";

    /** NX-OS puts the year before the month, and IOS and ASA after the day. */
    private static final Pattern BY_NAME = Pattern.compile("(?:" + YEAR + " )?"
            + "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) {1,2}(\\d\\d?) (?:" + YEAR + " )?" + HOUR);

    private static final Pattern BY_NUMBER = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[T ]" + HOUR);
    private static final Pattern RFC_3339 = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\S{7,29}[\\dZz](?=[ :])");

    /** Junos and Comware put the year last. */
    private static final Pattern LATE_YEAR = Pattern.compile(" " + YEAR + "(?=[ :])");

    private static final Pattern ZONE = Pattern.compile(" ([A-Za-z]{1,7}|[+-]\\d\\d:?\\d\\d)(?=[ :])");

    /** Hours ahead of UTC, for the names that have one meaning in common use. */
    private static final Map<String, Integer> OFFSETS = Map.ofEntries(
            entry("UTC", 0),
            entry("GMT", 0),
            entry("WET", 0),
            entry("WEST", 1),
            entry("CET", 1),
            entry("CEST", 2),
            entry("EET", 2),
            entry("EEST", 3),
            entry("MSK", 3),
            entry("HKT", 8),
            entry("SGT", 8),
            entry("JST", 9),
            entry("KST", 9),
            entry("AEST", 10),
            entry("AEDT", 11),
            entry("NZST", 12),
            entry("NZDT", 13),
            entry("EDT", -4),
            entry("EST", -5),
            entry("MDT", -6),
            entry("MST", -7),
            entry("PDT", -7),
            entry("PST", -8));

    /** Names that are surely a zone's and no host's, but that several zones share. */
    private static final Set<String> SHARED_NAMES = Set.of("AST", "BST", "CDT", "CST", "IST");

    /**
     * Null if no real time starts there.
     *
     * @param isHostPast whether the header has no host after its time, so that any word before a colon is a zone
     */
    static @Nullable SyslogTime read(String text, int start, boolean isHostPast, ZoneId usual, InstantSource clock) {
        boolean isByNumber = text.startsWith("-", start + "2026".length());
        Matcher named = isByNumber ? null : Syslog.at(BY_NAME, text, start);
        Matcher exact = isByNumber ? Syslog.at(RFC_3339, text, start) : null;
        if (exact != null && Syslog.isTime(exact.group())) {
            return new SyslogTime(exact.group(), null, exact.end());
        }
        Matcher time = isByNumber ? Syslog.at(BY_NUMBER, text, start) : named;
        if (time == null) {
            return null;
        }
        int end = time.end();
        String year = named == null ? "" : named.group(1) != null ? named.group(1) : named.group(4);
        String zone = time.group(time.groupCount());
        Matcher word = zone == null ? Syslog.at(ZONE, text, end) : null;
        if (word != null && (isZone(word.group(1)) || (isHostPast && text.startsWith(":", word.end())))) {
            zone = word.group(1);
            end = word.end();
        }
        Matcher late = year == null ? Syslog.at(LATE_YEAR, text, end) : null;
        if (late != null) {
            year = late.group(1);
            end = late.end();
        }
        try {
            ZoneOffset offset = zone == null ? null : offset(zone);
            ZoneId in = offset == null ? usual : offset;
            LocalTime hour = hour(time.group(time.groupCount() - 1));
            ZonedDateTime found = named == null
                    ? LocalDate.parse(time.group(1)).atTime(hour).atZone(in)
                    : inYear(year, day(named), hour, clock.instant().atZone(in));
            return new SyslogTime(Trees.text(found.toOffsetDateTime()), offset == null ? zone : null, end);
        } catch (DateTimeException noSuchTime) {
            return null;
        }
    }

    /** By hand, since the pattern has checked its form and a formatter is slow. */
    private static LocalTime hour(String text) {
        return LocalTime.of(
                Integer.parseInt(text, 0, 2, 10),
                Integer.parseInt(text, 3, 5, 10),
                Integer.parseInt(text, 6, 8, 10),
                text.length() == 8 ? 0 : Integer.parseInt(text + "00000000", 9, 18, 10));
    }

    private static MonthDay day(Matcher named) {
        return MonthDay.of(MONTHS.indexOf(named.group(2)) / 3 + 1, Integer.parseInt(named.group(3)));
    }

    /** A time without a year gets the one that brings it nearest to now. */
    private static ZonedDateTime inYear(@Nullable String year, MonthDay day, LocalTime hour, ZonedDateTime now) {
        int first = year == null ? now.getYear() - 1 : Integer.parseInt(year);
        int last = year == null ? now.getYear() + 1 : first;
        LocalDateTime nearest = null;
        long least = Long.MAX_VALUE;
        for (int each = first; each <= last; each++) {
            LocalDateTime time = day.atYear(each).atTime(hour);
            long seconds = Math.abs(time.toEpochSecond(now.getOffset()) - now.toEpochSecond());
            if (day.isValidYear(each) && seconds < least) {
                nearest = time;
                least = seconds;
            }
        }
        if (nearest == null) {
            throw new DateTimeException("No such day");
        }
        return nearest.atZone(now.getZone());
    }

    private static boolean isZone(String word) {
        return !Character.isLetter(word.charAt(0)) || OFFSETS.containsKey(word) || SHARED_NAMES.contains(word);
    }

    private static @Nullable ZoneOffset offset(String zone) {
        if (zone.equals("Z") || !Character.isLetter(zone.charAt(0))) {
            return ZoneOffset.of(zone);
        }
        Integer hours = OFFSETS.get(zone);
        return hours == null ? null : ZoneOffset.ofHours(hours);
    }
}
