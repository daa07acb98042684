package io.headrace.core.flow;

import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.sequencer.Ledger;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Progress;
import java.io.IOException;
import java.util.List;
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

    /** The last sequence that retention has asked for. */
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

    long durableSeq() {
        return reader.durableSeq();
    }

    /** The oldest sequence that has not been released for removal. */
    long firstSeq() {
        return firstSeq;
    }

    long wantedSeq() {
        return wantedSeq;
    }

    /** Releases the records up to a sequence for removal, unless flows still need them. Returns those flows. */
    List<String> release(long lastSeq, Supplier<List<String>> holders) {
        synchronized (removal) {
            wantedSeq = lastSeq;
            List<String> held = lastSeq < firstSeq ? List.of() : holders.get();
            if (held.isEmpty()) {
                firstSeq = Math.max(firstSeq, lastSeq + 1);
            }
            return held;
        }
    }

    /** Like {@link #seqBefore}, but a bound that lies in removed records stands for the oldest that is kept. */
    long keptSeqBefore(JournalBound bound) throws IOException {
        try {
            return Math.max(seqBefore(bound), firstSeq - 1);
        } catch (RemovedException removed) {
            return Math.max(reader.firstSeq(), firstSeq) - 1;
        }
    }

    /** The sequence before the first record that reaches a bound, or the last one if none does yet. */
    long seqBefore(JournalBound bound) throws IOException {
        long[] before = {durableSeq()};
        try {
            reader.scan(bound, before[0], (record, epoch) -> {
                before[0] = record.seq() - 1;
                return false;
            });
        } catch (DamageException damage) {
            return damage.firstSeq() - 1; // Starting there reports the damage rather than skipping it.
        }
        return before[0];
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
        long[] found = {Progress.UNKNOWN_EPOCH};
        try {
            reader.scan(JournalBound.atSeq(seq), seq, (record, epoch) -> {
                found[0] = epoch;
                lastFound = new Progress(id, epoch, 0, seq);
                return false;
            });
        } catch (HeadraceException unreadable) {
            return Progress.UNKNOWN_EPOCH;
        }
        return found[0];
    }

    /** Whether a stored position is in this journal, rather than in a wiped one or in a part that a restore lost. */
    boolean holds(Progress stored) throws IOException {
        if (!stored.journal().equals(id) || stored.seq() > durableSeq()) {
            return false;
        }
        long epoch = epochOf(stored.seq());
        return epoch == stored.epoch() || epoch == Progress.UNKNOWN_EPOCH || stored.epoch() == Progress.UNKNOWN_EPOCH;
    }
}
