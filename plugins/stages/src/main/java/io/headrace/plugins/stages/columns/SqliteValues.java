package io.headrace.plugins.stages.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQLite's rules for its five kinds of value, held as null, Long, Double, String and byte[]. */
final class SqliteValues {
    private static final Pattern NUMBER = Pattern.compile("\\s*([-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?)");
    private static final Pattern WHOLE = Pattern.compile("\\s*([-+]?\\d+)");
    private static final int USUAL_DIGITS = 15;
    private static final int ALL_DIGITS = 17;

    private SqliteValues() {}

    static Long of(boolean truth) {
        return truth ? 1L : 0L;
    }

    /** SQLite has no NaN. */
    static @Nullable Double of(double number) {
        return Double.isNaN(number) ? null : number;
    }

    /** The value as a number. Text gives the number that it starts with, or 0. */
    static Number number(Object value) {
        if (value instanceof Number number) {
            return number;
        }
        Matcher found = NUMBER.matcher(text(value));
        return found.lookingAt() ? parse(found.group(1)) : Long.valueOf(0);
    }

    static Number parse(String digits) {
        try {
            return Long.valueOf(digits);
        } catch (NumberFormatException notWhole) {
            return Double.valueOf(digits);
        }
    }

    static double real(Object value) {
        return number(value).doubleValue();
    }

    static long whole(Object value) {
        if (value instanceof Number number) {
            return number.longValue();
        }
        Matcher found = WHOLE.matcher(text(value));
        return found.lookingAt() ? parse(found.group(1)).longValue() : 0;
    }

    static boolean isTrue(@Nullable Object value) {
        return value != null && real(value) != 0;
    }

    static String text(Object value) {
        return value instanceof byte[] bytes
                ? new String(bytes, UTF_8)
                : value instanceof Double real ? print(real) : value.toString();
    }

    static byte[] bytes(Object value) {
        return value instanceof byte[] bytes ? bytes : text(value).getBytes(UTF_8);
    }

    static String type(@Nullable Object value) {
        return value == null
                ? "null"
                : value instanceof Long
                        ? "integer"
                        : value instanceof Double ? "real" : value instanceof String ? "text" : "blob";
    }

    /** Numbers come before text, and text before blobs. Nothing is converted. */
    static int compare(Object left, Object right) {
        if (rank(left) != rank(right)) {
            return rank(left) - rank(right);
        }
        if (left instanceof Long first && right instanceof Long second) {
            return first.compareTo(second);
        }
        if (left instanceof Number first && right instanceof Number second) {
            return first.doubleValue() != second.doubleValue()
                    ? Double.compare(first.doubleValue(), second.doubleValue())
                    : Double.isInfinite(first.doubleValue()) ? 0 : exact(first).compareTo(exact(second));
        }
        return Arrays.compareUnsigned(bytes(left), bytes(right));
    }

    static boolean isSame(@Nullable Object left, @Nullable Object right) {
        return (left == null || right == null) ? (left == null && right == null) : compare(left, right) == 0;
    }

    /** Changes the case of ASCII letters only. */
    static String fold(String text, boolean toUpper) {
        char[] chars = text.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            chars[i] = chars[i] >= 0x80
                    ? chars[i]
                    : toUpper ? Character.toUpperCase(chars[i]) : Character.toLowerCase(chars[i]);
        }
        return new String(chars);
    }

    private static int rank(Object value) {
        return value instanceof Number ? 0 : value instanceof String ? 1 : 2;
    }

    private static BigDecimal exact(Number number) {
        return number instanceof Long whole ? BigDecimal.valueOf(whole) : new BigDecimal(number.doubleValue());
    }

    private static String print(double real) {
        if (real == 0 || Double.isInfinite(real)) {
            return real == 0 ? "0.0" : real > 0 ? "Inf" : "-Inf";
        }
        BigDecimal rounded = new BigDecimal(real).round(new MathContext(USUAL_DIGITS));
        rounded = (rounded.doubleValue() == real ? rounded : new BigDecimal(real).round(new MathContext(ALL_DIGITS)))
                .stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        boolean isPlain = exponent >= -4 && exponent < ALL_DIGITS;
        String digits = (isPlain ? rounded : rounded.movePointLeft(exponent)).toPlainString();
        return digits
                + (digits.contains(".") ? "" : ".0")
                + (isPlain ? "" : String.format(Locale.ROOT, "e%+03d", exponent));
    }
}
