package io.headrace.plugins.jdbc.capture;

import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.plugins.jdbc.TablePattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a change source captures. */
public record Capture(
        @Setting(doc = "The tables, such as public.orders or shop.*.")
        List<TablePattern> tables,

        @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
        String stream,

        @Setting(doc = "Whether to read the rows that the tables already have.", fallback = "true")
        boolean fullLoad,

        @Setting(
                doc =
                        "Any text. Changing it has the source give up its place in the log, and start again from the present.",
                optional = true)
        @Nullable
        String reload)
        implements Inlined {
    /** How to go on once changes are lost. */
    public static final String WAY_OUT =
            " To load the tables afresh, give the source's reload setting a new value and restart.";

    public Capture {
        TablePattern.require(tables, stream);
    }
}
