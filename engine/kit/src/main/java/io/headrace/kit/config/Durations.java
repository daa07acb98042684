package io.headrace.kit.config;

import io.headrace.engine.Names;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time, written like {@code 250ms}, {@code 15m} or {@code 1h30m}. */
public final class Durations {
    /** Nine digits of weeks still fit a Duration, and four parts are more than anyone writes. */
    private static final Pattern PART = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d|w)");

    private static final Pattern WHOLE = Pattern.compile("(?:" + PART.pattern() + "){1,4}");

    /** Keeps every duration, and the sum of one with a clock reading, within a long of nanoseconds. */
    private static final Duration LONGEST = Duration.ofDays(100 * 365);

    private Durations() {}

    public static boolean looksLikeOne(String text) {
        return WHOLE.matcher(text).matches();
    }

    public static Duration parse(String text) {
        if (!looksLikeOne(text)) {
            throw new IllegalArgumentException(Names.quote(text)
                    + " is not a length of time. Write it with a unit, like 250ms, 30s, 15m, 12h or 7d.");
        }
        Duration total = Duration.ZERO;
        for (Matcher part = PART.matcher(text); part.find(); ) {
            long amount = Long.parseLong(part.group(1));
            total = total.plus(
                    switch (part.group(2)) {
                        case "ms" -> Duration.ofMillis(amount);
                        case "s" -> Duration.ofSeconds(amount);
                        case "m" -> Duration.ofMinutes(amount);
                        case "h" -> Duration.ofHours(amount);
                        case "d" -> Duration.ofDays(amount);
                        default -> Duration.ofDays(7 * amount);
                    });
        }
        if (total.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(Names.quote(text) + " is over 100 years. Use a shorter time.");
        }
        return total;
    }

    public static String format(Duration duration) {
        long millis = duration.toMillis();
        return millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
    }
}
