package io.headrace.plugins.stages.columns;

import org.jspecify.annotations.Nullable;

/** The operators that give null when either side is null. */
final class Arithmetic {
    private Arithmetic() {}

    static @Nullable Object apply(String operator, Object left, Object right) {
        return switch (operator) {
            case "||" -> SqliteValues.text(left) + SqliteValues.text(right);
            case "&" -> SqliteValues.whole(left) & SqliteValues.whole(right);
            case "|" -> SqliteValues.whole(left) | SqliteValues.whole(right);
            case "<<", ">>" -> shift(SqliteValues.whole(left), SqliteValues.whole(right), operator.equals("<<"));
            case "<" -> SqliteValues.of(SqliteValues.compare(left, right) < 0);
            case "<=" -> SqliteValues.of(SqliteValues.compare(left, right) <= 0);
            case ">" -> SqliteValues.of(SqliteValues.compare(left, right) > 0);
            case ">=" -> SqliteValues.of(SqliteValues.compare(left, right) >= 0);
            case "=", "==" -> SqliteValues.of(SqliteValues.compare(left, right) == 0);
            case "!=", "<>" -> SqliteValues.of(SqliteValues.compare(left, right) != 0);
            case "%" -> remainder(left, right);
            default -> calculate(operator.charAt(0), SqliteValues.number(left), SqliteValues.number(right));
        };
    }

    private static @Nullable Object calculate(char operator, Number left, Number right) {
        if (operator == '/' && right.doubleValue() == 0) {
            return null;
        }
        if (left instanceof Long first && right instanceof Long second) {
            try {
                return switch (operator) {
                    case '+' -> Math.addExact(first, second);
                    case '-' -> Math.subtractExact(first, second);
                    case '*' -> Math.multiplyExact(first, second);
                    default -> second == -1 ? Math.negateExact(first) : first / second;
                };
            } catch (ArithmeticException overflow) {
                return calculate(operator, left.doubleValue(), right.doubleValue());
            }
        }
        double first = left.doubleValue();
        double second = right.doubleValue();
        return SqliteValues.of(
                operator == '+'
                        ? first + second
                        : operator == '-' ? first - second : operator == '*' ? first * second : first / second);
    }

    private static @Nullable Object remainder(Object left, Object right) {
        if (SqliteValues.whole(right) == 0) {
            return null;
        }
        long rest = SqliteValues.whole(left) % SqliteValues.whole(right);
        return SqliteValues.number(left) instanceof Long && SqliteValues.number(right) instanceof Long
                ? (Object) rest
                : (Object) (double) rest;
    }

    private static long shift(long bits, long by, boolean toTheLeft) {
        int distance = by <= -Long.SIZE || by >= Long.SIZE ? Long.SIZE : (int) Math.abs(by);
        if (toTheLeft == (by >= 0)) {
            return distance == Long.SIZE ? 0 : bits << distance;
        }
        return bits >> Math.min(distance, Long.SIZE - 1);
    }
}
