package io.headrace.app.oracle;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares two tables as bags of rows, so that a duplicate too many or too few counts. */
final class Difference {
    private static final int SHOWN_ROWS = 3;
    private static final int SHOWN_CHARS = 48;

    private Difference() {}

    /** Describes the first rows that differ, if any do. */
    static Optional<String> between(List<Map<String, String>> expected, List<Map<String, String>> actual) {
        List<Map<String, String>> missing = subtract(expected, actual);
        List<Map<String, String>> extra = subtract(actual, expected);
        if (missing.isEmpty() && extra.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                "of %d rows, %d are missing and %d are extra".formatted(expected.size(), missing.size(), extra.size())
                        + show("missing", missing)
                        + show("extra  ", extra));
    }

    private static List<Map<String, String>> subtract(
            List<Map<String, String>> rows, List<Map<String, String>> others) {
        Map<Map<String, String>, Integer> counts = new HashMap<>();
        others.forEach(row -> counts.merge(row, 1, Integer::sum));
        List<Map<String, String>> left = new ArrayList<>();
        for (Map<String, String> row : rows) {
            if (counts.merge(row, -1, Integer::sum) < 0) {
                left.add(row);
            }
        }
        return left;
    }

    private static String show(String label, List<Map<String, String>> rows) {
        return rows.stream()
                .map(row -> row.entrySet().stream()
                        .map(cell -> cell.getKey() + "=" + shorten(cell.getValue()))
                        .collect(joining(", ")))
                .sorted()
                .limit(SHOWN_ROWS)
                .map(row -> "\n    " + label + " " + row)
                .collect(joining());
    }

    private static String shorten(String value) {
        return value.length() <= SHOWN_CHARS
                ? value
                : "%s... (%d chars, hash %x)"
                        .formatted(value.substring(0, SHOWN_CHARS / 2), value.length(), value.hashCode());
    }
}
