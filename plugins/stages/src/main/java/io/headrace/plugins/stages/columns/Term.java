package io.headrace.plugins.stages.columns;

import io.headrace.engine.value.FieldPath;
import org.jspecify.annotations.Nullable;

/** A compiled part of an expression. Safe for any thread. */
@FunctionalInterface
interface Term {
    @Nullable
    Object of(ColumnRow row);

    /** A reference to a column. */
    record ColumnTerm(String name, FieldPath path) implements Term {
        @Override
        public @Nullable Object of(ColumnRow row) {
            return row.column(this);
        }
    }
}
