package io.headrace.core.sequencer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.lmax.disruptor.EventPoller;
import io.headrace.core.block.Block;
import io.headrace.core.block.BlockWriter;
import io.headrace.core.block.Commit;
import io.headrace.core.journal.Durability;
import io.headrace.core.journal.Journal;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.engine.record.JournalTime;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Group commit: write what the ring holds, sync once, answer it all. There is no linger timer; what
 * arrives during one sync is the next group. Any exception from {@link #doWork} is final, because a
 * sync that has failed once cannot be trusted again. For one thread at a time.
 */
public final class Sequencer {
    /** Every epoch has 19 digits, so that the size of a stored position does not depend on chance. */
    private static final long LEAST_EPOCH = 1_000_000_000_000_000_000L;

    /** Past this a group is synced even if more is waiting, which bounds the wait of its first request. */
    private static final int MAX_GROUP_BYTES = 8 << 20;

    /** Under {@code durability: os}, how far the disk, and so every reader, may trail the acknowledgements. */
    private static final long OS_SYNC_INTERVAL_NANOS = MILLISECONDS.toNanos(100);

    /** How often an idle sequencer looks at the segment's age. */
    private static final long IDLE_NANOS = SECONDS.toNanos(1);

    /** The most that {@link #doQuickWork} takes. A larger group is better synced while the next is being read. */
    static final int QUICK_GROUP_BYTES = 64 << 10;

    /** The longest sync that counts as quick. Next to a longer one, a hand-over between threads is negligible. */
    private static final long QUICK_SYNC_NANOS = MILLISECONDS.toNanos(2);

    /** A disk counts as quick once this many more of its recent syncs were quick than slow. */
    private static final int QUICK_SYNCS = 16;

    private final IngestRing ring;
    private final BufferPool pool;
    private final Journal journal;
    private final Ledger ledger;
    private final Durability durability;
    private final InstantSource clock;
    private final BlockWriter blocks;
    private final Commit commit = new Commit();
    private final EventPoller.Handler<IngestRing.CommitSlot> handler = (slot, sequence, last) -> take(slot);
    private final List<Publisher> toAnswer = new ArrayList<>();
    private final LongAdder syncs;
    private final LongAdder syncNanos = new LongAdder();
    private final LongAdder bytesWritten;

    private long micros;
    private long groupBytes;
    private int slotsLeft;
    private int quickSyncs;
    private boolean unsynced;
    private boolean syncNeeded;
    private LongConsumer whenDurable = seq -> {};
    private long lastSyncNanos = System.nanoTime();

    public Sequencer(
            IngestRing ring,
            BufferPool pool,
            Journal journal,
            Ledger ledger,
            Durability durability,
            InstantSource clock,
            Metrics metrics) {
        this.ring = ring;
        this.pool = pool;
        this.journal = journal;
        this.ledger = ledger;
        this.durability = durability;
        this.clock = clock;
        // The epoch tells this run's blocks from those of a restored copy that reuses its sequences.
        this.blocks = new BlockWriter(
                journal, journal.start().nextSeq(), ThreadLocalRandom.current().nextLong(LEAST_EPOCH, Long.MAX_VALUE));
        this.micros = journal.start().micros();
        this.bytesWritten = metrics.counter("headrace_journal_written_bytes_total", "Bytes of commits written.");
        this.syncs = metrics.counter("headrace_journal_syncs_total", "Syncs of the journal.");
        metrics.total("headrace_journal_sync_seconds_total", "Time spent in syncs.", () -> syncNanos.sum() / 1e9);
    }

    /** The number that tells this run's blocks from every other run's. */
    public long epoch() {
        return blocks.epoch();
    }

    /** The bytes of commits that it has written. Safe for any thread. */
    public long writtenBytes() {
        return bytesWritten.sum();
    }

    /** Sets a short action to run after each sync, with its last sequence. Call it before the first {@link #doWork}. */
    public void whenDurable(LongConsumer action) {
        whenDurable = action;
    }

    /** Commits one group. Returns whether there was one. */
    public boolean doWork() throws Exception {
        journal.reviewRoom();
        boolean worked = commitGroup(Integer.MAX_VALUE);
        if (System.nanoTime() - lastSyncNanos >= OS_SYNC_INTERVAL_NANOS) {
            sync();
        }
        journal.tick(now());
        if (journal.isRollDue(micros)) {
            sync();
            journal.roll(blocks.nextSeq(), micros);
        }
        return worked;
    }

    /**
     * Commits a small group on a quick disk, for a caller that may sync but must not wait for room or for a new segment.
     * It leaves the review of the disk's room to {@link #doWork}, which runs at least once a second.
     *
     * @return false if something is left for {@link #doWork}
     */
    public boolean doQuickWork() throws Exception {
        int slots =
                durability == Durability.FSYNC && quickSyncs >= QUICK_SYNCS ? ring.countWithin(QUICK_GROUP_BYTES) : 0;
        if (slots == 0) {
            return false;
        }
        if (!journal.tryMakeRoom(Block.HEADER_BYTES + QUICK_GROUP_BYTES)) {
            return false;
        }
        commitGroup(slots);
        return !journal.isRollDue(now());
    }

    /** How long an idle sequencer may wait before the next {@link #doWork}. */
    long idleNanos() {
        return unsynced ? OS_SYNC_INTERVAL_NANOS / 4 : IDLE_NANOS;
    }

    /** Waits until there may be work. Another thread may use the sequencer meanwhile. */
    void awaitWork(long timeoutNanos) {
        ring.awaitWork(timeoutNanos);
    }

    /** Puts everything written so far on disk. */
    public void sync() throws IOException {
        if (!unsynced) {
            return;
        }
        long started = System.nanoTime();
        journal.sync(blocks.nextSeq() - 1);
        lastSyncNanos = System.nanoTime();
        unsynced = false;
        blocks.markDurable();
        whenDurable.accept(blocks.nextSeq() - 1); // First, so that it can ask the ledger which streams have grown.
        ledger.markDurable();
        syncs.increment();
        syncNanos.add(lastSyncNanos - started);
        quickSyncs = lastSyncNanos - started <= QUICK_SYNC_NANOS
                ? Math.min(quickSyncs + 1, 2 * QUICK_SYNCS)
                : Math.max(quickSyncs - 1, 0);
    }

    private boolean commitGroup(int mostSlots) throws Exception {
        groupBytes = 0;
        slotsLeft = mostSlots;
        boolean worked = false;
        while (hasRoomInGroup() && ring.poll(handler)) {
            worked = true;
        }
        blocks.flush();
        if (durability == Durability.FSYNC || syncNeeded) {
            syncNeeded = false;
            sync();
        }
        for (int i = 0; i < toAnswer.size(); i++) {
            toAnswer.get(i).handOver();
        }
        toAnswer.clear();
        return worked;
    }

    private boolean hasRoomInGroup() {
        return groupBytes < MAX_GROUP_BYTES && slotsLeft > 0;
    }

    private boolean take(IngestRing.CommitSlot slot) throws IOException {
        Submission submission = slot.submission;
        UnsafeBuffer overflow = slot.overflow;
        slot.submission = null;
        slot.overflow = null;
        slotsLeft--;
        if (submission == null) {
            return hasRoomInGroup();
        }
        if (slot.hasCommit) {
            store(commit.wrap(overflow == null ? slot.inline : overflow, 0), submission);
        } else {
            ledger.grant(submission);
        }
        if (overflow != null) {
            pool.giveBack(overflow);
        }
        // Repeats and claims wait for the sync too: what they report may be in this very group.
        Publisher publisher = requireNonNull(submission.publisher);
        if (publisher.addSettled(submission)) {
            toAnswer.add(publisher);
        }
        groupBytes += Block.HEADER_BYTES; // So that a flood of repeats ends a group as well.
        return hasRoomInGroup();
    }

    private void store(Commit next, Submission submission) throws IOException {
        if (!admits(next, submission)) {
            return;
        }
        submission.firstSeq = blocks.nextSeq();
        submission.count = next.count();
        if (next.isEmpty()) {
            return;
        }
        blocks.add(next, now());
        ledger.apply(next, submission.firstSeq);
        unsynced = true;
        syncNeeded |= submission.needsSync();
        groupBytes += next.length();
        bytesWritten.add(next.length());
    }

    /** Repeats are answered from the ledger even while the disk is full. */
    private boolean admits(Commit next, Submission submission) throws IOException {
        Series series = submission.series();
        submission.refusal = series == null ? null : series.refusal;
        if (submission.refusal == null && ledger.admits(next, submission) && !next.isEmpty()) {
            submission.refusal = journal.admit(next.length(), submission.urgency());
        }
        if (submission.refusal != null) {
            ledger.revoke(submission);
            if (series != null) {
                series.refusal = submission.refusal;
            }
        }
        return submission.refusal == null && !submission.repeat;
    }

    /** The journal's time, which holds still while the wall clock is behind it. */
    private long now() {
        micros = Math.max(micros, JournalTime.micros(clock.instant()));
        return micros;
    }
}
