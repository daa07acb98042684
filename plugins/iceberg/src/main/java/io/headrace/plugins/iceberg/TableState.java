package io.headrace.plugins.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.CopyPhase;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a target stores in each of its tables, as one property. A property outlives the snapshot that it was committed with. */
final class TableState {
    final Map<Origin, CopyState> copies = new LinkedHashMap<>();

    /** How far the table has got, or null before its first records are committed. */
    @Nullable
    Progress progress;

    /** The field id under which files have each row's journal position, or 0 if none has been reserved. */
    int hiddenId;

    /** The last snapshot that this target committed. If the branch is at another, someone else has written since. */
    long snapshot;

    /** Changes whenever the key index must be built again. */
    String indexEpoch = "";

    /** The keys that have been removed since then. Their entries stay in the index. */
    long removedKeys;

    /** The rows in the target's own files. If there are fewer, someone else has rewritten or removed some of those files. */
    long ownRows;

    /** Rows up to this position may have lost it in such a rewrite. */
    long untracedSeq;

    /** The position of the first record, and that of the last commit which removed or replaced a row. */
    long firstSeq;

    long removedSeq;

    boolean hasKey;

    /** Whether the table may have rows that come from none of the source tables that it copies. */
    boolean hasOtherRows;

    /** When the staged load began, and whether it is still without rows, so that columns can take other types. */
    long loadMicros;

    boolean isLoadFresh;

    static TableState decode(String where, @Nullable String text) {
        TableState state = new TableState();
        if (text == null) {
            return state;
        }
        StoredDocument stored = StoredDocument.decode(where, text.getBytes(UTF_8));
        stored.objects("copies").stream().map(CopyState::from).forEach(copy -> state.copies.put(copy.origin, copy));
        state.progress = stored.has("seq") ? Progress.from(stored) : null;
        state.hiddenId = (int) stored.whole("hiddenId");
        state.snapshot = stored.whole("snapshot");
        state.indexEpoch = stored.text("indexEpoch");
        state.removedKeys = stored.whole("removedKeys");
        state.ownRows = stored.whole("ownRows");
        state.untracedSeq = stored.whole("untracedSeq");
        state.firstSeq = stored.whole("firstSeq");
        state.removedSeq = stored.whole("removedSeq");
        state.hasKey = stored.flag("hasKey");
        state.hasOtherRows = stored.flag("hasOtherRows");
        state.loadMicros = stored.whole("loadMicros");
        state.isLoadFresh = stored.flag("isLoadFresh");
        return state;
    }

    String encode() {
        Map<String, Object> document = Documents.object(
                "hiddenId",
                hiddenId,
                "snapshot",
                snapshot,
                "indexEpoch",
                indexEpoch,
                "removedKeys",
                removedKeys,
                "ownRows",
                ownRows,
                "untracedSeq",
                untracedSeq,
                "firstSeq",
                firstSeq,
                "removedSeq",
                removedSeq,
                "hasKey",
                hasKey,
                "hasOtherRows",
                hasOtherRows,
                "loadMicros",
                loadMicros,
                "isLoadFresh",
                isLoadFresh,
                "copies",
                copies.values().stream().map(CopyState::document).toList());
        Optional.ofNullable(progress).ifPresent(position -> document.putAll(position.document()));
        return new String(StoredDocument.encode(document), UTF_8);
    }

    long seq() {
        return progress == null ? 0 : progress.seq();
    }

    boolean isStaged() {
        return copies.values().stream().anyMatch(copy -> copy.phase == CopyPhase.STAGED);
    }

    void renewIndex() {
        indexEpoch = UUID.randomUUID().toString();
        removedKeys = 0;
    }

    /** Gives up the positions of another journal's history. Its rows stay, and no rewind can take them for this one's. */
    void forgetHistory() {
        progress = null;
        hiddenId = 0;
        untracedSeq = 0;
        firstSeq = 0;
        removedSeq = 0;
    }
}
