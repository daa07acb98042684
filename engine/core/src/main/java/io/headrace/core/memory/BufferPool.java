package io.headrace.core.memory;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.ByteSize;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Lends off-heap buffers against the server's one byte budget. Safe for any thread.
 *
 * <p>Large buffers share three quarters of the budget, so that a crowd of slow senders with large
 * bodies cannot shut out ordinary requests.
 */
public final class BufferPool implements AutoCloseable {
    private static final int SMALLEST_SHIFT = 12;

    /** Up to 1 MiB, buffers come in powers of two and are reused. Larger ones are exact and freed at once. */
    private static final int LARGEST_SHIFT = 20;

    /** Idle buffers kept for reuse. Enough for a few hundred batch requests; the rest go back to the system. */
    private static final long MAX_IDLE_BYTES = 32 << 20;

    private final List<ArrayDeque<UnsafeBuffer>> idleByShift = new ArrayList<>();
    private final long budgetBytes;
    private long lentBytes;
    private long idleBytes;

    public BufferPool(long budgetBytes) {
        this.budgetBytes = budgetBytes;
        for (int shift = 0; shift <= LARGEST_SHIFT; shift++) {
            idleByShift.add(new ArrayDeque<>());
        }
    }

    /**
     * Lends a buffer of at least this size, with undefined contents.
     *
     * @throws HeadraceException {@code OVERLOADED} if the budget has no room for it now
     */
    public UnsafeBuffer borrow(int size) {
        int capacity = capacityFor(size);
        synchronized (this) {
            requireRoom(capacity);
            lentBytes += capacity;
            UnsafeBuffer idle = isReusable(capacity) ? idleOf(capacity).pollLast() : null;
            if (idle != null) {
                idleBytes -= capacity;
                return idle;
            }
        }
        try {
            return new UnsafeBuffer(ByteBuffer.allocateDirect(capacity));
        } catch (OutOfMemoryError capped) {
            synchronized (this) {
                lentBytes -= capacity;
            }
            throw new HeadraceException(
                    ErrorCode.OVERLOADED,
                    "The JVM's direct memory is used up. Retry shortly, or raise -XX:MaxDirectMemorySize.");
        }
    }

    /** Takes back a borrowed buffer, which the caller must not touch again. */
    public void giveBack(UnsafeBuffer buffer) {
        int capacity = buffer.capacity();
        synchronized (this) {
            lentBytes -= capacity;
            if (isReusable(capacity) && idleBytes + capacity <= Math.min(MAX_IDLE_BYTES, budgetBytes / 8)) {
                idleOf(capacity).addLast(buffer);
                idleBytes += capacity;
                return;
            }
        }
        free(buffer);
    }

    /** Throws {@code OVERLOADED} if a buffer of this size could not be lent now. Reserves nothing. */
    public synchronized void requireRoom(int size) {
        int capacity = capacityFor(size);
        if (lentBytes + capacity > (isReusable(capacity) ? budgetBytes : budgetBytes / 4 * 3)) {
            throw new HeadraceException(
                    ErrorCode.OVERLOADED,
                    "Bodies in flight fill limits.inFlightBytes (" + new ByteSize(budgetBytes) + "). Retry shortly.");
        }
    }

    public synchronized long lentBytes() {
        return lentBytes;
    }

    /** Whether over half of the budget is lent, so that idle borrowers should return their buffers. */
    public synchronized boolean isScarce() {
        return lentBytes > budgetBytes / 2;
    }

    @Override
    public synchronized void close() {
        for (ArrayDeque<UnsafeBuffer> idle : idleByShift) {
            idle.forEach(BufferPool::free);
            idle.clear();
        }
        idleBytes = 0;
    }

    private ArrayDeque<UnsafeBuffer> idleOf(int capacity) {
        return idleByShift.get(Integer.numberOfTrailingZeros(capacity));
    }

    /** The capacity of the buffer that {@link #borrow} lends for this size. */
    public static int capacityFor(int size) {
        return isReusable(size) ? BitUtil.findNextPositivePowerOfTwo(Math.max(size, 1 << SMALLEST_SHIFT)) : size;
    }

    private static boolean isReusable(int size) {
        return size <= 1 << LARGEST_SHIFT;
    }

    private static void free(UnsafeBuffer buffer) {
        ByteBuffer memory = buffer.byteBuffer();
        buffer.wrap(new byte[0]); // A stale reference then fails its bounds check instead of reading freed memory.
        BufferUtil.free(memory);
    }
}
