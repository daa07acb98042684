package io.headrace.engine.record;

import io.headrace.engine.value.FieldPath;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A move of one of a record's fields, with the moves that came before it. */
record Renaming(FieldPath from, FieldPath to, @Nullable Renaming earlier) implements Consumer<FlowRecord> {
    /** Gives these moves to another view of their record. */
    @Override
    public void accept(FlowRecord record) {
        record.renamings = this;
    }

    /** A path, and every path that led to the same fields before one of the moves. */
    Set<FieldPath> formerPaths(FieldPath path) {
        Set<FieldPath> paths = new LinkedHashSet<>(List.of(path));
        for (Renaming move = this; move != null; move = move.earlier) {
            for (FieldPath known : List.copyOf(paths)) {
                known.beforeMove(move.from, move.to).ifPresent(paths::add);
            }
        }
        return paths;
    }
}
