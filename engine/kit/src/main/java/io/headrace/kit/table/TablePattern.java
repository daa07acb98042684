package io.headrace.kit.table;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names of tables, as {@code schema.table} or just {@code table}, in which {@code *} stands for anything. */
public final class TablePattern implements Written {
    /** Where the jdbc target keeps its positions. No pattern matches it. */
    public static final String POSITIONS = "headrace_positions";

    /** The jdbc target's tables for loads in progress start with this. No pattern matches them. */
    public static final String STAGING = "headrace_load_";

    private final String text;
    private final Pattern pattern;

    private TablePattern(String text) {
        this.text = text;
        this.pattern = Pattern.compile(
                Stream.of(text.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*")), Pattern.DOTALL);
    }

    public static TablePattern parse(String text) {
        if (text.isEmpty() || text.contains("%")) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " is not a table pattern. Write it like public.orders or public.*.");
        }
        return new TablePattern(text);
    }

    /** Checks a source's {@code tables} and {@code stream}. */
    public static void require(List<TablePattern> tables, @Nullable String stream) {
        if (tables.isEmpty()) {
            throw new IllegalArgumentException("'tables' is required. Name at least one, as in [\"public.*\"].");
        }
        Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
    }

    /** A pattern without a schema is for {@code ownSchema}, the connection's. */
    public static boolean matches(List<TablePattern> patterns, TableName name, String ownSchema) {
        return !name.table().equals(POSITIONS)
                && !name.table().startsWith(STAGING)
                && patterns.stream()
                        .anyMatch(each -> each.text.contains(".")
                                ? each.pattern
                                        .matcher(name.schema() + "." + name.table())
                                        .matches()
                                : name.schema().equals(ownSchema)
                                        && each.pattern.matcher(name.table()).matches());
    }

    /** Says which of the patterns match none of the tables, or is empty if all match some. */
    public static Optional<String> unmatched(List<TablePattern> patterns, List<TableName> existing, String ownSchema) {
        return patterns.stream()
                .filter(each -> existing.stream().noneMatch(name -> matches(List.of(each), name, ownSchema)))
                .findFirst()
                .map(each -> "no table that this user can see matches " + Names.quote(each.text)
                        + ". Check the name and its case, or GRANT SELECT on the table."
                        + (existing.isEmpty()
                                ? ""
                                : " There are: "
                                        + existing.stream()
                                                .limit(5)
                                                .map(TableName::toString)
                                                .collect(Collectors.joining(", "))
                                        + "."));
    }

    @Override
    public String toString() {
        return text;
    }
}
