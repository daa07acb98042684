package io.headrace.plugins.salesforce;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A STAND-IN for Salesforce's query engine. It knows comparisons, AND, OR, ORDER BY and LIMIT, and refuses anything else. */
final class StandInSoql {
    private static final Pattern QUERY =
            Pattern.compile("SELECT (.+?) FROM (\\w+) WHERE (.+?)(?: ORDER BY ([\\w, ]+?))?(?: LIMIT (\\d+))?");
    private static final Pattern TOKEN =
            Pattern.compile(" *('(?:[^'\\\\]|\\\\[\\\\'\"nrtbf])*'|[()]|[<>!]?=|[<>]|[\\w:.+-]+)");

    final List<String> fields;
    private final Matcher parts;
    private final ArrayDeque<String> tokens = new ArrayDeque<>();
    private final Predicate<Map<String, Object>> condition;

    /** Throws an {@link IllegalArgumentException} for a malformed query. */
    StandInSoql(String soql) {
        parts = QUERY.matcher(soql);
        require(parts.matches());
        fields = List.of(parts.group(1).split(", ", -1));
        require(Set.copyOf(fields).size() == fields.size());
        Matcher token = TOKEN.matcher(parts.group(3));
        for (int at = 0; at < parts.group(3).length(); at = token.end()) {
            require(token.region(at, parts.group(3).length()).lookingAt());
            tokens.add(token.group(1));
        }
        condition = terms();
        require(tokens.isEmpty());
    }

    /** Without ORDER BY, and among ties, the newest row comes first, since Salesforce promises no order there. */
    List<Map<String, Object>> run(List<Map<String, Object>> rows) {
        List<Map<String, Object>> found =
                new ArrayList<>(rows.stream().filter(condition).toList());
        Collections.reverse(found);
        if (parts.group(4) != null) {
            found.sort(Stream.of(parts.group(4).split(", ", -1))
                    .map(StandInSoql::by)
                    .reduce(Comparator::thenComparing)
                    .orElseThrow());
        }
        return parts.group(5) == null
                ? found
                : found.stream().limit(Long.parseLong(parts.group(5))).toList();
    }

    private static Comparator<Map<String, Object>> by(String field) {
        return Comparator.comparing(row -> row.get(field), StandInSoql::compare);
    }

    /** SOQL refuses AND and OR side by side without parentheses. */
    private Predicate<Map<String, Object>> terms() {
        Predicate<Map<String, Object>> all = term();
        String joint = tokens.peek();
        while (("AND".equals(joint) || "OR".equals(joint)) && joint.equals(tokens.peek())) {
            all = tokens.remove().equals("AND") ? all.and(term()) : all.or(term());
        }
        return all;
    }

    private Predicate<Map<String, Object>> term() {
        require(tokens.size() >= 3);
        String field = tokens.remove();
        if (field.equals("(")) {
            Predicate<Map<String, Object>> inner = terms();
            require(")".equals(tokens.poll()));
            return inner;
        }
        String operator = tokens.remove();
        String literal = tokens.remove();
        require(operator.matches("[<>!]?=|[<>]"));
        if (literal.equals("null")) {
            return row -> (row.get(field) == null) == operator.equals("=");
        }
        Object value = literal.startsWith("'")
                ? literal.substring(1, literal.length() - 1).translateEscapes()
                : literal.contains("T") ? Instant.parse(literal) : new BigDecimal(literal);
        return row -> {
            if (row.get(field) == null) {
                return false;
            }
            int order = compare(row.get(field), value);
            return operator.equals("!=") ? order != 0 : operator.contains(order < 0 ? "<" : order > 0 ? ">" : "=");
        };
    }

    private static int compare(Object a, Object b) {
        require(a instanceof String == b instanceof String);
        return a instanceof Instant moment
                ? moment.compareTo((Instant) b)
                : a instanceof String text
                        ? text.compareTo((String) b)
                        : new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()));
    }

    private static void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException("unexpected token");
        }
    }
}
