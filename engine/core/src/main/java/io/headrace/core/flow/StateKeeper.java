package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.schedule.Step;
import io.headrace.core.state.StageStates;
import io.headrace.core.state.StateSnapshot;
import io.headrace.core.state.WorkingState;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Progress;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A flow's state during one attempt. The stateful worker and the delivery take turns at it, under a lock, and whichever finds a
 * snapshot due takes it.
 *
 * <p>The stages run ahead of the targets, so a new snapshot is only <i>pending</i>. It becomes the one that a restart uses, and that
 * retention goes by, once every target has committed the inputs that it holds.
 */
final class StateKeeper implements AutoCloseable {
    /** How long a stopping flow waits for its stages, in order to save their state. */
    private static final long PATIENCE_SECONDS = 2;

    /** Every target had the inputs through this sequence when the attempt began. */
    final long deliveredSeq;

    /** The attempt must read the journal after this sequence. */
    final long afterSeq;

    private final ReentrantLock lock = new ReentrantLock();
    private final FlowPlan plan;
    private final StateHistory history;
    private final WorkingState working;
    private final long sinceMicros;
    private final long intervalNanos;
    private @Nullable StateSnapshot settled;
    private @Nullable StateSnapshot pending;

    /** The last input that the state holds. */
    private long appliedSeq;

    private boolean isChanged;
    private long savedNanos;
    private volatile long committedSeq;
    private volatile long tickMicros;

    /** Whether the state lacks part of a slot, or the attempt has ended. It is then not saved. */
    private volatile boolean isVoid;

    StateKeeper(FlowPlan plan, long deliveredSeq, long sinceMicros) throws IOException {
        this.plan = plan;
        this.deliveredSeq = deliveredSeq;
        this.committedSeq = deliveredSeq;
        this.sinceMicros = sinceMicros;
        this.history = new StateHistory(plan);
        StateHistory.StateStart start = history.begin(deliveredSeq);
        StateSnapshot from = start.snapshot();
        history.folder.deleteUnfinished();
        // A failed attempt may have saved state that lacks a slot. Its targets never got that far.
        history.folder.delete(snapshot -> snapshot.place().seq() > deliveredSeq);
        this.afterSeq = start.afterSeq();
        this.appliedSeq = from == null ? afterSeq : from.place().seq();
        this.settled = from;
        this.isChanged = from != null && !from.feed().equals(history.feed);
        this.intervalNanos = plan.config().state().snapshotInterval().toNanos();
        this.savedNanos = plan.nanoTime();
        this.working = new WorkingState(history.folder, plan.config(), from);
        this.tickMicros = working.stages.tickMicros(sinceMicros);
        plan.report().state.opened(start, isChanged, deliveredSeq);
        measure();
    }

    StageStates stages() {
        return working.stages;
    }

    /** The journal's time from which a tick would fire a timer. */
    long tickMicros() {
        return tickMicros;
    }

    /** For the worker: runs a slot through the stages. {@code slot} returns the position of its last input. */
    void apply(LongSupplier slot) {
        lock.lock();
        boolean isWhole = false;
        try {
            if (isVoid) {
                throw Outage.restartAfter(
                        () -> {}); // An earlier slot has ended the attempt, so this is never looked at.
            }
            appliedSeq = slot.getAsLong();
            isChanged = true;
            working.stages.sweep();
            tickMicros = working.stages.tickMicros(sinceMicros);
            plan.report().state.appliedSeq = appliedSeq;
            upkeep(appliedSeq);
            isWhole = true;
        } catch (IOException e) {
            throw Outage.of(e);
        } finally {
            isVoid |= !isWhole;
            lock.unlock();
        }
    }

    /**
     * For the delivery, which has finished the slots through {@code passedSeq}. Returns the time until it must call again, which is
     * none if the targets should now commit for a new snapshot.
     */
    long onProgress(long passedSeq, long newCommittedSeq) throws IOException {
        committedSeq = newCommittedSeq;
        if (isVoid || !lock.tryLock()) {
            return Step.WHEN_WOKEN; // The worker's slot wakes the delivery.
        }
        try {
            boolean wasPending = pending != null;
            upkeep(Math.max(appliedSeq, passedSeq));
            if (pending != null) {
                return wasPending ? Step.WHEN_WOKEN : Step.AT_ONCE;
            }
            return isChanged ? savedNanos + intervalNanos - plan.nanoTime() : Step.WHEN_WOKEN;
        } finally {
            lock.unlock();
        }
    }

    /** For a flow that is stopping: saves the state, unless it is ahead of the targets. With {@code isAtEnd}, it notes the open timers. */
    void finish(long passedSeq, long newCommittedSeq, boolean isAtEnd) throws IOException {
        committedSeq = newCommittedSeq;
        try {
            if (isVoid || !lock.tryLock(PATIENCE_SECONDS, SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return;
        }
        try {
            long throughSeq = Math.max(appliedSeq, passedSeq);
            if (!isVoid && appliedSeq <= committedSeq) {
                if (isChanged || settled == null) {
                    save(throughSeq);
                }
                settle();
                extend(throughSeq);
                if (isAtEnd) {
                    plan.report().state.ended(tickMicros, working.stages.openTimers());
                }
            }
        } finally {
            isVoid = true;
            lock.unlock();
        }
    }

    /** Ends all saving. A stage that is stuck may still be using the state. */
    void abandon() {
        isVoid = true;
    }

    /** Call it once the stages are closed. */
    @Override
    public void close() {
        working.close();
    }

    /** The flow has no input between {@link #appliedSeq} and {@code throughSeq}. */
    private void upkeep(long throughSeq) throws IOException {
        if (isVoid) {
            return;
        }
        settle();
        long wantedSeq = plan.history().wantedSeq();
        boolean holdsRetentionUp = plan.report().state.snapshotSeq < wantedSeq && wantedSeq <= throughSeq;
        if (pending != null) {
            return;
        }
        if (holdsRetentionUp
                ? isChanged || settled == null
                : isChanged && plan.nanoTime() - savedNanos >= intervalNanos) {
            save(throughSeq);
            settle();
        } else if (holdsRetentionUp) {
            extend(throughSeq);
        }
    }

    private void save(long throughSeq) throws IOException {
        Progress place = plan.history().progress(plan.state().generation(), appliedSeq);
        pending = working.save(
                place, throughSeq, history.feed, plan.services().clock().instant());
        plan.report().state.awaitedSeq = appliedSeq;
        isChanged = false;
        savedNanos = plan.nanoTime();
        measure();
        ByteSize most = plan.config().state().maxBytes();
        if (working.fileBytes() > most.bytes()) {
            throw new Halt(
                    "its stages' state takes %d bytes, which is over state.maxBytes (%s). Raise that limit, or have the stages remember fewer keys."
                            .formatted(working.fileBytes(), most),
                    0);
        }
    }

    private void settle() throws IOException {
        StateSnapshot next = pending;
        if (next != null && next.place().seq() <= committedSeq) {
            pending = null;
            use(next);
            history.folder.thin(next, history::isContinued);
        }
    }

    private void extend(long throughSeq) throws IOException {
        if (settled != null && settled.throughSeq() < throughSeq) {
            use(history.folder.extend(settled, throughSeq));
        }
    }

    private void use(StateSnapshot snapshot) {
        settled = snapshot;
        plan.report().state.snapshotSeq = snapshot.throughSeq();
    }

    private void measure() throws IOException {
        plan.report().state.measured(working.fileBytes(), working.estimatedEntries());
    }
}
