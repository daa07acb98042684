package io.headrace.plugins.jdbc.query;

import io.headrace.kit.config.Verbatim;
import java.util.regex.Pattern;

/** A SELECT, in which <code>${OFFSET}</code> stands for a bound value. */
public record Query(String text) implements Verbatim {
    private static final Pattern OFFSET = Pattern.compile("(?i)'\\$\\{offset}'|\\$\\{offset}");

    public static Query parse(String text) {
        return new Query(text.strip().replaceFirst(";$", ""));
    }

    int offsets() {
        return (int) OFFSET.matcher(text).results().count();
    }

    boolean isOrdered() {
        return text.matches("(?is).*\\border\\s+by\\b.*")
                && !text.matches("(?is).*\\border\\s+by\\s+[^\\s,()]+\\s+desc\\b[^)]*");
    }

    String sql() {
        return OFFSET.matcher(text).replaceAll("?");
    }

    @Override
    public String toString() {
        return text;
    }
}
