package io.headrace.kit.table;

/** What a target makes of a change. */
public enum ChangeMode {
    APPLY(""),
    APPEND("__ct"),
    HISTORY("__history");

    public static final String DOC =
            "Whether to apply each change to its table, append it to a change table, or keep every version of each row in a history table.";

    /** Ends the name of a table that the config does not name. */
    public final String suffix;

    ChangeMode(String suffix) {
        this.suffix = suffix;
    }
}
