package io.headrace.plugins.iceberg;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.CopyPhase;
import java.util.Map;

/** How the copy of one source table stands, within one Iceberg table. */
final class CopyState {
    final Origin origin;
    CopyPhase phase = CopyPhase.STREAMING;
    String reason = "";

    /** Whether the source has been asked for a load that is yet to begin. */
    boolean awaitsLoad;

    /** Whether the flow keeps rows that the source has deleted, or may do so because it picks changes by their operation. */
    boolean keepsRows;

    /** Whether the table has nothing yet but a part of its first load. */
    boolean isFirstLoad;

    /** The first position that a stopped copy has passed over. */
    long stoppedSeq;

    CopyState(Origin origin) {
        this.origin = origin;
    }

    static CopyState from(StoredDocument stored) {
        CopyState copy = new CopyState(Origin.from(stored));
        copy.enter(CopyPhase.valueOf(stored.text("phase")), stored.text("reason"));
        copy.awaitsLoad = stored.flag("awaitsLoad");
        copy.keepsRows = stored.flag("keepsRows");
        copy.isFirstLoad = stored.flag("isFirstLoad");
        copy.stoppedSeq = stored.whole("stoppedSeq");
        return copy;
    }

    Map<String, Object> document() {
        Map<String, Object> document = origin.document();
        document.putAll(Documents.object(
                "phase",
                phase.name(),
                "reason",
                reason,
                "awaitsLoad",
                awaitsLoad,
                "keepsRows",
                keepsRows,
                "isFirstLoad",
                isFirstLoad,
                "stoppedSeq",
                stoppedSeq));
        return document;
    }

    void enter(CopyPhase next, String why) {
        phase = next;
        reason = why;
    }

    TableStatus status() {
        return new TableStatus(
                origin.source(), origin.table().toString(), phase.state(awaitsLoad, false), reason, Map.of());
    }
}
