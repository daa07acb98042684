package io.headrace.engine.source;

import java.util.Locale;
import java.util.Map;

/**
 * The state of one captured table, at its source or in a target that keeps a copy of it.
 *
 * @param source the id of the source that captures the table
 * @param table the table's name at the source, with its schema
 * @param reason why the table is not simply streaming, with the fix if there is one, or an empty string
 * @param figures progress and counts, by name, for {@code table list}
 */
public record TableStatus(String source, String table, State state, String reason, Map<String, Object> figures) {
    /** What is happening to a table. */
    public enum State {
        STREAMING,
        /** The table is about to be loaded. */
        WAITING,
        LOADING,
        /** Changes still flow, but some were missed. The table waits for a command to load it again. */
        DIVERGED,
        /** No changes flow until the operator acts. */
        STOPPED,
        /** The source no longer has the table, and the copy keeps its last rows. */
        DROPPED;

        public boolean needsOperator() {
            return this == DIVERGED || this == STOPPED;
        }

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Who wants a table loaded again, which decides what the load may remove from a copy. The names are stored. */
    public enum Reload {
        /** Headrace itself. A copy that keeps rows on purpose ignores the load and becomes diverged. */
        AUTOMATIC,
        /** {@code validate --repair}. A copy that keeps rows on purpose takes the loaded rows and loses none. */
        REPAIR,
        /** The operator. The loaded rows replace those of the copy. */
        REPLACE
    }
}
