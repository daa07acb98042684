package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.config.TargetConfig;
import io.headrace.core.schedule.Step;
import io.headrace.kit.LargeRecordTurn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at running a flow, from the positions that its targets have stored. It moves finished slots from the
 * {@link Pipeline} to the {@link Delivery}, a few in each turn. For one thread at a time.
 */
final class Attempt implements AutoCloseable {
    /** How often a flow that is recovering looks whether it has caught up. Other streams' records do not wake it. */
    private static final long RECOVERY_NANOS = MILLISECONDS.toNanos(250);

    /** A turn ends after this many flushes, so that other flows get the thread. */
    private static final int TURN_FLUSHES = 4;

    private final FlowPlan plan;
    private final List<TargetLane> lanes;
    private final Activity activity;
    private final Delivery delivery;
    private final Pipeline pipeline;
    private final @Nullable StateKeeper state;
    private final Ticker ticker;
    private final boolean isEndless;

    /** The last sequence of the slots delivered so far. It is behind the delivery's while the state catches up. */
    private long passedSeq;

    /** While the held slots have the start of an unsettled batch, that batch's last position. Otherwise 0. */
    private long batchEnd;

    private boolean hasEnded;
    private boolean isOver;

    private Attempt(FlowPlan plan, List<TargetLane> lanes, Activity activity, long lastSeq, Runnable onWork)
            throws IOException {
        this.plan = plan;
        this.lanes = lanes;
        this.activity = activity;
        this.delivery = new Delivery(plan, lanes, activity);
        this.ticker = new Ticker(plan);
        this.isEndless = lastSeq == Supervisor.NO_END;
        this.state = plan.config().isStateful() ? new StateKeeper(plan, delivery.seq(), ticker.sinceMicros) : null;
        this.passedSeq = state == null ? delivery.seq() : state.afterSeq;
        this.pipeline = new Pipeline(plan, passedSeq, lastSeq, lanes, state, onWork);
        plan.report().passQuietWith(pipeline::quietThrough);
    }

    /** Opens the targets, and starts to read through {@code lastSeq}. {@code onWork} is told when a turn is needed. */
    static Attempt open(FlowPlan plan, long lastSeq, Runnable onWork) throws IOException {
        plan.report().counted.beginAttempt(plan.state().generation());
        List<TargetLane> lanes = new ArrayList<>();
        Activity activity = new Activity(plan.report(), plan.marks().of(0));
        try {
            activity.adopt();
            for (TargetConfig target : plan.config().targets()) {
                activity.begin(TargetLane.stepOf(target));
                lanes.add(TargetLane.open(plan, target));
                activity.end();
            }
            return new Attempt(plan, lanes, activity, lastSeq, onWork);
        } catch (IOException | RuntimeException | Error e) {
            close(plan, lanes, activity);
            throw e;
        }
    }

    /** Delivers what is ready, and returns the time until the next turn. At the end or a stop, it finishes the targets' output. */
    long takeTurn() throws IOException {
        activity.adopt();
        for (int flushes = 0; !hasEnded && !plan.stop().isDone(); ) {
            if (flushes == TURN_FLUSHES) {
                return Step.AT_ONCE;
            }
            FlowSlot slot = pipeline.take();
            if (slot == null) {
                return rest();
            }
            if (slot.batchEnd != 0) {
                if (!isGathering()) {
                    flush();
                }
                batchEnd = Math.max(batchEnd, slot.batchEnd);
            }
            deliver(slot);
            if (delivery.heldSlots() == pipeline.mostHeld || hasEnded) {
                flush();
                flushes++;
            }
            if (!isGathering()) {
                delivery.commitWhatIsDue();
                tendState();
            }
        }
        flush();
        delivery.passTo(pipeline.quietThrough(delivery.seq()));
        delivery.commitAll();
        if (state != null) {
            state.finish(pipeline.quietThrough(passedSeq), delivery.committedSeq(), hasEnded);
        }
        isOver = true;
        return Step.WHEN_WOKEN;
    }

    boolean isOver() {
        return isOver;
    }

    /** If the attempt's end is inside a source transaction, the sequence before that transaction, for another attempt to end at. */
    OptionalLong earlierEnd() {
        return hasEnded ? delivery.seqBeforeOpenTransaction() : OptionalLong.empty();
    }

    @Override
    public void close() {
        try (delivery) {
            plan.report().passQuietWith(LongUnaryOperator.identity());
            pipeline.close();
        } finally {
            close(plan, lanes, activity);
        }
    }

    private static void close(FlowPlan plan, List<TargetLane> lanes, Activity activity) {
        activity.close();
        plan.report().activities.clear();
        plan.marks().clearInHand();
        lanes.forEach(TargetLane::close);
    }

    private void deliver(FlowSlot slot) throws IOException {
        Throwable failure = slot.failure;
        hasEnded = slot.last;
        passedSeq = Math.max(passedSeq, slot.throughSeq);
        try (LargeRecordTurn turn = new LargeRecordTurn()) {
            boolean isLarge = turn.takeFor(Math.max(slot.input.length(), slot.output.length()));
            delivery.deliver(slot);
            if (isLarge) {
                flush();
                delivery.releaseRecord();
            }
        }
        if (failure != null) {
            flush();
            delivery.commitAll();
            Pipeline.rethrow(failure);
        }
    }

    private void flush() throws IOException {
        batchEnd = 0;
        int flushed = delivery.flushHeld();
        if (flushed > 0) {
            pipeline.release(flushed);
        }
    }

    private boolean isGathering() {
        return delivery.seq() < batchEnd;
    }

    private long rest() throws IOException {
        if (isGathering()) {
            return Step.WHEN_WOKEN;
        }
        flush();
        delivery.passTo(pipeline.quietThrough(delivery.seq()));
        delivery.commitWhatIsDue();
        long pauseNanos = Math.min(delivery.rest(), tendState());
        return plan.report().phase() == FlowReport.FlowPhase.RETRYING
                ? Math.min(pauseNanos, RECOVERY_NANOS)
                : pauseNanos;
    }

    /** Sees to the state's snapshots and ticks, and returns the time until it must do so again. */
    private long tendState() throws IOException {
        if (state == null || hasEnded) {
            return Step.WHEN_WOKEN;
        }
        long throughSeq = pipeline.quietThrough(passedSeq);
        long pauseNanos = state.onProgress(throughSeq, delivery.committedSeq());
        return isEndless && throughSeq >= state.deliveredSeq
                ? Math.min(pauseNanos, ticker.tickIfDue(state.tickMicros(), throughSeq))
                : pauseNanos;
    }
}
