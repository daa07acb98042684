package io.headrace.kit.expression;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** The operators, with the coercions of the JSP 2.0 expression language. */
final class Operators {
    private Operators() {}

    /** Text and expressions side by side, as one string. */
    static ExpressionNode join(List<ExpressionNode> parts) {
        ExpressionNode[] nodes = parts.toArray(ExpressionNode[]::new);
        Value out = new Value();
        return context -> {
            TextBuffer text = out.beginText();
            for (ExpressionNode node : nodes) {
                node.evaluate(context).writeText(text);
            }
            return out.endText();
        };
    }

    static ExpressionNode unary(String operator, ExpressionNode operand) {
        Value out = new Value();
        return switch (operator) {
            case "-" -> context -> negate(operand.evaluate(context), out);
            case "empty" -> context -> out.setBoolean(isEmpty(operand.evaluate(context)));
            default -> context -> out.setBoolean(!operand.evaluate(context).bool());
        };
    }

    static ExpressionNode binary(String operator, ExpressionNode left, ExpressionNode right) {
        Value out = new Value();
        return switch (operator) {
            case "||", "or" ->
                context -> out.setBoolean(
                        left.evaluate(context).bool() || right.evaluate(context).bool());
            case "&&", "and" ->
                context -> out.setBoolean(
                        left.evaluate(context).bool() && right.evaluate(context).bool());
            case "==", "eq" ->
                context -> out.setBoolean(Comparisons.areEqual(left.evaluate(context), right.evaluate(context)));
            case "!=", "ne" ->
                context -> out.setBoolean(!Comparisons.areEqual(left.evaluate(context), right.evaluate(context)));
            case "<", "lt" -> ordering(left, right, order -> order == -1);
            case ">", "gt" -> ordering(left, right, order -> order == 1);
            case "<=", "le" -> ordering(left, right, order -> order == -1 || order == 0);
            case ">=", "ge" -> ordering(left, right, order -> order == 1 || order == 0);
            default -> {
                char symbol = operator.equals("div") ? '/' : operator.equals("mod") ? '%' : operator.charAt(0);
                yield context -> arithmetic(symbol, left.evaluate(context), right.evaluate(context), out);
            }
        };
    }

    /** {@code a[b]} and {@code a.b}, which read maps and lists and never Java objects. */
    static ExpressionNode member(ExpressionNode container, ExpressionNode key) {
        Value out = new Value();
        return context -> {
            Value whole = container.evaluate(context);
            Value which = key.evaluate(context);
            if (whole.isNull() || which.isNull()) {
                return out.setNull();
            }
            if (whole.object() instanceof Map<?, ?> map) {
                return out.set(map.get(which.string()));
            }
            if (whole.object() instanceof List<?> list) {
                return out.set(
                        which.whole() >= 0 && which.whole() < list.size() ? list.get((int) which.whole()) : null);
            }
            throw whole.isNot("a map or a list");
        };
    }

    static Value arithmetic(char operator, Value left, Value right, Value out) {
        if (left.isDecimal() || right.isDecimal()) {
            return out.set(decimal(operator, left.decimal(), right.decimal()));
        }
        if (operator == '+' && (isWord(left) || isWord(right))) {
            throw (isWord(left) ? left : right)
                    .isNot("a number, and + never joins text. Use str:concat, or write ${a}${b}");
        }
        if (operator == '/' || left.isFloating() || right.isFloating()) {
            double a = left.fraction();
            double b = right.fraction();
            return out.setFraction(
                    operator == '+'
                            ? a + b
                            : operator == '-' ? a - b : operator == '*' ? a * b : operator == '/' ? a / b : a % b);
        }
        long a = left.whole();
        long b = right.whole();
        if (operator == '%' && b == 0) {
            throw RecordFault.evaluation("The right side of % is zero.");
        }
        return out.setWhole(operator == '+' ? a + b : operator == '-' ? a - b : operator == '*' ? a * b : a % b);
    }

    private static boolean isWord(Value value) {
        return value.kind() == Value.Kind.TEXT
                && !value.isEmptyText()
                && "0123456789+-.".indexOf(value.textBytes()[value.textStart()]) < 0;
    }

    private static BigDecimal decimal(char operator, BigDecimal a, BigDecimal b) {
        return switch (operator) {
            case '+' -> a.add(b);
            case '-' -> a.subtract(b);
            case '*' -> a.multiply(b);
            case '/' -> a.divide(b, MathContext.DECIMAL128);
            default -> a.remainder(b);
        };
    }

    private static ExpressionNode ordering(ExpressionNode left, ExpressionNode right, IntPredicate holds) {
        Value out = new Value();
        return context ->
                out.setBoolean(holds.test(Comparisons.order(left.evaluate(context), right.evaluate(context))));
    }

    private static Value negate(Value value, Value out) {
        return value.isDecimal()
                ? out.set(value.decimal().negate())
                : value.isFloating() ? out.setFraction(-value.fraction()) : out.setWhole(-value.whole());
    }

    private static boolean isEmpty(Value value) {
        if (value.kind() != Value.Kind.OBJECT) {
            return value.isEmptyText();
        }
        Object object = value.object();
        return (object instanceof Map<?, ?> map && map.isEmpty())
                || (object instanceof List<?> list && list.isEmpty())
                || (object instanceof byte[] bytes && bytes.length == 0);
    }
}
