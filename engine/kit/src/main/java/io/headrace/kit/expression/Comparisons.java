package io.headrace.kit.expression;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.value.Value;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Objects;

/** Equality and order. Both sides are coerced to the first type that either has: decimal, double, long, string. */
final class Comparisons {
    /** The order of a null and something else, or of NaN: every comparison of them is false. */
    static final int UNORDERED = 2;

    private Comparisons() {}

    static boolean areEqual(Value left, Value right) {
        if (left.isNull() || right.isNull() || isNumber(left) || isNumber(right)) {
            return order(left, right) == 0;
        }
        if (either(Value.Kind.BOOLEAN, left, right)) {
            return left.bool() == right.bool();
        }
        if (either(Value.Kind.TEXT, left, right)) {
            return Arrays.equals(
                    left.textBytes(),
                    left.textStart(),
                    left.textEnd(),
                    right.textBytes(),
                    right.textStart(),
                    right.textEnd());
        }
        boolean times = left.object() instanceof Temporal && right.object() instanceof Temporal;
        return times ? order(left, right) == 0 : Objects.deepEquals(left.object(), right.object());
    }

    /** -1, 0, 1 or {@link #UNORDERED}. */
    static int order(Value left, Value right) {
        if (left.isNull() || right.isNull()) {
            return left.isNull() && right.isNull() ? 0 : UNORDERED;
        }
        if (left.isDecimal() || right.isDecimal()) {
            return left.decimal().compareTo(right.decimal());
        }
        if (either(Value.Kind.FRACTION, left, right)) {
            double a = left.fraction();
            double b = right.fraction();
            return a < b ? -1 : a > b ? 1 : a == b ? 0 : UNORDERED;
        }
        if (either(Value.Kind.WHOLE, left, right)) {
            return Integer.signum(Long.compare(left.whole(), right.whole()));
        }
        if (either(Value.Kind.TEXT, left, right)) {
            return Integer.signum(left.string().compareTo(right.string()));
        }
        if (either(Value.Kind.BOOLEAN, left, right)) {
            return Integer.signum(Boolean.compare(left.bool(), right.bool()));
        }
        return Integer.signum(requireNonNull(left.instant()).compareTo(right.instant()));
    }

    private static boolean isNumber(Value value) {
        return value.kind() == Value.Kind.WHOLE || value.kind() == Value.Kind.FRACTION || value.isDecimal();
    }

    private static boolean either(Value.Kind kind, Value left, Value right) {
        return left.kind() == kind || right.kind() == kind;
    }
}
