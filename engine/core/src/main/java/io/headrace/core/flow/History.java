package io.headrace.core.flow;

import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.sequencer.Ledger;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Looks up positions in the durable journal. Safe for any thread. */
public final class History {
    private final JournalReader reader;
    private final Ledger ledger;
    private final String id;

    /** Held while records are released for removal, and while a flow moves back to need them again. */
    final Object removal = new Object();

    private volatile long firstSeq;

    /** For each stream, the last sequence that has been released for removal by itself. */
    private final Map<String, Long> expiredSeqs = new ConcurrentHashMap<>();

    /** The highest sequence that retention has asked for. */
    private volatile long wantedSeq;

    /** This run's epoch, with the last sequence before it. */
    private volatile @Nullable Progress running;

    /** The last position that {@link #epochOf} found. Idle flows mostly ask for the same one. */
    private volatile @Nullable Progress lastFound;

    public History(JournalReader reader, Ledger ledger, String id) throws IOException {
        this.ledger = ledger;
        this.firstSeq = reader.firstSeq();
        this.reader = reader;
        this.id = id;
        reader.expired().byStream().forEach((stream, last) -> expiredSeqs.put(stream, last.seq()));
    }

    /** Notes the epoch that writes the records from now on, which saves looking it up. Call it before the sequencer starts. */
    public void beginEpoch(long epoch) {
        running = new Progress(id, epoch, 0, durableSeq());
    }

    /** Whether any of these streams may have a record after this sequence. It reads nothing. */
    boolean hasRecordsAfter(long seq, Predicate<String> streams) {
        return ledger.hasRecordsAfter(seq, streams);
    }

    /** For the sequencer: whether its last sync had a record of any of these streams. */
    boolean isInLastSync(Predicate<String> streams) {
        return ledger.hasUnmarkedRecords(streams);
    }

    JournalReader reader() {
        return reader;
    }

    String id() {
        return id;
    }

    public long durableSeq() {
        return reader.durableSeq();
    }

    /** The oldest sequence that has not been released for removal. */
    public long firstSeq() {
        return firstSeq;
    }

    /** The last sequence through which a stream's records have been released for removal by themselves, or 0. */
    public long expiredSeq(String stream) {
        return expiredSeqs.getOrDefault(stream, 0L);
    }

    long wantedSeq() {
        return wantedSeq;
    }

    /** Releases the records up to a sequence for removal, unless flows still need them. Returns those flows. */
    List<String> release(long lastSeq, Supplier<List<String>> holders) {
        synchronized (removal) {
            wantedSeq = Math.max(wantedSeq, lastSeq);
            List<String> held = lastSeq < firstSeq ? List.of() : holders.get();
            if (held.isEmpty()) {
                firstSeq = Math.max(firstSeq, lastSeq + 1);
            }
            return held;
        }
    }

    /** Like {@link #release(long, Supplier)}, for the records of one stream. */
    List<String> release(String stream, long lastSeq, Supplier<List<String>> holders) {
        synchronized (removal) {
            wantedSeq = Math.max(wantedSeq, lastSeq);
            List<String> held = lastSeq <= expiredSeqs.getOrDefault(stream, 0L) ? List.of() : holders.get();
            if (held.isEmpty()) {
                expiredSeqs.merge(stream, lastSeq, Math::max);
            }
            return held;
        }
    }

    /** Those of these streams that have lost records after a sequence, each with the last sequence that it has lost. */
    SortedMap<String, Long> expiredAfter(long seq, Predicate<String> streams) {
        SortedMap<String, Long> found = new TreeMap<>(expiredSeqs);
        found.entrySet().removeIf(last -> last.getValue() <= seq || !streams.test(last.getKey()));
        return found;
    }

    /** Like {@link #seqBefore}, but a bound that lies in removed records stands for the oldest that is kept. */
    public long keptSeqBefore(JournalBound bound) throws IOException {
        try {
            return Math.max(seqBefore(bound), firstSeq - 1);
        } catch (RemovedException removed) {
            return Math.max(reader.firstSeq(), firstSeq) - 1;
        }
    }

    /** The sequence before the first record that reaches a bound, or the last one if none does yet. */
    long seqBefore(JournalBound bound) throws IOException {
        long durableSeq = durableSeq();
        try {
            Progress first = firstReaching(bound, durableSeq);
            return first == null ? durableSeq : first.seq() - 1;
        } catch (DamageException damage) {
            return damage.firstSeq() - 1; // Starting there reports the damage rather than skipping it.
        }
    }

    /** The position at this sequence, with the journal's id and the epoch that wrote the record. */
    Progress progress(int generation, long seq) throws IOException {
        return new Progress(id, epochOf(seq), generation, seq);
    }

    /** The epoch that wrote a record, or {@link Progress#UNKNOWN_EPOCH} if the record cannot be read. */
    long epochOf(long seq) throws IOException {
        Progress run = running;
        if (run != null && seq > run.seq()) {
            return run.epoch();
        }
        Progress known = lastFound;
        if (known != null && known.seq() == seq) {
            return known.epoch();
        }
        try {
            Progress found = firstReaching(JournalBound.atSeq(seq), seq);
            lastFound = found;
            return found == null ? Progress.UNKNOWN_EPOCH : found.epoch();
        } catch (HeadraceException unreadable) {
            return Progress.UNKNOWN_EPOCH;
        }
    }

    /** Whether a stored position is in this journal, rather than in a wiped one or in a part that a restore lost. */
    boolean holds(Progress stored) throws IOException {
        if (!stored.journal().equals(id) || stored.seq() > durableSeq()) {
            return false;
        }
        long epoch = epochOf(stored.seq());
        return epoch == stored.epoch() || epoch == Progress.UNKNOWN_EPOCH || stored.epoch() == Progress.UNKNOWN_EPOCH;
    }

    /** The first sequence through {@code lastSeq} that reaches a bound, whether or not its record has expired or been erased. */
    private @Nullable Progress firstReaching(JournalBound bound, long lastSeq) throws IOException {
        try (CommitCursor commits = new CommitCursor(reader.openAt(bound))) {
            for (long seq = 0; seq <= lastSeq; ) {
                Commit commit = commits.next();
                if (commit == null) {
                    break;
                }
                for (seq = commits.firstSeq(); seq < commits.firstSeq() + commit.count() && seq <= lastSeq; seq++) {
                    if (bound.isReachedBy(seq, commit.micros())) {
                        return new Progress(id, commits.epoch(), 0, seq);
                    }
                }
            }
            return null;
        }
    }
}
