package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import io.headrace.core.config.TargetConfig;
import io.headrace.kit.Io;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * A flow's Disruptor ring with its feeder and workers. Workers take slots by turns, and the thread that made the
 * pipeline consumes them in order behind all workers, so results do not depend on how many there are.
 */
final class Pipeline implements AutoCloseable {
    /** Keeps each worker and the consumer busy, within a few megabytes. */
    private static final int SLOTS = 8;

    /** A feeder that has caught up looks again after this, so that records come in batches and syncs need not wake it. */
    private static final long GATHER_NANOS = MILLISECONDS.toNanos(2);

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    // Every thread parks by itself and is unparked by the one before it; this strategy makes publishing free.
    private final RingBuffer<FlowSlot> ring;
    private final boolean stagesWait;
    private final Thread consumer = Thread.currentThread();
    private final List<Thread> workers = new ArrayList<>();
    private final Thread feeder;
    private final EventPoller<FlowSlot> results;
    private volatile boolean closed;

    private volatile @Nullable Throwable failure;

    Pipeline(FlowPlan plan, Callable<Feeder> opener, long lastSeq, List<TargetConfig> replicas) {
        String name = "flow-" + plan.state().id();
        int asked = plan.config().threads();
        int count = asked == 0 ? plan.services().workers() : asked;
        stagesWait = asked > 0;
        ring = RingBuffer.createSingleProducer(
                FlowSlot::new,
                Math.max(SLOTS, BitUtil.findNextPositivePowerOfTwo(2 * asked)),
                new BusySpinWaitStrategy());
        Sequence[] done = new Sequence[count];
        for (int i = 0; i < count; i++) {
            EventPoller<FlowSlot> poller = ring.newPoller();
            int turn = i;
            done[i] = poller.getSequence();
            workers.add(thread(name + "-stages-" + i, () -> {
                try (Worker worker = new Worker(plan, 1 + turn, replicas)) {
                    return work(worker, poller, turn, count);
                }
            }));
        }
        results = ring.newPoller(done);
        ring.addGatingSequences(results.getSequence());
        feeder = thread(name + "-feeder", () -> feed(plan, opener, lastSeq));
        workers.forEach(Thread::start);
        feeder.start();
    }

    /** Passes the next finished slot to {@code taker}, and returns whether there was one. */
    boolean poll(Io.Consumer<FlowSlot> taker) throws IOException {
        try {
            EventPoller.PollState state = results.poll((slot, sequence, endOfBatch) -> {
                taker.accept(slot);
                return false;
            });
            if (state == EventPoller.PollState.PROCESSING) {
                LockSupport.unpark(feeder);
                return true;
            }
        } catch (Exception e) {
            rethrow(e);
        }
        rethrow(failure);
        return false;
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
        if (stagesWait) {
            workers.forEach(Thread::interrupt);
        }
        closed = true;
        boolean ended = true;
        for (Thread thread : Stream.concat(workers.stream(), Stream.of(feeder)).toList()) {
            LockSupport.unpark(thread);
            ended &= Threads.join(thread, PATIENCE);
        }
        for (int i = 0;
                ended && i < ring.getBufferSize();
                i++) { // Memory that a stuck thread may still touch is left to the collector.
            ring.get(i).close();
        }
    }

    private Thread thread(String name, Callable<?> task) {
        return Threads.daemon(name, () -> {
            try {
                task.call();
            } catch (Throwable e) {
                failure = e;
                LockSupport.unpark(consumer);
            }
        });
    }

    private boolean feed(FlowPlan plan, Callable<Feeder> opener, long lastSeq) throws Exception {
        try (Feeder source = opener.call()) {
            while (!closed) {
                if (!ring.hasAvailableCapacity(1)) {
                    LockSupport.park();
                } else if (source.readSeq() < lastSeq
                        && source.readSeq() >= plan.history().durableSeq()) {
                    rest(plan.history(), source.readSeq());
                } else if (publish(source)) {
                    break;
                }
            }
            return closed;
        }
    }

    private void rest(History history, long readSeq) {
        Threads.pause(GATHER_NANOS, () -> closed);
        if (!closed) {
            history.awaitBeyond(readSeq);
        }
    }

    /** Returns whether that was the last slot. A failure travels in its slot, so that what precedes it is delivered. */
    private boolean publish(Feeder source) {
        long sequence = ring.next();
        FlowSlot slot = ring.get(sequence);
        slot.clear();
        try {
            source.fill(slot);
        } catch (IOException | RuntimeException e) {
            slot.failure = e;
            slot.last = true;
        }
        boolean last = slot.last;
        ring.publish(sequence);
        workers.forEach(LockSupport::unpark);
        return last;
    }

    private boolean work(Worker worker, EventPoller<FlowSlot> poller, int turn, int count) throws Exception {
        // The poller moves past a slot whose handler throws, so a failure must travel in the slot too.
        EventPoller.Handler<FlowSlot> handler = (slot, sequence, endOfBatch) -> {
            try {
                if (sequence % count == turn) {
                    worker.process(slot);
                }
            } catch (RuntimeException | Error e) {
                slot.clear();
                slot.failure = e;
                slot.last = true;
            }
            return false;
        };
        while (!closed) {
            if (poller.poll(handler) == EventPoller.PollState.PROCESSING) {
                LockSupport.unpark(consumer);
            } else {
                LockSupport.park();
            }
        }
        return closed;
    }
}
