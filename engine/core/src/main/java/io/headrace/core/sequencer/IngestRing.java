package io.headrace.core.sequencer;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventFactory;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.InsufficientCapacityException;
import com.lmax.disruptor.RingBuffer;
import io.headrace.core.block.CommitBuilder;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The Disruptor ring between sources and the sequencer: many publishers, one consumer. */
public final class IngestRing {
    /**
     * Slots are freed as they are written, before the sync, so the ring only has to hold what arrives
     * during one sync. With 2 KiB each they take 4 MiB. Publishers hold back the rest, and their
     * connections stop reading.
     */
    static final int SLOTS = 2048;

    /** Preallocated space for one commit. A larger commit stays in the pooled buffer that it was built in. */
    static final class CommitSlot {
        final UnsafeBuffer inline;

        @Nullable
        UnsafeBuffer overflow;

        @Nullable
        Submission submission;

        boolean hasCommit;
        int bytes;

        CommitSlot(UnsafeBuffer inline) {
            this.inline = inline;
        }
    }

    private final RingBuffer<CommitSlot> ring;
    private final EventPoller<CommitSlot> poller;
    private volatile @Nullable Thread sleeper;

    public IngestRing() {
        ByteBuffer slab = ByteBuffer.allocateDirect(SLOTS * CommitBuilder.SCRATCH_BYTES);
        AtomicInteger offset = new AtomicInteger();
        EventFactory<CommitSlot> slots = () -> new CommitSlot(
                new UnsafeBuffer(slab, offset.getAndAdd(CommitBuilder.SCRATCH_BYTES), CommitBuilder.SCRATCH_BYTES));
        // The consumer polls and parks by itself; this strategy is chosen because it makes publishing free.
        ring = RingBuffer.createMultiProducer(slots, SLOTS, new BusySpinWaitStrategy());
        poller = ring.newPoller();
        ring.addGatingSequences(poller.getSequence());
    }

    /** Moves the commit, if there is one, into a slot. Returns false, and takes nothing, if the ring is full. */
    boolean tryPublish(Submission submission, @Nullable CommitBuilder commit) {
        long sequence;
        try {
            sequence = ring.tryNext();
        } catch (InsufficientCapacityException full) {
            return false;
        }
        CommitSlot slot = ring.get(sequence);
        try {
            slot.hasCommit = commit != null;
            slot.bytes = commit == null ? 0 : commit.length();
            slot.overflow = commit == null ? null : commit.moveTo(slot.inline);
            slot.submission = submission; // Last: a slot without one is void.
        } finally {
            ring.publish(sequence);
        }
        return true;
    }

    /** Hands published slots to the handler until it returns false. Returns whether there were any. */
    boolean poll(EventPoller.Handler<CommitSlot> handler) throws Exception {
        return poller.poll(handler) == EventPoller.PollState.PROCESSING;
    }

    /** How many slots are waiting, or 0 if their commits come to more than this. */
    int countWithin(int maxBytes) {
        long next = poller.getSequence().get() + 1;
        int count = 0;
        for (long bytes = 0; next + count <= ring.getCursor() && ring.isAvailable(next + count); count++) {
            bytes += ring.get(next + count).bytes;
            if (bytes > maxBytes) {
                return 0;
            }
        }
        return count;
    }

    /** Parks the consumer until {@link #wake}, unless something has been claimed already. */
    void awaitWork(long timeoutNanos) {
        // Each side writes one volatile and then reads the other's, so a wake-up cannot be missed.
        sleeper = Thread.currentThread();
        if (ring.getCursor() == poller.getSequence().get()) {
            LockSupport.parkNanos(timeoutNanos);
        } else {
            Thread.onSpinWait(); // A publisher is between claiming and publishing.
        }
        sleeper = null;
    }

    void wake() {
        LockSupport.unpark(sleeper);
    }
}
