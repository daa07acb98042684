package io.headrace.core.consumer;

import io.headrace.core.config.FlowStart;
import io.headrace.core.flow.FlowJournal;
import io.headrace.core.flow.History;
import io.headrace.core.flow.Services;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.sequencer.Ledger;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Where each stream starts and ends. Safe for any thread.
 *
 * <p>A stream starts after its own last removed record, not at the journal's first. Otherwise a consumer that had read all of a quiet
 * stream would find its offset out of range, and by default skip to the end.
 */
public final class StreamRanges {
    private static final String REMOVED = "removed";

    /** Each stream's last record in the segments that were removed through a sequence, except those through {@code unknownSeq}. */
    private record Removed(long throughSeq, long unknownSeq, Map<String, Long> lastSeqs) {}

    private final Ledger ledger;
    private final History history;
    private final FlowJournal journal;
    private final JournalReader reader;
    private volatile Removed removed;

    StreamRanges(Services services, Ledger ledger, JournalReader reader) {
        this.ledger = ledger;
        this.history = services.history();
        this.journal = services.journal();
        this.reader = reader;
        StoredDocument stored = journal.document(REMOVED);
        Map<String, Long> lastSeqs = new HashMap<>();
        if (stored != null) {
            stored.object("streams").asTexts().forEach((stream, seq) -> lastSeqs.put(stream, Long.valueOf(seq)));
        }
        removed = stored == null
                ? new Removed(0, 0, lastSeqs)
                : new Removed(stored.whole("throughSeq"), stored.whole("unknownSeq"), lastSeqs);
        noteUnknown(history.firstSeq() - 1);
    }

    public long durableSeq() {
        return reader.durableSeq();
    }

    /** The offset after the stream's last durable record, or 0 if it has had none. */
    public long end(String stream) {
        long durableSeq = durableSeq();
        long lastSeq = Math.min(durableSeq, ledger.lastSeqOf(stream));
        return lastSeq == 0 ? 0 : lastSeq + 1;
    }

    /** The lowest offset from which no record of the stream is missing. */
    public long start(String stream) {
        Removed known = removed;
        long lastSeq = Math.max(
                Math.max(
                        Math.min(history.expiredSeq(stream), ledger.lastSeqOf(stream)),
                        known.lastSeqs().getOrDefault(stream, 0L)),
                Math.min(known.unknownSeq(), ledger.lastSeqOf(stream)));
        return lastSeq == 0 ? 0 : lastSeq + 1;
    }

    /** Where to look for the stream's first record at or after an offset. The open segment has no index that could skip to it. */
    public long searchFrom(String stream, long offset) {
        return ledger.skipGap(stream, Math.max(offset, Math.max(1, history.firstSeq())));
    }

    /** For retention, before it deletes the records through a sequence. It reads them if that is needed to know their streams. */
    void beforeRemoval(long throughSeq) throws IOException {
        Removed old = removed;
        if (throughSeq <= old.throughSeq()) {
            return;
        }
        try {
            Map<String, Long> lastSeqs = new HashMap<>(old.lastSeqs());
            lastSeqs.putAll(reader.lastSeqs(old.throughSeq(), throughSeq));
            removed = new Removed(throughSeq, old.unknownSeq(), lastSeqs);
            journal.put(
                    REMOVED,
                    Documents.object("throughSeq", throughSeq, "unknownSeq", old.unknownSeq(), "streams", lastSeqs));
        } catch (HeadraceException damagedOrFull) { // Retention must go on, and the next start finds the gap too.
            noteUnknown(throughSeq);
        }
    }

    /** Notes that records through a sequence go, or have gone, without being looked at. */
    void noteUnknown(long throughSeq) {
        if (throughSeq > removed.throughSeq()) {
            removed = new Removed(throughSeq, throughSeq, removed.lastSeqs());
        }
    }

    /** The first offset at or after a place that an operator has named. */
    long offsetAt(String stream, FlowStart place, Instant now) throws IOException {
        JournalBound bound = place.fixed(durableSeq(), now).bound();
        return bound == JournalBound.START
                ? start(stream)
                : Math.min(end(stream), Math.max(start(stream), history.keptSeqBefore(bound) + 1));
    }
}
