package io.headrace.plugins.stages.columns;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** LIKE and GLOB, in time that is bounded by the product of the two lengths. */
final class Wildcards {
    static final int NO_ESCAPE = -1;

    @SuppressWarnings("UnnecessaryLambda") // A marker, which is compared by identity.
    private static final IntPredicate ANY_RUN = unused -> true;

    private Wildcards() {}

    static boolean like(String pattern, String text, int escape) {
        int[] points = pattern.codePoints().toArray();
        List<IntPredicate> parts = new ArrayList<>();
        for (int i = 0; i < points.length; i++) {
            boolean isEscaped = points[i] == escape;
            if (isEscaped && ++i == points.length) {
                return false;
            }
            int wanted = lower(points[i]);
            parts.add(
                    !isEscaped && wanted == '%'
                            ? ANY_RUN
                            : !isEscaped && wanted == '_' ? found -> true : found -> lower(found) == wanted);
        }
        return matches(parts, text);
    }

    static boolean glob(String pattern, String text) {
        int[] points = pattern.codePoints().toArray();
        List<IntPredicate> parts = new ArrayList<>();
        for (int i = 0; i < points.length; i++) {
            int wanted = points[i];
            if (wanted != '[') {
                parts.add(wanted == '*' ? ANY_RUN : found -> wanted == '?' || found == wanted);
                continue;
            }
            boolean isNegated = i + 1 < points.length && points[i + 1] == '^';
            int start = i + (isNegated ? 2 : 1);
            i = start + 1;
            while (i < points.length && points[i] != ']') {
                i++;
            }
            if (i >= points.length) {
                return false;
            }
            int[] set = Arrays.copyOfRange(points, start, i);
            parts.add(found -> holds(set, found) != isNegated);
        }
        return matches(parts, text);
    }

    private static boolean holds(int[] set, int point) {
        for (int i = 0; i < set.length; i++) {
            boolean isRange = i + 2 < set.length && set[i + 1] == '-' && set[i] != ']';
            if (point == set[i] || (isRange && point >= set[i] && point <= set[i + 2])) {
                return true;
            }
            i += isRange ? 2 : 0;
        }
        return false;
    }

    @SuppressWarnings("ReferenceEquality") // ANY_RUN is a marker.
    private static boolean matches(List<IntPredicate> parts, String text) {
        int[] points = text.codePoints().toArray();
        int part = 0;
        int afterRun = -1;
        int runEnd = 0;
        for (int at = 0; at < points.length; ) {
            if (part < parts.size() && parts.get(part) == ANY_RUN) {
                afterRun = ++part;
                runEnd = at;
            } else if (part < parts.size() && parts.get(part).test(points[at])) {
                part++;
                at++;
            } else if (afterRun >= 0) {
                part = afterRun;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        return parts.subList(part, parts.size()).stream().allMatch(left -> left == ANY_RUN);
    }

    private static int lower(int point) {
        return point >= 'A' && point <= 'Z' ? point + ('a' - 'A') : point;
    }
}
