package io.headrace.plugins.formats.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.TextBuffer;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Arrays;
import java.util.Locale;

/**
 * Rewrites an access log's times, such as {@code 25/Dec/2026:09:30:00 +0100}, in ISO 8601. The JDK reads a time only when its
 * day or its offset differs from the last one's, since that takes longer than all the rest of a line. For one thread.
 */
final class AccessTime {
    private static final DateTimeFormatter LOGGED = DateTimeFormatter.ofPattern(
                    "dd/MMM/uuuu:HH:mm:ss xx", Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);

    private static final int LOGGED_BYTES = "25/Dec/2026:09:30:00 +0100".length();
    private static final int LOGGED_CLOCK_OFFSET = "25/Dec/2026:".length();
    private static final int ISO_CLOCK_OFFSET = "2026-12-25T".length();
    private static final int CLOCK_BYTES = "09:30:00".length();

    /** The last time that the JDK read, in both forms. */
    private byte[] logged = {};

    private byte[] iso = {};

    /** Appends the time without quotes, or returns false if it is not one. */
    boolean append(byte[] line, int start, int end, TextBuffer out) {
        int clock = start + LOGGED_CLOCK_OFFSET;
        if (end - start == LOGGED_BYTES && isOfLastDay(line, start) && isClock(line, clock)) {
            System.arraycopy(line, clock, iso, ISO_CLOCK_OFFSET, CLOCK_BYTES);
        } else {
            try {
                OffsetDateTime time = OffsetDateTime.parse(new String(line, start, end - start, UTF_8), LOGGED);
                iso = DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time).getBytes(UTF_8);
                logged = Arrays.copyOfRange(line, start, end);
            } catch (DateTimeException e) {
                return false;
            }
        }
        out.append(iso, 0, iso.length);
        return true;
    }

    private boolean isOfLastDay(byte[] line, int start) {
        int zone = LOGGED_CLOCK_OFFSET + CLOCK_BYTES;
        return logged.length == LOGGED_BYTES
                && Arrays.equals(line, start, start + LOGGED_CLOCK_OFFSET, logged, 0, LOGGED_CLOCK_OFFSET)
                && Arrays.equals(line, start + zone, start + LOGGED_BYTES, logged, zone, LOGGED_BYTES);
    }

    private static boolean isClock(byte[] line, int at) {
        return isBelow(24, line, at)
                && line[at + 2] == ':'
                && isBelow(60, line, at + 3)
                && line[at + 5] == ':'
                && isBelow(60, line, at + 6);
    }

    /** Whether two digits stand here, and make a number below the bound. */
    private static boolean isBelow(int bound, byte[] line, int at) {
        int tens = line[at] - '0';
        int ones = line[at + 1] - '0';
        return tens >= 0 && ones >= 0 && ones <= 9 && 10 * tens + ones < bound;
    }
}
