package io.headrace.plugins.stages.columns;

import static java.util.Objects.requireNonNullElse;

import io.headrace.kit.Suggestions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Compiles function calls. The functions that accept null arguments are here, and the rest in {@link Functions}. */
final class Calls {
    record SqlFunction(int least, int most, Function<List<Term>, Term> compiler) {}

    private static final Map<String, SqlFunction> ALL = new TreeMap<>(Functions.ALL);

    static {
        add("COALESCE", 2, Integer.MAX_VALUE, Calls::coalesce);
        add("IFNULL", 2, 2, Calls::coalesce);
        add("NULLIF", 2, 2, terms -> row -> {
            Object first = terms.get(0).of(row);
            return SqliteValues.isSame(first, terms.get(1).of(row)) ? null : first;
        });
        add("IFF", 3, 3, terms -> choice(terms.get(0), terms.get(1), terms.get(2)));
        // With nothing to look for, the replacement may be null.
        add("REPLACE", 3, 3, terms -> row -> {
            Object text = terms.get(0).of(row);
            Object sought = terms.get(1).of(row);
            if (text == null || sought == null || SqliteValues.text(sought).isEmpty()) {
                return text == null || sought == null ? null : SqliteValues.text(text);
            }
            Object replacement = terms.get(2).of(row);
            return replacement == null
                    ? null
                    : SqliteValues.text(text).replace(SqliteValues.text(sought), SqliteValues.text(replacement));
        });
        add("TYPEOF", 1, 1, terms -> row -> SqliteValues.type(terms.get(0).of(row)));
        add("HEX", 1, 1, terms -> row -> {
            Object value = requireNonNullElse(terms.get(0).of(row), "");
            return HexFormat.of().withUpperCase().formatHex(SqliteValues.bytes(value));
        });
        add(
                "OPERATION_INDICATOR",
                3,
                3,
                terms -> row -> terms.get(row.indicate()).of(row));
    }

    private Calls() {}

    /** Throws an {@link IllegalArgumentException} for an unknown function or a wrong number of arguments. */
    static Term compile(String written, List<Term> arguments) {
        String name = written.toUpperCase(Locale.ROOT);
        SqlFunction function = ALL.get(name);
        if (function == null) {
            throw new IllegalArgumentException("$" + written
                    + (name.endsWith("_LOOKUP")
                            ? " is not available, since expressions cannot query a database."
                            : " is not a function. " + Suggestions.advice(name, ALL.keySet())));
        }
        if (arguments.size() < function.least() || arguments.size() > function.most()) {
            String more = function.most() == function.least()
                    ? ""
                    : function.most() == Integer.MAX_VALUE ? " or more" : " or " + function.most();
            throw new IllegalArgumentException(
                    "$%s takes %d%s arguments, not %d.".formatted(name, function.least(), more, arguments.size()));
        }
        return function.compiler().apply(arguments);
    }

    static Term strict(Functions.SqlFunctionBody body, List<Term> terms) {
        return row -> {
            List<Object> values = new ArrayList<>(terms.size());
            for (Term term : terms) {
                Object value = term.of(row);
                if (value != null) {
                    values.add(value);
                }
            }
            return values.size() < terms.size() ? null : body.apply(values);
        };
    }

    static Term choice(Term condition, Term then, Term otherwise) {
        return row -> (SqliteValues.isTrue(condition.of(row)) ? then : otherwise).of(row);
    }

    private static void add(String name, int least, int most, Function<List<Term>, Term> compiler) {
        ALL.put(name, new SqlFunction(least, most, compiler));
    }

    private static Term coalesce(List<Term> terms) {
        return row -> {
            Object found = null;
            for (int i = 0; found == null && i < terms.size(); i++) {
                found = terms.get(i).of(row);
            }
            return found;
        };
    }
}
