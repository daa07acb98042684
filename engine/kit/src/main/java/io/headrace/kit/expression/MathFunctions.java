package io.headrace.kit.expression;

import io.headrace.engine.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleUnaryOperator;

/** {@code math:}. Null gives null, and numbers of different types widen. */
final class MathFunctions {
    /** As many as a decimal's scale may have in {@code convert}. */
    private static final int MOST_DIGITS = 1000;

    private MathFunctions() {}

    static void addTo(Library library) {
        library.addInPlace("math:abs(n)", call -> {
            Value n = call.value(0);
            return n.isNull()
                    ? n
                    : n.isDecimal()
                            ? call.out.set(n.decimal().abs())
                            : n.isFloating()
                                    ? call.out.setFraction(Math.abs(n.fraction()))
                                    : call.out.setWhole(Math.abs(n.whole()));
        });
        library.addInPlace("math:ceil(n)", call -> toward(call, RoundingMode.CEILING, Math::ceil));
        library.addInPlace("math:floor(n)", call -> toward(call, RoundingMode.FLOOR, Math::floor));
        library.addInPlace("math:round(n)", call -> {
            Value n = call.value(0);
            if (n.isDecimal()) {
                return call.out.set(n.decimal().add(new BigDecimal("0.5")).setScale(0, RoundingMode.FLOOR));
            }
            return n.isNull() ? n : call.out.setWhole(n.isFloating() ? Math.round(n.fraction()) : n.whole());
        });
        library.addInPlace("math:roundTo(n, digits)", MathFunctions::roundTo);
        library.addInPlace("math:max(a, b)", call -> extreme(call.value(0), call.value(1), true, call.out));
        library.addInPlace("math:min(a, b)", call -> extreme(call.value(0), call.value(1), false, call.out));
    }

    static Value extreme(Value a, Value b, boolean greatest, Value out) {
        if (a.isNull() || b.isNull()) {
            return out.setNull();
        }
        if (a.isDecimal() || b.isDecimal()) {
            return out.set(greatest ? a.decimal().max(b.decimal()) : a.decimal().min(b.decimal()));
        }
        if (a.isFloating() || b.isFloating()) {
            return out.setFraction(
                    greatest ? Math.max(a.fraction(), b.fraction()) : Math.min(a.fraction(), b.fraction()));
        }
        return out.setWhole(greatest ? Math.max(a.whole(), b.whole()) : Math.min(a.whole(), b.whole()));
    }

    /** Rounds the number as it is written, so that 2.675 gives 2.68 although the nearest double is below it. */
    private static Value roundTo(FunctionCall call) {
        Value n = call.value(0);
        int digits = call.integer(1);
        if (digits != call.value(1).fraction() || digits < -MOST_DIGITS || digits > MOST_DIGITS) {
            throw call.value(1).isNot("a whole number from -" + MOST_DIGITS + " to " + MOST_DIGITS);
        }
        if (n.isNull()) {
            return n;
        }
        BigDecimal rounded = n.decimal().setScale(digits, RoundingMode.HALF_UP);
        return n.isDecimal()
                ? call.out.set(rounded.setScale(Math.max(0, digits)))
                : n.isFloating()
                        ? call.out.setFraction(rounded.doubleValue())
                        : rounded.toBigInteger().bitLength() < Long.SIZE
                                ? call.out.setWhole(rounded.longValue())
                                : call.out.set(rounded.setScale(0));
    }

    private static Value toward(FunctionCall call, RoundingMode mode, DoubleUnaryOperator round) {
        Value n = call.value(0);
        return n.isNull()
                ? n
                : n.isDecimal()
                        ? call.out.set(n.decimal().setScale(0, mode))
                        : call.out.setFraction(round.applyAsDouble(n.fraction()));
    }
}
