package io.headrace.plugins.debezium.embedded;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where a source is in its database's log. It is stored as the position {@code offset}, with every commit of records. */
final class Bookmark {
    static final String NAME = "offset";

    /** Debezium's offset to resume from. It is empty until the full load is complete. */
    Map<String, ?> offset = Map.of();

    /** How many of the changes and events after {@link #offset} are stored already. */
    long taken;

    /** How much of the {@link History} belongs to {@link #offset}. */
    long historyChars;

    /** The PostgreSQL slot that the source has created, and so may drop. */
    String slot = "";

    private final String origin;
    private final String reload;
    private final String filter;

    Bookmark(DebeziumConfig config, @Nullable StoredDocument stored) throws IOException {
        this.origin = (config.connector().word() + " " + requireNonNullElse(config.database(), "")).strip();
        this.reload = requireNonNullElse(config.reload(), "");
        this.filter = filterOf(config);
        if (stored == null) {
            return;
        }
        slot = stored.text("slot");
        if (!stored.text("reload").equals(reload)
                || stored.object("offset").members().isEmpty()) {
            return;
        }
        if (!stored.text("origin").equals(origin)) {
            throw new IOException("The stored offset is for '" + stored.text("origin") + "', and the config names '"
                    + origin + "'. Change connector and database back. " + Failures.WAY_OUT);
        }
        offset = Documents.read(Documents.write(stored.object("offset").members()));
        historyChars = stored.whole("historyChars");
        // Other tables give another count, so the interrupted transaction is then stored again from its start.
        taken = stored.text("filter").equals(filter) ? stored.whole("taken") : 0;
    }

    Map<String, Object> document() {
        Map<String, Object> present = new LinkedHashMap<>(offset);
        present.values().removeIf(Objects::isNull);
        return Documents.object(
                "origin",
                origin,
                "reload",
                reload,
                "filter",
                filter,
                "slot",
                slot,
                "offset",
                present,
                "taken",
                taken,
                "historyChars",
                historyChars);
    }

    /** A hash of the settings that decide which changes arrive. */
    private static String filterOf(DebeziumConfig config) {
        Map<String, String> deciding = new TreeMap<>(Map.of("", new TableFilter(config).regex()));
        config.properties().forEach((name, value) -> {
            if (name.matches(".*(clude|skip|publi|key\\.columns|handling\\.mode).*")) {
                deciding.put(name, value.reveal());
            }
        });
        return Integer.toHexString(deciding.toString().hashCode());
    }
}
