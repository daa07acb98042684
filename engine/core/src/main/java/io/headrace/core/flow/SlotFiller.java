package io.headrace.core.flow;

import com.lmax.disruptor.RingBuffer;
import io.headrace.core.block.Block;
import io.headrace.core.block.RecordBatch;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.memory.MemoryShare;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import org.jspecify.annotations.Nullable;

/** The producer of a flow's ring: fills slots with the flow's records, within the memory budget. For one thread at a time. */
final class SlotFiller implements AutoCloseable {
    /** Small enough to stay in cache between threads, and large enough that handing it over costs nothing. */
    static final int SLOT_BYTES = 256 << 10;

    /** A slot's memory grows in steps of this factor, so that a few records take little and many are seldom moved. */
    private static final int GROWTH = 4;

    /** A flow with an empty ring may always fill a slot this far, so slow flows that hold the budget cannot stop it. */
    private static final int ASSURED_BYTES = 16 << 10;

    /** How many bytes of memory a byte of input takes in the ring: its own, and the stages' output. */
    final int weight;

    private final RingBuffer<FlowSlot> ring;
    private final RecordPicker picker;
    private final UnsettledBatches unsettled;
    private final int slotRecords;
    private final MemoryShare.Lease small;
    private final MemoryShare.Lease large;
    private final Runnable onPublished;

    private @Nullable FlowSlot open;
    private long readSeq;
    private long epoch = Progress.UNKNOWN_EPOCH;
    private long publishedSeq;
    private boolean lacksOnlyMemory;

    /** The flow has been given no record after this. While a slot is open, it is the largest number. */
    private volatile long handedSeq;

    /** The first record of an unsettled batch is also the first in its slot. */
    SlotFiller(
            FlowPlan plan,
            RingBuffer<FlowSlot> ring,
            RecordPicker picker,
            long afterSeq,
            UnsettledBatches unsettled,
            Runnable onPublished) {
        this.ring = ring;
        this.picker = picker;
        this.unsettled = unsettled;
        this.onPublished = onPublished;
        this.slotRecords = plan.config().hasConcurrentStage() ? 1 : Integer.MAX_VALUE;
        this.weight = plan.config().stages().isEmpty() ? 1 : plan.config().isStateful() ? 3 : 2;
        this.small = plan.resources().slots.lease(() -> {});
        this.large = plan.resources().large.lease(() -> {});
        this.readSeq = afterSeq;
        this.publishedSeq = afterSeq;
        this.handedSeq = afterSeq;
    }

    /** The last sequence, of any stream, that has been taken or passed. */
    long readSeq() {
        return readSeq;
    }

    /** Any thread may ask. */
    long handedSeq() {
        return handedSeq;
    }

    /** Whether every published slot has been delivered. */
    boolean isRingEmpty() {
        return ring.getMinimumGatingSequence() == ring.getCursor();
    }

    /** Whether the open slot has the start of an unsettled batch, and is waiting for its end. */
    boolean holdsBatch() {
        return open != null && readSeq < open.batchEnd;
    }

    /**
     * Takes the record if the flow wants it, and passes it otherwise. Returns false if there is no room for it now.
     *
     * @param isReadingAlone whether the flow's own reader has made room for one slot, and for a large commit
     */
    boolean offer(RecordView stored, long storedEpoch, boolean isReadingAlone) {
        FlowRecord record = picker.pick(stored);
        if (record == null) {
            passTo(stored.seq(), storedEpoch);
            return true;
        }
        int bytes = RecordBatch.mostBytesOf(record);
        long batchEnd = unsettled.endOfBatchAt(stored.seq());
        if (open != null && (batchEnd != 0 || storedEpoch != epoch || open.input.length() + bytes > SLOT_BYTES)) {
            publish();
        }
        FlowSlot slot = open != null ? open : vacant();
        if (slot == null || !makeRoom(slot, slot.input.length() + bytes, stored.seq(), isReadingAlone)) {
            lacksOnlyMemory = slot != null && bytes <= Block.MAX_BYTES;
            return false;
        }
        if (open == null) {
            open = slot;
            slot.batchEnd = batchEnd;
            handedSeq = Long.MAX_VALUE;
        }
        picker.addTo(slot);
        readSeq = stored.seq();
        epoch = storedEpoch;
        if (slot.input.count() == slotRecords || slot.input.length() >= SLOT_BYTES || picker.endsSlot()) {
            publish();
        }
        return true;
    }

    /** Whether the record that was last refused is of an ordinary size, and the ring has a slot for it. */
    boolean lacksOnlyMemory() {
        return lacksOnlyMemory;
    }

    /** Moves past records that are not for the flow. {@code seqEpoch} is the epoch that wrote {@code seq}. */
    void passTo(long seq, long seqEpoch) {
        if (seq > readSeq) {
            if (open != null && seqEpoch != epoch) {
                publish();
            }
            readSeq = seq;
            epoch = seqEpoch;
        }
    }

    /** Publishes the open slot, or else an empty one if the flow has moved on. Returns false if the ring is full. */
    boolean publish() {
        if (open == null && readSeq == publishedSeq) {
            return true;
        }
        return publish(false, null);
    }

    /** Publishes the last slot. A failure travels in it, so that what precedes it is delivered. Returns false if the ring is full. */
    boolean end(@Nullable Throwable failure) {
        return publish(true, failure);
    }

    @Override
    public void close() {
        small.close();
        large.close();
    }

    private boolean publish(boolean isLast, @Nullable Throwable failure) {
        FlowSlot slot = open != null ? open : vacant();
        if (slot == null) {
            return false;
        }
        open = null;
        slot.throughSeq = readSeq > publishedSeq ? readSeq : 0;
        slot.epoch = epoch;
        slot.last = isLast;
        slot.failure = failure;
        publishedSeq = readSeq;
        handedSeq = readSeq;
        ring.publish(ring.next());
        onPublished.run();
        return true;
    }

    /** The slot that is published next. It is claimed only then, because the handlers follow the ring's cursor. */
    private @Nullable FlowSlot vacant() {
        return ring.hasAvailableCapacity(1) ? ring.get(ring.getCursor() + 1) : null;
    }

    /** A flow needs one slot to make progress. It gets more only while memory is plentiful, unless they are single records. */
    private boolean makeRoom(FlowSlot slot, int bytes, long position, boolean isReadingAlone) {
        if (bytes <= slot.input.capacity()) {
            return true;
        }
        boolean isLarge = bytes > Block.MAX_BYTES;
        int capacity = BufferPool.capacityFor(Math.max(bytes, Math.min(SLOT_BYTES, GROWTH * slot.input.capacity())));
        long more = (long) weight * (capacity - slot.input.capacity());
        MemoryShare.Lease lease = isLarge ? large : small;
        boolean isSpare = !isRingEmpty() && slotRecords > 1;
        boolean isAssured = capacity <= ASSURED_BYTES && isRingEmpty();
        if (isAssured || (isReadingAlone && (isLarge || isRingEmpty() || unsettled.cover(position)))) {
            lease.take(more);
        } else if (!(isSpare ? lease.tryTakeSpare(more) : lease.tryTake(more))) {
            return false;
        }
        slot.charge(lease, more);
        slot.input.reserve(capacity - slot.input.length());
        return true;
    }
}
