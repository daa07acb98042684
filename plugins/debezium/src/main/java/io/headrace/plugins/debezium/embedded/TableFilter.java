package io.headrace.plugins.debezium.embedded;

import io.headrace.plugins.debezium.Connector;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A config's {@code tables} and {@code exclude} as one regular expression, since Debezium takes only one of the two. */
final class TableFilter {
    /** The jdbc target's own tables, which no source captures. */
    private static final List<String> OWN_TABLES = List.of("*.headrace_positions", "*.headrace_load_*");

    private final Pattern pattern;

    TableFilter(DebeziumConfig config) {
        // Informix's connector puts the database before the schema.
        String database = config.connector() == Connector.INFORMIX ? "(?:[^.]+\\.)?" : "";
        String excluded = anyOf(Stream.concat(config.exclude().stream(), OWN_TABLES.stream()));
        this.pattern = Pattern.compile(
                "^(?!" + database + excluded + "$)" + database + anyOf(config.tables().stream()) + "$",
                Pattern.CASE_INSENSITIVE);
    }

    boolean matches(String schema, String table) {
        return pattern.matcher(schema + "." + table).matches();
    }

    String regex() {
        return pattern.pattern();
    }

    /** The patterns that match none of these names, some of which start with their database. */
    static List<String> unmatched(List<String> patterns, List<String> names) {
        return patterns.stream()
                .filter(each ->
                        names.stream().noneMatch(name -> name.matches("(?iu)(?:[^.]+\\.)?" + anyOf(Stream.of(each)))))
                .toList();
    }

    private static String anyOf(Stream<String> patterns) {
        return patterns.map(
                        each -> each.codePoints().mapToObj(TableFilter::escape).collect(Collectors.joining()))
                .collect(Collectors.joining("|", "(?:", ")"));
    }

    /** Debezium splits its list at commas, and MongoDB reads the expression too. Both accept hexadecimal escapes. */
    private static String escape(int character) {
        if (character == '*') {
            return ".*";
        }
        return Character.isLetterOrDigit(character) || character == '_'
                ? Character.toString(character)
                : "\\x{" + Integer.toHexString(character) + "}";
    }
}
