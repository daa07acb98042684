package io.headrace.core.flow;

import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import io.headrace.core.stage.StageRun;
import io.headrace.kit.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * One step of a flow's ring. It takes the slots that the step before has finished, and gives each to a free copy of its
 * worker. Copies may finish in any order, but the handler's sequence passes only slots that are finished. Safe for any thread.
 *
 * <p>Copies of stages that only compute take turns on the shared pool. Any other copy has a thread of its own, since its
 * stages may block, or rely on staying on one thread.
 */
final class StageHandler {
    /**
     * What a handler does.
     *
     * @param isNeeded whether a slot with records has anything for the worker
     * @param worker makes a copy, given its number among the flow's
     */
    record Job(StageRun run, Predicate<FlowSlot> isNeeded, IntFunction<SlotWorker> worker) {
        int width(FlowPlan plan) {
            return run.copies() > 0 ? run.copies() : plan.resources().workers;
        }
    }

    private static final long NO_SLOT = Long.MAX_VALUE;

    /** The last slot that this step and all before it have finished. */
    final Sequence sequence = new Sequence();

    private final List<Copy> copies = new ArrayList<>();
    private final FlowPlan plan;
    private final RingBuffer<FlowSlot> ring;
    private final LongSupplier before;
    private final Job job;
    private final int width;
    private final int firstNumber;
    private final Runnable onProgress;
    private long claimed = sequence.get();
    private boolean isStopped;

    /** {@code before} is the sequence of the step before. {@code onProgress} is told when this one's has moved. */
    StageHandler(
            FlowPlan plan,
            RingBuffer<FlowSlot> ring,
            LongSupplier before,
            Job job,
            int firstNumber,
            Runnable onProgress) {
        this.plan = plan;
        this.ring = ring;
        this.before = before;
        this.job = job;
        this.width = job.width(plan);
        this.firstNumber = firstNumber;
        this.onProgress = onProgress;
    }

    /** Makes the first copy now, so that a stage which cannot start shows before any record comes. */
    synchronized void open(Consumer<Throwable> onFailure) {
        Copy first = addCopy();
        first.start(() -> {
            try {
                first.worker();
            } catch (RuntimeException | Error e) {
                onFailure.accept(e);
            }
        });
    }

    /** Call it when the step before has moved. */
    void wake() {
        if (advance()) {
            onProgress.run();
        }
    }

    /** Closes each copy once it has finished its slot. A stage that waits is interrupted. */
    synchronized CompletableFuture<Void> stop() {
        isStopped = true;
        copies.forEach(Copy::stop);
        return CompletableFuture.allOf(copies.stream().map(copy -> copy.closed).toArray(CompletableFuture<?>[]::new));
    }

    /** Hands out the slots that are ready, and returns whether the sequence has moved. */
    private synchronized boolean advance() {
        for (long ready = before.getAsLong(); !isStopped && claimed < ready; claimed++) {
            FlowSlot slot = ring.get(claimed + 1);
            if (slot.input.count() > 0 && job.isNeeded.test(slot)) {
                Copy copy = freeCopy();
                if (copy == null) {
                    break;
                }
                copy.slotSequence = claimed + 1;
                copy.start(() -> copy.process(slot));
            }
        }
        long finished = claimed;
        for (int i = 0; i < copies.size(); i++) {
            finished = Math.min(finished, copies.get(i).slotSequence - 1);
        }
        boolean hasMoved = finished > sequence.get();
        sequence.set(finished);
        return hasMoved;
    }

    private @Nullable Copy freeCopy() {
        for (int i = 0; i < copies.size(); i++) {
            if (!copies.get(i).isBusy) {
                return copies.get(i);
            }
        }
        return copies.size() < width ? addCopy() : null;
    }

    private Copy addCopy() {
        Copy copy = new Copy(firstNumber + copies.size());
        copies.add(copy);
        return copy;
    }

    /** A worker, and the thread that it may have. The handler's lock guards its state. */
    private final class Copy {
        final CompletableFuture<Void> closed = new CompletableFuture<>();
        long slotSequence = NO_SLOT;
        boolean isBusy;

        private final int number;
        private final @Nullable ExecutorService ownExecutor;
        private @Nullable Thread ownThread;
        private @Nullable SlotWorker worker;

        Copy(int number) {
            this.number = number;
            this.ownExecutor = job.run.onlyComputes() ? null : Executors.newSingleThreadExecutor(this::newThread);
        }

        SlotWorker worker() {
            if (worker == null) {
                worker = job.worker.apply(number);
            }
            return worker;
        }

        void start(Runnable work) {
            isBusy = true;
            (ownExecutor != null ? ownExecutor : plan.resources().computing).execute(() -> {
                work.run();
                if (finish()) {
                    wake();
                } else {
                    close();
                }
            });
        }

        /** A failure travels in its slot, so that the slots before it are delivered. */
        void process(FlowSlot slot) {
            try {
                worker().process(slot);
            } catch (RuntimeException | Error e) {
                slot.fail(e);
            }
        }

        void stop() {
            if (!isBusy) {
                start(() -> {});
            } else if (ownThread != null && job.run.copies() > 0) {
                ownThread.interrupt();
            }
        }

        /** Returns whether the handler goes on. */
        private boolean finish() {
            synchronized (StageHandler.this) {
                slotSequence = NO_SLOT;
                isBusy = isStopped;
                return !isStopped;
            }
        }

        private void close() {
            try {
                CloseHelper.quietClose(worker);
            } finally {
                if (ownExecutor != null) {
                    ownExecutor.shutdown();
                }
                closed.complete(null);
            }
        }

        private Thread newThread(Runnable task) {
            ownThread = Threads.daemon("flow-" + plan.state().id() + "-stages-" + number, task);
            return ownThread;
        }
    }
}
