package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.block.Block;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.memory.MemoryShare;
import io.headrace.core.schedule.Step;
import io.headrace.engine.record.RecordView;
import java.io.IOException;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Brings a flow's records from the journal to its ring. While the flow is behind, the feeder reads the journal by itself.
 * Once it has caught up it follows the {@link HeadReader}, until the ring has no room for a record. Safe for any thread.
 */
final class Feeder implements AutoCloseable {
    /** What becomes of a record that the head reader offers. */
    enum Reception {
        DONE,
        /** The flows' memory is used up for the moment. */
        NOT_YET,
        /** The flow has no room, and reads on by itself. */
        FELL_BEHIND
    }

    /** A turn reads about this much, and then lets other flows have the thread. */
    private static final int TURN_BYTES = 2 * SlotFiller.SLOT_BYTES;

    /** A cursor holds one block, a little of what follows it, and the usual block of a rewritten segment decompressed. */
    private static final int CURSOR_BYTES = Block.MAX_BYTES + Block.MAX_BYTES / 2;

    /** How often a feeder that waits for memory looks whether its holders have stalled. */
    private static final long MEMORY_NANOS = SECONDS.toNanos(1);

    /** A feeder whose ring stays full for this long gives up a large commit if other flows are waiting, and reads it again later. */
    private static final long FULL_RING_NANOS = MILLISECONDS.toNanos(100);

    private final History history;
    private final FlowResources resources;
    private final RecordPicker picker;
    private final SlotFiller filler;
    private final long lastSeq;
    private final Step step;
    private final MemoryShare.Lease cursorLease;
    private final MemoryShare.Lease commitLease;
    private final HeadPatience patience = new HeadPatience();
    private final CommitRecords records;

    private @Nullable CommitCursor commits;
    private long commitEndSeq;

    /** Whether the current one of {@link #records} is yet to be taken. */
    private boolean hasRecord;

    /** How far the feeder had read when it last found the ring full, and when that was. */
    private long fullAtSeq = -1;

    private long fullSinceNanos;

    private String concerningStream = "";
    private @Nullable Throwable failure;
    private boolean hasEnded;
    private volatile boolean isAtHead;

    /** Reads what follows the filler's sequence, through {@code lastSeq}, once it is woken. */
    Feeder(FlowPlan plan, RecordPicker picker, SlotFiller filler, long lastSeq) {
        this.history = plan.history();
        this.resources = plan.resources();
        this.picker = picker;
        this.records = new CommitRecords(new ExpiredGaps(plan));
        this.filler = filler;
        this.lastSeq = lastSeq;
        this.step = new Step(resources.waiting, this::takeTurn);
        this.cursorLease = resources.readers.lease(step::wake);
        this.commitLease = resources.large.lease(step::wake);
    }

    /** Call it at the start, and whenever the ring has gained room. */
    void wake() {
        if (isAtHead) {
            publishIfAwaited();
        } else {
            step.wake();
        }
    }

    /** How far a flow has got that has finished with {@code seq}: further, if the records since are all of other streams. */
    long quietThrough(long seq) {
        if (!isAtHead) {
            return seq;
        }
        long settledSeq = resources.head.settledSeq();
        return isAtHead && filler.handedSeq() <= seq ? Math.max(seq, settledSeq) : seq;
    }

    boolean concerns(String stream) {
        return picker.concerns(stream);
    }

    /** For the head reader, once it is certain to offer every record after the feeder's. Returns false if the feeder has ended. */
    synchronized boolean follow() {
        closeCursor();
        isAtHead = !hasEnded;
        return isAtHead;
    }

    /** For the head reader. The same record may be offered again. */
    synchronized Reception offer(RecordView record, long epoch) {
        Reception reception = Reception.FELL_BEHIND;
        try {
            if (hasEnded || record.seq() <= filler.readSeq() || filler.offer(record, epoch, false)) {
                reception = Reception.DONE;
            } else if (filler.lacksOnlyMemory() && patience.mayWait(System.nanoTime())) {
                filler.publish();
                return Reception.NOT_YET;
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        if (patience.isWaiting()) {
            patience.endWait(System.nanoTime());
        }
        if (reception == Reception.FELL_BEHIND) {
            fallBehind(record.seq() - 1, epoch);
        }
        return reception;
    }

    /** For the head reader: the feeder has been offered everything through {@code seq}, and will be offered no more. */
    synchronized void fallBehind(long seq, long epoch) {
        isAtHead = false;
        if (!hasEnded) {
            filler.passTo(seq, epoch);
            step.wake();
        }
    }

    /** While the flow is busy, records gather in the open slot. They go on as soon as the flow has nothing else. */
    synchronized void publishIfAwaited() {
        if (isAtHead && !hasEnded && filler.isRingEmpty()) {
            filler.publish();
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            hasEnded = true;
            closeCursor();
            cursorLease.close();
            commitLease.close();
        }
        resources.head.leave(this);
        isAtHead = false;
    }

    private long takeTurn() {
        long caughtUpSeq;
        synchronized (this) {
            if (hasEnded || isAtHead) {
                return Step.WHEN_WOKEN;
            }
            long throughSeq = Math.min(history.durableSeq(), lastSeq);
            try {
                long pauseNanos = failure == null && filler.readSeq() < throughSeq ? read(throughSeq) : Step.AT_ONCE;
                if (failure == null && filler.readSeq() < throughSeq) {
                    return pauseNanos;
                }
            } catch (IOException | RuntimeException | Error e) {
                failure = e;
            }
            if (failure != null || filler.readSeq() >= lastSeq) {
                closeCursor();
                hasEnded = filler.end(failure);
                return Step.WHEN_WOKEN;
            }
            if (!filler.publish()) {
                return awaitRoom();
            }
            if (lastSeq != Supervisor.NO_END) {
                return MEMORY_NANOS;
            }
            caughtUpSeq = filler.readSeq();
        }
        // This is outside the lock, since the head reader takes the two locks in the other order.
        resources.head.join(this, caughtUpSeq);
        return Step.WHEN_WOKEN;
    }

    /** Reads towards this sequence, and returns the time until the next turn. */
    private long read(long throughSeq) throws IOException {
        if (commits == null) {
            if (!history.hasRecordsAfter(filler.readSeq(), picker::concerns)) {
                filler.passTo(throughSeq, history.epochOf(throughSeq));
                return Step.AT_ONCE;
            }
            if (!cursorLease.takeInTurn(CURSOR_BYTES)) {
                return awaitMemory();
            }
            commits = new CommitCursor(
                    history.reader().openAt(JournalBound.afterSeq(filler.readSeq()), picker::concerns),
                    this::takeRoomForCommit);
        }
        cursorLease.noteProgress();
        CommitCursor cursor = commits;
        for (int bytes = 0; filler.readSeq() < throughSeq; ) {
            if (hasRecord || records.next()) {
                hasRecord = !take(cursor.epoch(), throughSeq);
                if (hasRecord && filler.readSeq() < throughSeq) {
                    return awaitRoom();
                }
                continue;
            }
            commitLease.giveAllBack();
            if (commitEndSeq > filler.readSeq()) { // The commit ends in removed records.
                filler.passTo(Math.min(commitEndSeq, throughSeq), cursor.epoch());
                continue;
            }
            if (bytes >= TURN_BYTES) {
                cursor.freeCommit();
                // A flow of a rare stream shows progress too.
                return filler.holdsBatch() || !filler.isRingEmpty() || filler.publish() ? Step.AT_ONCE : awaitRoom();
            }
            Commit commit = cursor.next();
            if (commit != null) {
                bytes += commit.length();
                records.wrap(commit, cursor.firstSeq());
                commitEndSeq = commit.count() == 0 ? 0 : cursor.firstSeq() + commit.count() - 1;
            } else if (cursor.isWaitingForRoom()) {
                return awaitMemory();
            } else { // What the cursor did not return is of other streams, or was given up by a repair.
                filler.passTo(throughSeq, history.epochOf(throughSeq));
            }
        }
        return Step.AT_ONCE;
    }

    /** Returns whether the current record is done with. */
    private boolean take(long epoch, long throughSeq) throws IOException {
        if (records.seq() > throughSeq) {
            filler.passTo(throughSeq, history.epochOf(throughSeq));
            return false;
        }
        if (!records.stream().equals(concerningStream)) {
            if (!picker.concerns(records.stream())) {
                records.skipBatch();
                filler.passTo(Math.min(records.seq(), lastSeq), epoch);
                return true;
            }
            concerningStream = records.stream();
        }
        return records.seq() <= filler.readSeq() || filler.offer(records, epoch, true);
    }

    /** The room is for the commit, and for the slots that its records fill. */
    private boolean takeRoomForCommit(int length) {
        return commitLease.takeInTurn((1L + filler.weight) * length);
    }

    /** The next delivered slot wakes the feeder. A slow flow must not keep the readers' memory from other flows meanwhile. */
    private long awaitRoom() {
        long now = System.nanoTime();
        if (fullAtSeq != filler.readSeq()) {
            fullAtSeq = filler.readSeq();
            fullSinceNanos = now;
        }
        boolean mustMakeWay = commitLease.holdsAny()
                ? now - fullSinceNanos >= FULL_RING_NANOS
                        && (resources.readers.isWanted() || resources.large.isWanted())
                : resources.readers.isWanted();
        if (mustMakeWay) {
            closeCursor();
        }
        return commits == null ? Step.WHEN_WOKEN : FULL_RING_NANOS;
    }

    private long awaitMemory() {
        if (!filler.holdsBatch()) {
            filler.publish();
        }
        return MEMORY_NANOS;
    }

    private void closeCursor() {
        CloseHelper.quietClose(commits);
        commits = null;
        commitEndSeq = 0;
        hasRecord = false;
        records.clear();
        cursorLease.giveAllBack();
        commitLease.giveAllBack();
    }
}
