package io.headrace.plugins.stages.columns;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headrace.engine.RecordFault;
import io.headrace.kit.Digests;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The functions that give null when any argument is null. */
final class Functions {
    /** The default limit on a record. */
    private static final int MAX_BLOB_BYTES = 32 << 20;

    private static final int MAX_ROUNDED_DIGITS = 30;

    @FunctionalInterface
    interface SqlFunctionBody {
        @Nullable
        Object apply(List<Object> arguments);
    }

    static final Map<String, Calls.SqlFunction> ALL = new TreeMap<>();

    static {
        add("CONCAT", 2, 2, given -> text(given, 0) + text(given, 1));
        add("INSTR", 2, 2, Functions::instr);
        add(
                "LENGTH",
                1,
                1,
                given -> given.get(0) instanceof byte[] bytes
                        ? bytes.length
                        : text(given, 0).codePoints().count());
        add("SUBSTR", 2, 3, Functions::substr);
        add("LOWER", 1, 1, given -> SqliteValues.fold(text(given, 0), false));
        add("UPPER", 1, 1, given -> SqliteValues.fold(text(given, 0), true));
        add(
                "UNICODE",
                1,
                1,
                given -> text(given, 0).isEmpty()
                        ? null
                        : (Object) (long) text(given, 0).codePointAt(0));
        add("TRIM", 1, 2, given -> trim(given, true, true));
        add("LTRIM", 1, 2, given -> trim(given, true, false));
        add("RTRIM", 1, 2, given -> trim(given, false, true));

        add("REPLACE_CHARS", 3, 3, Functions::replaceChars);
        add("REPLACE_PREFIX", 3, 3, given -> replacePrefix(given, text(given, 2)));
        add("REPLACE_SUFFIX", 3, 3, given -> replaceSuffix(given, text(given, 2)));
        add("REMOVE_PREFIX", 2, 2, given -> replacePrefix(given, ""));
        add("REMOVE_SUFFIX", 2, 2, given -> replaceSuffix(given, ""));
        add(
                "ABS",
                1,
                1,
                given -> given.get(0) instanceof Long whole
                        ? (Object) Math.absExact(whole)
                        : (Object) Math.abs(SqliteValues.real(given.get(0))));
        add("MAX", 2, Integer.MAX_VALUE, given -> Collections.max(given, SqliteValues::compare));
        add(
                "MIN",
                2,
                Integer.MAX_VALUE,
                given -> given.stream()
                        .reduce((best, next) -> SqliteValues.compare(best, next) >= 0 ? next : best)
                        .orElseThrow());
        add("ROUND", 1, 2, Functions::round);
        add("RANDOM", 0, 0, given -> ThreadLocalRandom.current().nextLong());
        add("RANDOM_BLOB", 1, 1, given -> {
            byte[] bytes = blob(given, 1);
            ThreadLocalRandom.current().nextBytes(bytes);
            return bytes;
        });
        add("ZERO_BLOB", 1, 1, given -> blob(given, 0));
        add(
                "SHA256",
                1,
                1,
                given -> HexFormat.of().formatHex(Digests.sha256().digest(SqliteValues.bytes(given.get(0)))));
        add("DATE", 1, 1, given -> Dates.format("%Y-%m-%d", given.get(0)));
        add("TIME", 1, 1, given -> Dates.format("%H:%M:%S", given.get(0)));
        add("DATETIME", 1, 1, given -> Dates.format("%Y-%m-%d %H:%M:%S", given.get(0)));
        add("JULIANDAY", 1, 1, given -> Dates.julianDay(given.get(0)));
        add("STRFTIME", 2, 2, given -> Dates.format(text(given, 0), given.get(1)));
        add("LIKE", 2, 3, Functions::like);
        add("GLOB", 2, 2, given -> SqliteValues.of(Wildcards.glob(text(given, 0), text(given, 1))));
    }

    private Functions() {}

    private static void add(String name, int least, int most, SqlFunctionBody body) {
        ALL.put(name, new Calls.SqlFunction(least, most, terms -> Calls.strict(body, terms)));
    }

    private static String text(List<Object> given, int index) {
        return SqliteValues.text(given.get(index));
    }

    private static Object instr(List<Object> given) {
        boolean inBytes = given.get(0) instanceof byte[] && given.get(1) instanceof byte[];
        String within = inBytes ? new String(SqliteValues.bytes(given.get(0)), ISO_8859_1) : text(given, 0);
        int at = within.indexOf(inBytes ? new String(SqliteValues.bytes(given.get(1)), ISO_8859_1) : text(given, 1));
        return at < 0 ? 0L : within.codePointCount(0, at) + 1L;
    }

    private static Object substr(List<Object> given) {
        boolean inBytes = given.get(0) instanceof byte[];
        int[] points = (inBytes ? new String(SqliteValues.bytes(given.get(0)), ISO_8859_1) : text(given, 0))
                .codePoints()
                .toArray();
        long start = bounded(SqliteValues.whole(given.get(1)));
        long count = given.size() > 2 ? bounded(SqliteValues.whole(given.get(2))) : Long.MAX_VALUE / 2;
        long anchor = start < 0 ? points.length + start : start - 1;
        int from = (int) Math.max(0, Math.min(points.length, Math.min(anchor, anchor + count)));
        int to = (int) Math.max(0, Math.min(points.length, Math.max(anchor, anchor + count)));
        String part = new String(points, from, to - from);
        return inBytes ? part.getBytes(ISO_8859_1) : part;
    }

    /** Clamps a number so that two of them can be added without overflow. */
    private static long bounded(long number) {
        return Math.max(Long.MIN_VALUE / 4, Math.min(number, Long.MAX_VALUE / 4));
    }

    private static String trim(List<Object> given, boolean atStart, boolean atEnd) {
        String set = given.size() > 1 ? text(given, 1) : " ";
        int[] points = text(given, 0).codePoints().toArray();
        int from = 0;
        int to = points.length;
        while (atStart && from < to && set.indexOf(points[from]) >= 0) {
            from++;
        }
        while (atEnd && from < to && set.indexOf(points[to - 1]) >= 0) {
            to--;
        }
        return new String(points, from, to - from);
    }

    private static String replaceChars(List<Object> given) {
        List<Integer> from = text(given, 1).codePoints().boxed().toList();
        int[] to = text(given, 2).codePoints().toArray();
        StringBuilder out = new StringBuilder();
        text(given, 0).codePoints().forEach(point -> {
            int index = from.indexOf(point);
            if (index < 0 || to.length > 0) {
                out.appendCodePoint(index < 0 ? point : to[index < to.length ? index : 0]);
            }
        });
        return out.toString();
    }

    private static String replacePrefix(List<Object> given, String replacement) {
        String text = text(given, 0);
        return text.startsWith(text(given, 1))
                ? replacement + text.substring(text(given, 1).length())
                : text;
    }

    private static String replaceSuffix(List<Object> given, String replacement) {
        String text = text(given, 0);
        return text.endsWith(text(given, 1))
                ? text.substring(0, text.length() - text(given, 1).length()) + replacement
                : text;
    }

    private static Object round(List<Object> given) {
        double number = SqliteValues.real(given.get(0));
        int digits = given.size() > 1
                ? (int) Math.max(0, Math.min(MAX_ROUNDED_DIGITS, SqliteValues.whole(given.get(1))))
                : 0;
        return Double.isInfinite(number)
                ? number
                : new BigDecimal(number).setScale(digits, RoundingMode.HALF_UP).doubleValue();
    }

    private static byte[] blob(List<Object> given, int least) {
        long size = Math.max(least, SqliteValues.whole(given.get(0)));
        if (size > MAX_BLOB_BYTES) {
            throw RecordFault.evaluation("A blob of " + size + " bytes is too large for a record.");
        }
        return new byte[(int) size];
    }

    private static Object like(List<Object> given) {
        if (given.size() > 2 && text(given, 2).codePoints().count() != 1) {
            throw RecordFault.evaluation("The ESCAPE of LIKE must be one character.");
        }
        return SqliteValues.of(Wildcards.like(
                text(given, 0),
                text(given, 1),
                given.size() > 2 ? text(given, 2).codePointAt(0) : Wildcards.NO_ESCAPE));
    }
}
