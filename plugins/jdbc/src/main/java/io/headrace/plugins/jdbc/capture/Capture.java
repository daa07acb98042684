package io.headrace.plugins.jdbc.capture;

import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a change source captures. */
public record Capture(
        @Setting(doc = "The tables, such as public.orders or shop.*.")
        List<TablePattern> tables,

        @Setting(doc = "Tables to leave out, although tables matches them.")
        List<TablePattern> exclude,

        @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
        String stream,

        @Setting(doc = "Whether to read the rows that the tables already have.", fallback = "true")
        boolean fullLoad,

        @Setting(
                doc =
                        "Any text. Changing it has the source give up its place in the log, and start again from the present.",
                optional = true)
        @Nullable
        String reload,

        @Setting(
                doc =
                        "What happens to a table whose schema changes, or of which the log misses changes: the copy follows, the table stops, or the table streams on and is marked as diverged.",
                fallback = "follow")
        OnSchemaChange onSchemaChange,

        @Setting(
                doc = "Whether a table that cannot be captured is stopped alone, so that the others go on.",
                fallback = "false")
        boolean setAside)
        implements Inlined {
    /** What happens to a table whose schema changes. */
    public enum OnSchemaChange {
        FOLLOW,
        STOP,
        WARN
    }

    /** How to go on once changes are lost. */
    public static final String WAY_OUT =
            " To load the tables afresh, give the source's reload setting a new value and restart.";

    public Capture {
        TablePattern.require(tables, stream);
    }

    /** A pattern without a schema is for {@code ownSchema}, the connection's. */
    public boolean names(TableName name, String ownSchema) {
        return TablePattern.matches(tables, name, ownSchema) && !TablePattern.matches(exclude, name, ownSchema);
    }
}
