package io.headrace.plugins.jdbc.writing;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement, and the values to bind. */
record SqlStatement(String text, List<@Nullable Object> values) {
    SqlStatement then(String between, SqlStatement next) {
        List<@Nullable Object> both = new ArrayList<>(values);
        both.addAll(next.values);
        return new SqlStatement(text + between + next.text, both);
    }

    static SqlStatement of(String text) {
        return new SqlStatement(text, List.of());
    }
}
