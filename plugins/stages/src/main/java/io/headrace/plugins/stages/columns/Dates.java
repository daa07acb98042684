package io.headrace.plugins.stages.columns;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.value.TextBuffer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQLite's dates: ISO 8601 text, a time of day, {@code now}, or a Julian day, in UTC and to the millisecond. */
final class Dates {
    private static final long EPOCH_AS_JULIAN_MILLIS = 210_866_760_000_000L;
    private static final long LAST_JULIAN_MILLIS = 464_269_060_799_999L;
    private static final double MILLIS_PER_DAY = 86_400_000;
    private static final Pattern TEXT = Pattern.compile(
            "(?:(-?\\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])[T\\s]*)?(?:([01]\\d|2[0-4]):([0-5]\\d)(?::([0-5]\\d)(\\.\\d+)?)?\\s*(?:[zZ]|([-+])(0\\d|1[0-4]):([0-5]\\d))?\\s*)?");
    private static final Pattern NUMBER = Pattern.compile("\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*");

    private Dates() {}

    static @Nullable Double julianDay(Object value) {
        Long millis = julianMillis(value);
        return millis == null ? null : millis / MILLIS_PER_DAY;
    }

    /** Null for a time that cannot be read, or a code that is not known. */
    static @Nullable String format(String pattern, Object value) {
        Long millis = julianMillis(value);
        if (millis == null) {
            return null;
        }
        LocalDateTime time =
                LocalDateTime.ofInstant(Instant.ofEpochMilli(millis - EPOCH_AS_JULIAN_MILLIS), ZoneOffset.UTC);
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < pattern.length(); i++) {
            String piece = pattern.charAt(i) != '%'
                    ? pattern.substring(i, i + 1)
                    : ++i < pattern.length() ? part(pattern.charAt(i), time, millis) : null;
            if (piece == null) {
                return null;
            }
            out.append(piece);
        }
        return out.toString();
    }

    private static @Nullable String part(char code, LocalDateTime time, long millis) {
        return switch (code) {
            case 'd' -> padded(time.getDayOfMonth(), 2);
            case 'H' -> padded(time.getHour(), 2);
            case 'f' -> padded(time.getSecond(), 2) + "." + padded(Math.floorMod(millis, 1000), 3);
            case 'j' -> padded(time.getDayOfYear(), 3);
            case 'J' ->
                new BigDecimal(millis / MILLIS_PER_DAY)
                        .round(MathContext.DECIMAL64)
                        .stripTrailingZeros()
                        .toPlainString();
            case 'm' -> padded(time.getMonthValue(), 2);
            case 'M' -> padded(time.getMinute(), 2);
            case 's' -> Long.toString(time.toEpochSecond(ZoneOffset.UTC));
            case 'S' -> padded(time.getSecond(), 2);
            case 'w' -> padded(time.getDayOfWeek().getValue() % 7, 1);
            case 'W' -> padded((time.getDayOfYear() + 7 - time.getDayOfWeek().getValue()) / 7, 2);
            case 'Y' -> (time.getYear() < 0 ? "-" : "") + padded(Math.abs(time.getYear()), 4);
            case '%' -> "%";
            default -> null;
        };
    }

    private static String padded(int number, int digits) {
        return new TextBuffer().appendWhole(number, digits).toString();
    }

    private static @Nullable Long julianMillis(Object value) {
        String text = SqliteValues.text(value);
        Matcher parts = TEXT.matcher(text);
        long millis = text.equalsIgnoreCase("now")
                ? System.currentTimeMillis() + EPOCH_AS_JULIAN_MILLIS
                : NUMBER.matcher(text).matches()
                        ? (SqliteValues.real(value) < 0 ? -1 : (long) (SqliteValues.real(value) * MILLIS_PER_DAY + 0.5))
                        : !text.isEmpty() && parts.matches() ? read(parts) : -1;
        return millis < 0 || millis > LAST_JULIAN_MILLIS ? null : millis;
    }

    private static long read(Matcher parts) {
        LocalDate day = parts.group(1) == null
                ? LocalDate.of(2000, 1, 1)
                : LocalDate.of(number(parts, 1), number(parts, 2), 1).plusDays(number(parts, 3) - 1L);
        long offset = (number(parts, 9) * 60L + number(parts, 10)) * ("-".equals(parts.group(8)) ? -1 : 1);
        long minutes = (day.toEpochDay() * 24 + number(parts, 4)) * 60 + number(parts, 5) - offset;
        long fraction =
                parts.group(7) == null ? 0 : Math.min(999, Math.round(Double.parseDouble(parts.group(7)) * 1000));
        return EPOCH_AS_JULIAN_MILLIS + (minutes * 60 + number(parts, 6)) * 1000 + fraction;
    }

    private static int number(Matcher parts, int group) {
        return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
    }
}
