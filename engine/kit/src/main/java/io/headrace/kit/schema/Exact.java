package io.headrace.kit.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonCursor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.ToLongFunction;

/** Takes a cell as a schema's type. Whatever would have to be rounded or cut is a {@link RecordFault}. */
public final class Exact {
    /** A decimal of this many digits survives the way through a double, or a float. */
    private static final int SAFE_DOUBLE_DIGITS = 15;

    private static final int SAFE_FLOAT_DIGITS = 6;

    /** And this many tell every double, or float, from its neighbours. */
    private static final int FULL_DOUBLE_DIGITS = 17;

    private static final int FULL_FLOAT_DIGITS = 9;
    /** Past any double written out in full. Comparing a longer number would take very long. */
    private static final int MAX_NUMBER_CHARS = 400;

    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private static final String USUAL_MOMENT = "0000-00-00T00:00:00.000000000";

    private Exact() {}

    public static boolean bool(JsonCursor cell) {
        if (!cell.isBoolean()) {
            throw cell.mismatch("true or false");
        }
        return cell.json()[cell.start()] == 't';
    }

    public static long whole(JsonCursor cell, long least, long most) {
        if (cell.isNumber()) {
            Value value = cell.value();
            BigDecimal other =
                    value.kind() == Value.Kind.WHOLE ? null : value.decimal().stripTrailingZeros();
            if (other == null || (other.scale() <= 0 && other.toBigInteger().bitLength() < Long.SIZE)) {
                long number = other == null ? value.whole() : other.longValue();
                if (number >= least && number <= most) {
                    return number;
                }
            }
        }
        throw cell.mismatch("a whole number from " + least + " to " + most);
    }

    public static int integer(JsonCursor cell) {
        return (int) whole(cell, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    public static long whole(JsonCursor cell) {
        return whole(cell, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    public static double fraction(JsonCursor cell) {
        if (isNotFinite(cell)) {
            return Double.parseDouble(cell.value().string());
        }
        if (!cell.isNumber() || !fitsDouble(cell)) {
            throw cell.mismatch("a number that a double holds to its last digit");
        }
        return cell.value().fraction();
    }

    public static float single(JsonCursor cell) {
        if (isNotFinite(cell)) {
            return Float.parseFloat(cell.value().string());
        }
        if (!cell.isNumber() || !fitsFloat(cell)) {
            throw cell.mismatch("a number that a float holds to its last digit");
        }
        return Float.parseFloat(cell.source());
    }

    /** The unscaled value of a decimal. */
    public static BigInteger unscaled(JsonCursor cell, int precision, int scale) {
        if (cell.isNumber()) {
            BigDecimal number = cell.value().decimal().stripTrailingZeros();
            if (number.signum() == 0
                    || (number.scale() <= scale && number.precision() - number.scale() <= precision - scale)) {
                return number.setScale(scale).unscaledValue();
            }
        }
        throw cell.mismatch("a decimal(" + precision + "," + scale + ")");
    }

    /** The same, big-endian, in exactly {@code size} bytes unless that is 0. */
    public static byte[] decimalBytes(JsonCursor cell, int precision, int scale, int size) {
        BigInteger number = unscaled(cell, precision, scale);
        byte[] least = number.toByteArray();
        if (size == 0) {
            return least;
        }
        byte[] bytes = new byte[size];
        Arrays.fill(bytes, (byte) (number.signum() < 0 ? -1 : 0));
        System.arraycopy(least, 0, bytes, size - least.length, least.length);
        return bytes;
    }

    /** A string. With {@code anything}, another value is its JSON. */
    public static Value text(JsonCursor cell, boolean anything) {
        if (cell.isText()) {
            return cell.value();
        }
        if (!anything && !(cell.isMap() && cell.open().next() == null)) { // No schema can be made for an empty map.

            throw cell.mismatch("a string");
        }
        Value value = cell.value();
        value.beginText().append(cell.json(), cell.start(), cell.end());
        return value.endText();
    }

    /** A byte array, or a string's UTF-8. {@code size} is 0 if any will do. */
    public static byte[] bytes(JsonCursor cell, int size) {
        String text = cell.isText() ? cell.value().string() : null;
        byte[] bytes = text == null
                ? null
                : cell.notedType() == FieldType.BYTE_ARRAY ? Base64.getDecoder().decode(text) : text.getBytes(UTF_8);
        if (bytes == null || (size > 0 && bytes.length != size)) {
            throw cell.mismatch(size > 0 ? size + " bytes" : "bytes");
        }
        return bytes;
    }

    public static byte[] uuid(JsonCursor cell) {
        String text = cell.isText() ? cell.value().string() : "";
        if (!text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            throw cell.mismatch("a UUID");
        }
        return HexFormat.of().parseHex(text.replace("-", ""));
    }

    /** Times are taken as ISO 8601, or as numbers that are in the schema's units already. */
    public static int days(JsonCursor cell) {
        return cell.isNumber()
                ? integer(cell)
                : (int) parse(
                        cell,
                        "a date such as 2026-12-25",
                        text -> Math.toIntExact(LocalDate.parse(text).toEpochDay()));
    }

    public static long timeOfDay(JsonCursor cell, long perSecond) {
        if (cell.isNumber()) {
            return whole(cell, 0, 86_400 * perSecond - 1);
        }
        return parse(cell, "a time of day" + within(perSecond), text -> {
            LocalTime time = LocalTime.parse(text);
            return units(time.toSecondOfDay(), time.get(ChronoField.NANO_OF_SECOND), perSecond);
        });
    }

    /** One with no offset is in UTC. */
    public static long moment(JsonCursor cell, long perSecond) {
        if (cell.isNumber()) {
            return whole(cell);
        }
        return parse(cell, "an ISO 8601 time" + within(perSecond), text -> {
            Instant moment = instant(text);
            return units(moment.getEpochSecond(), moment.getNano(), perSecond);
        });
    }

    public static Instant instant(String text) {
        int end = text.endsWith("Z") ? text.length() - 1 : text.length();
        if (end >= 19
                && end <= 29
                && end != 20
                && hasUsualForm(text, end)) { // The JDK's parser takes ten times as long.
            int nanos = number(text, 20, end);
            for (int digits = Math.max(end - 20, 0); digits < 9; digits++) {
                nanos *= 10;
            }
            return LocalDateTime.of(
                            number(text, 0, 4),
                            number(text, 5, 7),
                            number(text, 8, 10),
                            number(text, 11, 13),
                            number(text, 14, 16),
                            number(text, 17, 19),
                            nanos)
                    .toInstant(ZoneOffset.UTC);
        }
        return Trees.instant(text);
    }

    /** Whether a float holds this number to its last digit. */
    public static boolean fitsFloat(JsonCursor cell) {
        if (isShort(cell, SAFE_FLOAT_DIGITS)) {
            return true;
        }
        float number = Float.parseFloat(cell.source());
        return Float.isFinite(number)
                && cell.end() - cell.start() < MAX_NUMBER_CHARS
                && reads(number, NumberOutput.toString(number, true), cell, FULL_FLOAT_DIGITS);
    }

    /** Whether a double holds this number to its last digit. */
    public static boolean fitsDouble(JsonCursor cell) {
        if (isShort(cell, SAFE_DOUBLE_DIGITS)) {
            return true;
        }
        double number = Double.parseDouble(cell.source());
        // Java up to 18 prints some doubles with a digit too many.
        return Double.isFinite(number)
                && cell.end() - cell.start() < MAX_NUMBER_CHARS
                && (reads(number, NumberOutput.toString(number, true), cell, FULL_DOUBLE_DIGITS)
                        || Double.toString(number).equals(cell.source()));
    }

    private static boolean hasUsualForm(String text, int end) {
        for (int i = 0; i < end; i++) {
            char wanted = USUAL_MOMENT.charAt(i);
            char found = text.charAt(i);
            if (wanted == '0' ? found < '0' || found > '9' : found != wanted) {
                return false;
            }
        }
        return true;
    }

    /** The caller has checked that these are digits, which makes this three times as quick as {@link Integer#parseInt}. */
    private static int number(String text, int start, int end) {
        int number = 0;
        for (int i = start; i < end; i++) {
            number = number * 10 + text.charAt(i) - '0';
        }
        return number;
    }

    private static boolean isNotFinite(JsonCursor cell) {
        return cell.isText() && cell.value().string().matches("NaN|-?Infinity");
    }

    private static boolean isShort(JsonCursor cell, int digits) {
        for (int at = cell.start(); at < cell.end(); at++) {
            if (cell.json()[at] > '9') { // An exponent.
                return false;
            }
        }
        return cell.end() - cell.start() <= digits;
    }

    /** Whether the cell is how some program would print this number: at its shortest, or to so many digits. */
    private static boolean reads(double number, String shortest, JsonCursor cell, int mostDigits) {
        String text = cell.source();
        if (text.equals(shortest)) {
            return true;
        }
        try {
            BigDecimal written = new BigDecimal(text).stripTrailingZeros();
            BigDecimal held = new BigDecimal(number);
            boolean isFraction = text.chars().anyMatch(c -> c == '.' || c > '9');
            return written.compareTo(held) == 0
                    || (isFraction && written.compareTo(new BigDecimal(shortest)) == 0)
                    || (isFraction
                            && written.precision() <= mostDigits
                            && written.compareTo(held.round(new MathContext(written.precision()))) == 0);
        } catch (NumberFormatException hugeExponent) {
            return false;
        }
    }

    private static long units(long seconds, int nanos, long perSecond) {
        if (nanos % (NANOS_PER_SECOND / perSecond) != 0) {
            throw new ArithmeticException();
        }
        return Math.addExact(Math.multiplyExact(seconds, perSecond), nanos / (NANOS_PER_SECOND / perSecond));
    }

    private static String within(long perSecond) {
        return perSecond == 1000
                ? " in whole milliseconds"
                : perSecond == 1_000_000 ? " in whole microseconds" : " that fits 64 bits of nanoseconds";
    }

    private static long parse(JsonCursor cell, String wanted, ToLongFunction<String> parser) {
        try {
            return parser.applyAsLong(cell.isText() ? cell.value().string() : "");
        } catch (DateTimeException | ArithmeticException e) {
            throw cell.mismatch(wanted);
        }
    }
}
