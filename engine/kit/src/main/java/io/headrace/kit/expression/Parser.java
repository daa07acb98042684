package io.headrace.kit.expression;

import io.headrace.engine.RecordFault;
import io.headrace.kit.Suggestions;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compiles an expression's text to nodes, by recursive descent. It is used once. */
final class Parser {
    /** Keeps parsing and evaluating well within a thread's stack. */
    private static final int MAX_DEPTH = 100;

    private static final int MAX_TERMS = 1000;

    /** The binary operators, loosest first. A symbol comes before any that it starts with. */
    private static final List<List<String>> LEVELS = List.of(
            List.of("||", "or"),
            List.of("&&", "and"),
            List.of("==", "!=", "eq", "ne"),
            List.of("<=", ">=", "<", ">", "le", "ge", "lt", "gt"),
            List.of("+", "-"),
            List.of("*", "/", "%", "div", "mod"));

    boolean lone;
    boolean needsRecord;

    @Nullable
    TimeSlot slot;

    final Scope scope;

    /** Where each stretch of plain text and each <code>${...}</code> ends. */
    final List<Integer> pieceEnds = new ArrayList<>();

    /** The values that {@code env:} and {@code runtime:} calls have read from this machine. */
    final List<Object> localValues = new ArrayList<>();

    /** The runtime values that the expression has read by their bare names. */
    final List<String> namedValues = new ArrayList<>();

    /** For each subject that the expression needs, the message for a setting that lacks it. */
    final Map<Subject, String> needs = new EnumMap<>(Subject.class);

    private final String text;
    private final Lexer lexer;
    private int depth;
    private int terms;

    /** Where the first operand of the open expression ended, which is where a forgotten brace most likely belongs. */
    private int firstOperandEnd;

    Parser(String text, Scope scope) {
        this.text = text;
        this.scope = scope;
        this.lexer = new Lexer(text);
    }

    ExpressionNode template() {
        List<ExpressionNode> parts = new ArrayList<>();
        for (int at = 0; at < text.length(); ) {
            int opener = text.indexOf("${", at);
            if (opener == at) {
                parts.add(braced(opener));
                at = lexer.end();
            } else {
                parts.add(ExpressionNode.Constant.of(text.substring(at, opener < 0 ? text.length() : opener)));
                at = opener < 0 ? text.length() : opener;
            }
            pieceEnds.add(at);
        }
        lone = parts.size() == 1 && text.startsWith("${");
        return parts.size() == 1 ? parts.get(0) : Operators.join(parts);
    }

    private ExpressionNode braced(int opener) {
        lexer.moveTo(opener + 2);
        firstOperandEnd = 0;
        try {
            ExpressionNode node = conditional();
            if (lexer.take("}")) {
                return node;
            }
            if (lexer.take("=")) {
                throw lexer.mistake(
                        lexer.end() - 1, "= is not an operator. Compare with ==.", lexer.end(), lexer.end(), "=");
            }
            throw lexer.expected("an operator or }");
        } catch (Mistake mistake) {
            if (firstOperandEnd == 0 || !mistake.isOfSyntax || isClosed(opener)) {
                throw mistake;
            }
            int brace =
                    mistake.offset >= text.length() && lexer.end() > firstOperandEnd ? text.length() : firstOperandEnd;
            throw lexer.mistake(
                    brace, "the ${ at column " + (opener + 1) + " is not closed. Add } here.", brace, brace, "}");
        }
    }

    /** Whether a closing brace comes before the next opener, leaving strings aside. */
    private boolean isClosed(int opener) {
        String rest = text.substring(opener + 2).replaceAll("'[^']*'|\"[^\"]*\"", "");
        int close = rest.indexOf('}');
        return close >= 0 && !rest.substring(0, close).contains("${");
    }

    private ExpressionNode conditional() {
        ExpressionNode test = binary(0);
        if (!lexer.take("?")) {
            return test;
        }
        ExpressionNode whenTrue = nested(this::conditional);
        require(":");
        ExpressionNode whenFalse = nested(this::conditional);
        return context -> (test.evaluate(context).bool() ? whenTrue : whenFalse).evaluate(context);
    }

    private ExpressionNode binary(int level) {
        if (level == LEVELS.size()) {
            return unary();
        }
        ExpressionNode left = binary(level + 1);
        for (String operator = operator(level); operator != null; operator = operator(level)) {
            left = Operators.binary(operator, left, binary(level + 1));
        }
        return left;
    }

    private @Nullable String operator(int level) {
        return LEVELS.get(level).stream().filter(lexer::take).findFirst().orElse(null);
    }

    private ExpressionNode unary() {
        countTerm();
        for (String operator : List.of("-", "!", "not", "empty")) {
            if (lexer.take(operator)) {
                return Operators.unary(operator, nested(this::unary));
            }
        }
        ExpressionNode node = primary();
        for (; ; countTerm()) {
            if (lexer.take("[")) {
                node = Operators.member(node, nested(this::conditional));
                require("]");
            } else if (lexer.take(".")) {
                String name = lexer.take(Lexer.NAME);
                if (name == null) {
                    throw lexer.expected("a key after the dot");
                }
                node = Operators.member(node, ExpressionNode.Constant.of(name));
            } else {
                firstOperandEnd = firstOperandEnd == 0 && depth == 0 ? lexer.end() : firstOperandEnd;
                return node;
            }
        }
    }

    private ExpressionNode primary() {
        int start = lexer.next();
        if (lexer.take("(")) {
            ExpressionNode inner = nested(this::conditional);
            require(")");
            return inner;
        }
        String string = lexer.takeString();
        if (string != null) {
            return ExpressionNode.Constant.of(string);
        }
        String number = lexer.take(Lexer.NUMBER);
        if (number != null) {
            return number(number, start);
        }
        String function = lexer.take(Lexer.CALL);
        if (function != null && !isValueBeforeColon(function)) {
            return call(function, start);
        }
        lexer.moveTo(start);
        String name = lexer.take(Lexer.NAME);
        if (name == null) {
            throw lexer.expected(text.startsWith("${", start) ? "a value, since ${ does not nest," : "a value");
        }
        if (name.equals(FieldFunctions.FIELDS) && !scope.runtime().containsKey(name)) {
            need(Subject.GROUP, name, start);
            return new FieldFunctions.Group();
        }
        Optional.ofNullable(scope.runtime().get(name)).ifPresent(namedValues::add);
        return Constants.named(name, scope).orElseThrow(() -> lexer.mistake(start, Constants.explainUnknown(name)));
    }

    /** As in {@code a ? null:str:trim(b)}, where the colon is the conditional's. */
    private boolean isValueBeforeColon(String function) {
        return function.contains(":")
                && Constants.named(function.substring(0, function.indexOf(':')), scope)
                        .isPresent()
                && Library.find(function) == null;
    }

    private ExpressionNode number(String digits, int start) {
        if (!digits.matches("\\d+")) {
            return ExpressionNode.Constant.of(Double.valueOf(digits));
        }
        try {
            return ExpressionNode.Constant.of(Long.valueOf(digits));
        } catch (NumberFormatException e) {
            throw lexer.mistake(start, "this number does not fit 64 bits. Add .0 to make it a double, or quote it.");
        }
    }

    private ExpressionNode call(String name, int start) {
        Library.Definition definition = Library.find(name);
        if (definition == null) {
            String nearest = Suggestions.nearest(name.replace('.', ':'), Library.names());
            String message = "there is no function " + name + ". Did you mean " + nearest + "?";
            throw Suggestions.isNear(name, nearest)
                    ? lexer.mistake(start, message, start, lexer.end(), nearest)
                    : lexer.mistake(start, message);
        }
        need(FieldFunctions.subjectOf(name), name + "()", start);
        require("(");
        List<ExpressionNode> arguments = new ArrayList<>();
        while (!lexer.take(")")) {
            if (!arguments.isEmpty() && !lexer.take(",")) {
                throw lexer.expected("',' or ')'");
            }
            arguments.add(nested(this::conditional));
        }
        try {
            return definition.compile(this, arguments);
        } catch (IllegalArgumentException | RecordFault e) {
            throw new Mistake(start, name + ": " + e.getMessage(), null, false);
        }
    }

    private void need(Subject subject, String name, int start) {
        if (subject != Subject.RECORD) {
            needs.putIfAbsent(
                    subject,
                    "column " + (start + 1) + ": " + name + " works only in these settings: " + subject.placesAndFix);
        }
    }

    private ExpressionNode nested(Supplier<ExpressionNode> inner) {
        if (++depth > MAX_DEPTH) {
            throw tooComplex("this is nested over " + MAX_DEPTH + " deep.");
        }
        ExpressionNode node = inner.get();
        depth--;
        return node;
    }

    private void countTerm() {
        if (++terms > MAX_TERMS) {
            throw tooComplex("this has over " + MAX_TERMS + " terms.");
        }
    }

    private Mistake tooComplex(String cause) {
        return new Mistake(lexer.next(), cause + " Compute part of it in an earlier field.", null, false);
    }

    private void require(String token) {
        if (!lexer.take(token)) {
            throw lexer.expected("'" + token + "'");
        }
    }
}
