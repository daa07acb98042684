package io.headrace.plugins.stages.columns;

import io.headrace.engine.Names;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.Suggestions;
import io.headrace.kit.record.TableAttributes;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles an expression, by SQLite's precedence. */
final class Grammar {
    /** The operators that bind tighter than equality, loosest first. */
    private static final List<Set<String>> LEVELS = List.of(
            Set.of("<", "<=", ">", ">="),
            Set.of("<<", ">>", "&", "|"),
            Set.of("+", "-"),
            Set.of("*", "/", "%"),
            Set.of("||"));

    private static final Set<String> EQUALITY = Set.of("=", "==", "!=", "<>");
    private static final Term NULL = row -> null;

    private final SqlTokens tokens;

    private Grammar(String text) {
        this.tokens = new SqlTokens(text);
    }

    static Term compile(String text) {
        Grammar grammar = new Grammar(text);
        Term term = grammar.or();
        if (!grammar.tokens.peek().isEmpty()) {
            throw grammar.tokens.expected("an operator");
        }
        return term;
    }

    private Term or() {
        Term term = and();
        while (tokens.accept("OR")) {
            term = logic(term, and(), true);
        }
        return term;
    }

    private Term and() {
        Term term = negation();
        while (tokens.accept("AND")) {
            term = logic(term, negation(), false);
        }
        return term;
    }

    private Term negation() {
        return tokens.accept("NOT") ? not(negation()) : equality();
    }

    private Term equality() {
        Term term = binary(0);
        for (Term longer = test(term); longer != null; longer = test(term)) {
            term = longer;
        }
        return term;
    }

    /** Parses the comparison, IS, IN, BETWEEN, LIKE or GLOB after this operand. Null if there is none. */
    private @Nullable Term test(Term left) {
        if (EQUALITY.contains(tokens.peek())) {
            return operator(tokens.take(), left, binary(0));
        }
        if (tokens.accept("IS")) {
            boolean isNegated = tokens.accept("NOT");
            Term right = binary(0);
            return row -> SqliteValues.of(SqliteValues.isSame(left.of(row), right.of(row)) != isNegated);
        }
        boolean isNegated = tokens.accept("NOT");
        Term term = tokens.accept("IN")
                ? in(left)
                : tokens.accept("BETWEEN")
                        ? between(left)
                        : tokens.accept("LIKE")
                                ? like(left)
                                : tokens.accept("GLOB") ? Calls.compile("GLOB", List.of(binary(0), left)) : null;
        if (tokens.peek().equalsIgnoreCase("MATCH") || tokens.peek().equalsIgnoreCase("REGEXP")) {
            throw SqlTokens.mistake(
                    tokens.column(),
                    tokens.peek() + " is not available. Use LIKE or GLOB, or str:matches in an expression stage.");
        }
        if (term == null && isNegated) {
            throw tokens.expected("IN, BETWEEN, LIKE or GLOB");
        }
        return term != null && isNegated ? not(term) : term;
    }

    private Term in(Term left) {
        tokens.expect("(");
        Term found = row -> 0L;
        for (Term choice : list()) {
            found = logic(found, operator("=", left, choice), true);
        }
        return found;
    }

    private Term between(Term left) {
        Term least = binary(0);
        tokens.expect("AND");
        return logic(operator(">=", left, least), operator("<=", left, binary(0)), false);
    }

    private Term like(Term left) {
        Term pattern = binary(0);
        return Calls.compile(
                "LIKE", tokens.accept("ESCAPE") ? List.of(pattern, left, binary(1)) : List.of(pattern, left));
    }

    private Term binary(int level) {
        if (level == LEVELS.size()) {
            return unary();
        }
        Term term = binary(level + 1);
        while (LEVELS.get(level).contains(tokens.peek())) {
            term = operator(tokens.take(), term, binary(level + 1));
        }
        return term;
    }

    private Term unary() {
        if (tokens.accept("-")) {
            return operator("-", row -> 0L, unary());
        }
        if (tokens.accept("~")) {
            return Calls.strict(given -> ~SqliteValues.whole(given.get(0)), List.of(unary()));
        }
        return tokens.accept("+")
                ? unary()
                : tokens.accept("NULL") ? NULL : tokens.accept("CASE") ? cases() : primary();
    }

    private Term primary() {
        if (tokens.accept("(")) {
            Term inner = or();
            tokens.expect(")");
            return inner;
        }
        int column = tokens.column();
        if (!tokens.peek().matches("(?s)[\\p{L}_\\d].*|[$.'].+")) {
            throw tokens.peek().equals("'")
                    ? SqlTokens.mistake(column, "this quote is never closed.")
                    : tokens.expected("a value, a $column or a $FUNCTION(");
        }
        String word = tokens.take();
        List<Term> arguments = !word.endsWith("'") && tokens.accept("(") ? list() : null;
        try {
            return arguments != null
                    ? Calls.compile(word.replace("$", ""), arguments)
                    : word.startsWith("$") ? reference(word) : literal(word);
        } catch (IllegalArgumentException e) {
            throw SqlTokens.mistake(column, String.valueOf(e.getMessage()));
        }
    }

    private static Term literal(String word) {
        if (!word.endsWith("'") && !word.matches("[.\\d].*")) {
            throw new IllegalArgumentException(Names.quote(word) + " is neither a value nor a column. Write $" + word
                    + " for a column, or quote it as text.");
        }
        String inner = word.substring(word.indexOf('\'') + 1, Math.max(0, word.lastIndexOf('\'')));
        Object value = !word.endsWith("'")
                ? SqliteValues.parse(word)
                : word.startsWith("'")
                        ? inner.replace("''", "'")
                        : HexFormat.of().parseHex(inner);
        return row -> value;
    }

    private static Term reference(String word) {
        String name = word.startsWith("${") ? word.substring(2, word.length() - 1) : word.substring(1);
        if (name.matches("\\w+:\\w+\\(.*")) {
            throw new IllegalArgumentException(word
                    + " belongs in an expression stage. Here a column is $name or ${name}, and a header $Q_H_NAME.");
        }
        String attribute = switch (name) {
            case "AR_M_SOURCE_TABLE_NAME" -> TableAttributes.TABLE;
            case "AR_M_SOURCE_SCHEMA" -> TableAttributes.SCHEMA;
            default -> name.toUpperCase(Locale.ROOT).matches("(Q|AR)_H_.*") ? header(name) : null;
        };
        if (attribute == null) {
            return new Term.ColumnTerm(name, FieldPath.ROOT.child(name));
        }
        AttributeName resolved = new AttributeName(attribute);
        return row -> row.attribute(resolved);
    }

    private static String header(String written) {
        String name = written.toUpperCase(Locale.ROOT).replaceFirst("^AR", "Q");
        List<String> known =
                Stream.of(ChangeHeader.values()).map(ChangeHeader::name).toList();
        if (!known.contains(name)) {
            throw new IllegalArgumentException("$" + written + " is not a header. " + Suggestions.advice(name, known));
        }
        return name;
    }

    /** Parses a comma-separated list after its opening bracket, through the closing one. */
    private List<Term> list() {
        List<Term> terms = new ArrayList<>();
        while (!tokens.accept(")")) {
            if (!terms.isEmpty() && !tokens.accept(",")) {
                throw tokens.expected("a comma or )");
            }
            terms.add(or());
        }
        return terms;
    }

    private Term cases() {
        Term subject = tokens.peek().equalsIgnoreCase("WHEN") ? null : or();
        tokens.expect("WHEN");
        return branches(subject);
    }

    private Term branches(@Nullable Term subject) {
        Term condition = subject == null ? or() : operator("=", subject, or());
        tokens.expect("THEN");
        Term then = or();
        boolean hasMore = tokens.accept("WHEN");
        Term otherwise = hasMore ? branches(subject) : tokens.accept("ELSE") ? or() : NULL;
        if (!hasMore) {
            tokens.expect("END");
        }
        return Calls.choice(condition, then, otherwise);
    }

    private static Term operator(String operator, Term left, Term right) {
        return Calls.strict(given -> Arithmetic.apply(operator, given.get(0), given.get(1)), List.of(left, right));
    }

    private static Term not(Term term) {
        return Calls.strict(given -> SqliteValues.of(!SqliteValues.isTrue(given.get(0))), List.of(term));
    }

    /** SQL's three-valued OR if {@code decisive} is true, or AND if it is false. */
    private static Term logic(Term left, Term right, boolean decisive) {
        return row -> {
            Object first = left.of(row);
            Object second = first != null && SqliteValues.isTrue(first) == decisive ? first : right.of(row);
            return second != null && SqliteValues.isTrue(second) == decisive
                    ? SqliteValues.of(decisive)
                    : first == null || second == null ? null : SqliteValues.of(!decisive);
        };
    }
}
