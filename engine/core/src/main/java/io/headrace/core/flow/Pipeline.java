package io.headrace.core.flow;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.stage.Selections;
import io.headrace.core.stage.StageRun;
import io.headrace.engine.flow.Target;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A flow's Disruptor ring, with its feeder and a handler for each run of stages and each target's encoding. Each handler follows the one before, and
 * the consumer takes slots in order behind the last, so results do not depend on the number of threads. For one consumer.
 */
final class Pipeline implements AutoCloseable {
    /** Keeps each step busy, within a few megabytes. */
    private static final int LEAST_SLOTS = 8;

    /** Where a slot has one record, the ring has to hold a target's whole batch too. */
    private static final int LEAST_SINGLE_RECORD_SLOTS = 256;

    /** A target encodes a smaller slot by itself, in less time than another thread takes to wake. */
    private static final int LEAST_ENCODED_BYTES = 4 << 10;

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** How many slots the consumer may hold before it must release them. */
    final int mostHeld;

    private final RingBuffer<FlowSlot> ring;
    private final List<StageHandler> handlers = new ArrayList<>();
    private final Sequence released = new Sequence();
    private final LongSupplier finished;
    private final SlotFiller filler;
    private final Feeder feeder;
    private final Runnable onFinished;
    private final @Nullable StateKeeper state;
    private long taken = released.get();

    private volatile @Nullable Throwable failure;

    /**
     * Starts to read what follows {@code afterSeq}, through {@code lastSeq}.
     *
     * @param state the stateful stages' state, which the pipeline closes, or null if there are no such stages
     * @param onFinished is told when there may be a slot to take
     */
    Pipeline(
            FlowPlan plan,
            long afterSeq,
            long lastSeq,
            List<TargetLane> lanes,
            @Nullable StateKeeper state,
            Runnable onFinished) {
        this.state = state;
        this.onFinished = onFinished;
        List<StageHandler.Job> jobs = jobs(plan, lanes, state);
        boolean takesSingles = plan.config().hasConcurrentStage();
        int copies = jobs.stream().mapToInt(job -> job.width(plan)).sum();
        int size = Math.max(
                takesSingles ? LEAST_SINGLE_RECORD_SLOTS : LEAST_SLOTS,
                BitUtil.findNextPositivePowerOfTwo((takesSingles ? 4 : 2) * copies));
        this.mostHeld = takesSingles ? size / 2 : 1;
        // The producer moves between threads. No step waits on the ring, so this strategy only makes publishing free.
        this.ring =
                RingBuffer.createMultiProducer(() -> new FlowSlot(plan.resources()), size, new BusySpinWaitStrategy());
        ring.addGatingSequences(released);
        LongSupplier before = ring::getCursor;
        int number = 1;
        for (StageHandler.Job job : jobs) {
            int next = handlers.size() + 1;
            StageHandler handler = new StageHandler(plan, ring, before, job, number, () -> wake(next));
            handlers.add(handler);
            before = handler.sequence::get;
            number += job.width(plan);
        }
        this.finished = before;
        plan.report().readsNotices = lanes.stream().anyMatch(TargetLane::isReplica);
        RecordPicker picker = new RecordPicker(plan, plan.report().readsNotices);
        this.filler = new SlotFiller(plan, ring, picker, afterSeq, UnsettledBatches.of(lanes), () -> wake(0));
        this.feeder = new Feeder(plan, picker, filler, lastSeq);
        handlers.forEach(handler -> handler.open(this::fail));
        feeder.wake();
    }

    /** The next finished slot, which is the consumer's until {@link #release}, or null if there is none yet. */
    @Nullable
    FlowSlot take() throws IOException {
        rethrow(failure);
        if (taken == finished.getAsLong()) {
            return null;
        }
        FlowSlot slot = ring.get(++taken);
        slot.finishOutput();
        return slot;
    }

    /** Hands back the oldest slots that the consumer holds. */
    void release(int count) {
        for (int i = 1; i <= count; i++) {
            ring.get(released.get() + i).clear();
        }
        released.setVolatile(released.get() + count);
        feeder.wake();
    }

    /** How far a flow has got that has finished with {@code seq}, counting the records of other streams. Any thread may ask. */
    long quietThrough(long seq) {
        return feeder.quietThrough(seq);
    }

    static void rethrow(@Nullable Throwable failure) throws IOException {
        if (failure instanceof IOException e) {
            throw e;
        }
        if (failure instanceof Error e) {
            throw e;
        }
        if (failure != null) {
            throw failure instanceof RuntimeException e ? e : new IllegalStateException(failure);
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(state).ifPresent(StateKeeper::abandon);
        feeder.close();
        CompletableFuture<Void> stopped = CompletableFuture.allOf(
                handlers.stream().map(StageHandler::stop).toArray(CompletableFuture<?>[]::new));
        // A stuck stage may still touch its slot, so the memory is freed only when that stage returns.
        Threads.await(stopped.thenRun(this::free), PATIENCE);
        filler.close();
    }

    private void free() {
        for (int i = 0; i < ring.getBufferSize(); i++) {
            ring.get(i).clear();
        }
        CloseHelper.close(state);
    }

    private void wake(int step) {
        if (step < handlers.size()) {
            handlers.get(step).wake();
        } else {
            onFinished.run();
        }
    }

    private void fail(Throwable cause) {
        failure = cause;
        onFinished.run();
    }

    private static List<StageHandler.Job> jobs(FlowPlan plan, List<TargetLane> lanes, @Nullable StateKeeper state) {
        List<TargetConfig> replicas = lanes.stream()
                .filter(TargetLane::isReplica)
                .map(lane -> lane.config)
                .toList();
        List<StageHandler.Job> jobs = new ArrayList<>();
        StageRun whole = StageRun.whole(plan.config());
        if (!replicas.isEmpty()) {
            boolean needsOldRows = replicas.stream()
                    .anyMatch(target -> Selections.passage(plan.config(), target) != Target.Replica.Passage.WHOLE);
            jobs.add(new StageHandler.Job(
                    whole,
                    slot -> needsOldRows || slot.hasNotices,
                    number -> new FormerRowsWorker(plan, number, needsOldRows)));
            if (plan.config().stages().isEmpty()) { // This step only leaves the notices out of the output.
                jobs.add(new StageHandler.Job(
                        whole, slot -> slot.hasNotices, number -> new StageWorker(plan, number, whole, null)));
            }
        }
        for (StageRun run : StageRun.split(plan.config())) {
            jobs.add(new StageHandler.Job(
                    run,
                    slot -> true,
                    number -> state != null && run.isStateful(plan.config())
                            ? new StatefulWorker(plan, number, run, state)
                            : new StageWorker(plan, number, run, null)));
        }
        StageRun noStages = new StageRun(0, 0, 0, true);
        for (TargetLane lane : lanes) {
            lane.encoders()
                    .ifPresent(encoders -> jobs.add(new StageHandler.Job(
                            noStages,
                            slot -> slot.input.length() >= LEAST_ENCODED_BYTES,
                            number -> new EncodingWorker(plan, number, lane.id, encoders.get()))));
        }
        return jobs;
    }
}
