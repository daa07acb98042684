package io.headrace.core.flow;

import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.RemovedException;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Looks up positions in the durable journal, and lets flows wait for new records. Safe for any thread. */
public final class History {
    private final Set<Thread> waiting = new CopyOnWriteArraySet<>();
    private final JournalReader reader;
    private final String id;

    /** Held while records are released for removal, and while a flow moves back to need them again. */
    final Object removal = new Object();

    private volatile long firstSeq;

    /** The last sequence that retention has asked for. */
    private volatile long wantedSeq;

    public History(JournalReader reader, String id) throws IOException {
        this.firstSeq = reader.firstSeq();
        this.reader = reader;
        this.id = id;
    }

    /** The sequencer calls this after each sync. */
    public void onDurable() {
        if (!waiting.isEmpty()) {
            waiting.forEach(LockSupport::unpark);
        }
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

    /** Parks until there is a record after this one, or the thread is unparked. */
    void awaitBeyond(long seq) {
        waiting.add(Thread.currentThread());
        if (durableSeq() <= seq) {
            LockSupport.park();
        }
        waiting.remove(Thread.currentThread());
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
        long[] found = {Progress.UNKNOWN_EPOCH};
        try {
            reader.scan(JournalBound.atSeq(seq), seq, (record, epoch) -> {
                found[0] = epoch;
                return false;
            });
        } catch (HeadraceException unreadable) {
            return new Progress(id, Progress.UNKNOWN_EPOCH, generation, seq);
        }
        return new Progress(id, found[0], generation, seq);
    }

    /** Whether a stored position is in this journal, rather than in a wiped one or in a part that a restore lost. */
    boolean holds(Progress stored) throws IOException {
        if (!stored.journal().equals(id) || stored.seq() > durableSeq()) {
            return false;
        }
        long epoch = progress(0, stored.seq()).epoch();
        return epoch == stored.epoch() || epoch == Progress.UNKNOWN_EPOCH || stored.epoch() == Progress.UNKNOWN_EPOCH;
    }
}
