package io.headrace.engine.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headrace.engine.RecordFault;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** Reads numbers out of ASCII. The usual ones allocate nothing. Bad text throws {@link NumberFormatException}. */
final class Numbers {
    /** Every whole number of this many digits fits a long. */
    static final int SAFE_LONG_DIGITS = 18;

    /** Up to this many digits and their power of ten are exact as doubles, so their quotient is correctly rounded. */
    private static final int EXACT_DOUBLE_DIGITS = 15;

    /** Arithmetic on decimals is quadratic in their digits, so a record must not choose how many. */
    private static final int MAX_DECIMAL_DIGITS = 1000;

    private static final double[] POWERS = DoubleStream.iterate(1, power -> power * 10)
            .limit(EXACT_DOUBLE_DIGITS + 1)
            .toArray();
    private static final Pattern FORM = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");

    private Numbers() {}

    static boolean looksFractional(byte[] text, int start, int end) {
        for (int at = start; at < end; at++) {
            if (text[at] == '.' || (text[at] | 0x20) == 'e') {
                return true;
            }
        }
        return false;
    }

    static long whole(byte[] text, int start, int end) {
        int first = text[start] == '-' ? start + 1 : start;
        long number = 0;
        int at = first;
        for (; at < end && text[at] >= '0' && text[at] <= '9'; at++) {
            number = number * 10 + text[at] - '0';
        }
        if (at == end && end > first && end - first <= SAFE_LONG_DIGITS) {
            return first > start ? -number : number;
        }
        return Long.parseLong(new String(text, start, end - start, ISO_8859_1));
    }

    static double fraction(byte[] text, int start, int end) {
        int first = text[start] == '-' ? start + 1 : start;
        long digits = 0;
        int point = -1;
        int at = first;
        for (; at < end; at++) {
            if (text[at] >= '0' && text[at] <= '9') {
                digits = digits * 10 + text[at] - '0';
            } else if (text[at] == '.' && point < 0 && at > first) {
                point = at;
            } else {
                break;
            }
        }
        if (at == end && end > first && end - first <= EXACT_DOUBLE_DIGITS) {
            double number = (double) digits / POWERS[point < 0 ? 0 : end - point - 1];
            return first > start ? -number : number;
        }
        return Double.parseDouble(checked(new String(text, start, end - start, ISO_8859_1)));
    }

    static BigDecimal decimal(String text) {
        BigDecimal number = text.length() > MAX_DECIMAL_DIGITS ? null : new BigDecimal(checked(text));
        if (number == null || Math.abs((long) number.scale()) > MAX_DECIMAL_DIGITS) {
            throw RecordFault.evaluation(
                    "A decimal has over " + MAX_DECIMAL_DIGITS + " digits. Copy it rather than compute with it.");
        }
        return number;
    }

    /** Java's own parser would also take {@code 1d}, {@code 0x1p3} and spaces. */
    private static String checked(String text) {
        if (!FORM.matcher(text).matches()) {
            throw new NumberFormatException(text);
        }
        return text;
    }
}
