package io.headrace.plugins.jdbc.capture;

import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source's two documents in the journal. The small one has its position, and goes with most commits. The large one has
 * its tables, and a position too, so that both change at once. Whichever has the later turn has the position that counts.
 */
final class CaptureStore {
    private static final String LOG = "log";
    private static final String TABLES = "tables";

    final @Nullable StoredDocument tables;
    final @Nullable StoredDocument position;

    private final Inlet inlet;
    private long turn;

    CaptureStore(Inlet inlet) {
        this.inlet = inlet;
        this.tables = inlet.position(TABLES);
        StoredDocument alone = inlet.position(LOG);
        StoredDocument withTables = tables == null || !tables.has(LOG) ? null : tables.object(LOG);
        this.position = turnOf(withTables) > turnOf(alone) ? withTables : alone;
        this.turn = turnOf(position);
    }

    /** Starts a commit of what the inlet holds, once the last is on disk. {@code changedTables} is null if the tables are as they were last stored. */
    void commitAhead(Map<String, Object> newPosition, @Nullable Map<String, Object> changedTables) throws IOException {
        newPosition.put("turn", ++turn);
        if (changedTables == null) {
            inlet.commitAhead(LOG, newPosition);
        } else {
            changedTables.put(LOG, newPosition);
            inlet.commitAhead(TABLES, changedTables);
        }
    }

    private static long turnOf(@Nullable StoredDocument document) {
        return document == null || !document.has("turn") ? 0 : document.whole("turn");
    }
}
