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

/** Compiles a function's call. Those that can make something of a null are here, and the rest in {@link Functions}. */
final class Calls {
    private record Entry(int least, int most, Function<List<Term>, Term> compiler) {}

    private static final Map<String, Entry> ALL = new TreeMap<>();

    static {
        Functions.ALL.forEach((name, entry) ->
                ALL.put(name, new Entry(entry.least(), entry.most(), terms -> strict(entry.body(), terms))));
        ALL.put("COALESCE", new Entry(2, Integer.MAX_VALUE, Calls::coalesce));
        ALL.put("IFNULL", new Entry(2, 2, Calls::coalesce));
        ALL.put("NULLIF", new Entry(2, 2, terms -> row -> {
            Object first = terms.get(0).of(row);
            return Sql.isSame(first, terms.get(1).of(row)) ? null : first;
        }));
        ALL.put(
                "IFF",
                new Entry(
                        3,
                        3,
                        terms -> row -> terms.get(Sql.isTrue(terms.get(0).of(row)) ? 1 : 2)
                                .of(row)));
        // With nothing to look for, the replacement may be null.
        ALL.put("REPLACE", new Entry(3, 3, terms -> row -> {
            Object text = terms.get(0).of(row);
            Object sought = terms.get(1).of(row);
            if (text == null || sought == null || Sql.text(sought).isEmpty()) {
                return text == null || sought == null ? null : Sql.text(text);
            }
            Object replacement = terms.get(2).of(row);
            return replacement == null ? null : Sql.text(text).replace(Sql.text(sought), Sql.text(replacement));
        }));
        ALL.put("TYPEOF", new Entry(1, 1, terms -> row -> Sql.type(terms.get(0).of(row))));
        ALL.put(
                "HEX",
                new Entry(
                        1,
                        1,
                        terms -> row -> HexFormat.of()
                                .withUpperCase()
                                .formatHex(Sql.bytes(
                                        requireNonNullElse(terms.get(0).of(row), "")))));
        ALL.put(
                "OPERATION_INDICATOR",
                new Entry(3, 3, terms -> row -> terms.get(row.indicate()).of(row)));
    }

    private Calls() {}

    /** Throws an {@link IllegalArgumentException} for a call that cannot be. */
    static Term compile(String written, List<Term> arguments) {
        String name = written.toUpperCase(Locale.ROOT);
        Entry entry = ALL.get(name);
        if (entry == null) {
            throw new IllegalArgumentException("$" + written
                    + (name.endsWith("_LOOKUP")
                            ? " is not available, since expressions cannot query a database."
                            : " is not a function. " + Suggestions.advice(name, ALL.keySet())));
        }
        if (arguments.size() < entry.least() || arguments.size() > entry.most()) {
            String more = entry.most() == entry.least()
                    ? ""
                    : entry.most() == Integer.MAX_VALUE ? " or more" : " or " + entry.most();
            throw new IllegalArgumentException(
                    "$%s takes %d%s arguments, not %d.".formatted(name, entry.least(), more, arguments.size()));
        }
        return entry.compiler().apply(arguments);
    }

    static Term strict(Functions.Body body, List<Term> terms) {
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
