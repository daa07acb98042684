package io.headrace.core.memory;

import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Bytes gathered in memory borrowed from the pool. Holds none while empty. For one thread at a time. */
public final class GrowingBuffer implements AutoCloseable {
    private static final UnsafeBuffer NONE = new UnsafeBuffer(ByteBuffer.allocateDirect(0));

    /** Fourfold growth copies a third of the bytes again, and still ties memory to what has really arrived. */
    private static final int GROWTH = 4;

    private final BufferPool pool;
    private UnsafeBuffer bytes = NONE;
    private int length;

    public GrowingBuffer(BufferPool pool) {
        this.pool = pool;
    }

    /**
     * Adds bytes, or throws {@code OVERLOADED} and changes nothing.
     *
     * @param ceiling the most this buffer is expected to hold, which caps its growth
     */
    public void append(DirectBuffer source, int offset, int count, int ceiling) {
        int needed = length + count;
        if (needed > bytes.capacity()) {
            UnsafeBuffer larger = pool.borrow((int) Math.max(needed, Math.min((long) needed * GROWTH, ceiling)));
            larger.putBytes(0, bytes, 0, length);
            giveBack();
            bytes = larger;
        }
        bytes.putBytes(length, source, offset, count);
        length = needed;
    }

    /** Valid until the next append or close. */
    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int length() {
        return length;
    }

    /** Hands the bytes to a new owner, leaving this buffer empty. */
    public GrowingBuffer move() {
        GrowingBuffer moved = new GrowingBuffer(pool);
        moved.bytes = bytes;
        moved.length = length;
        bytes = NONE;
        length = 0;
        return moved;
    }

    /** Empties the buffer and returns its memory. It can be used again. */
    @Override
    public void close() {
        giveBack();
        bytes = NONE;
        length = 0;
    }

    private void giveBack() {
        if (bytes.capacity() > 0) {
            pool.giveBack(bytes);
        }
    }
}
