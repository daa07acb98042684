package io.headrace.broker.records;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.headrace.core.memory.BufferPool;
import io.headrace.engine.value.TextBuffer;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Writes one partition's record batches for a consumer, in memory borrowed from the pool. For one thread at a time. */
public final class BatchWriter implements AutoCloseable {
    private static final UnsafeBuffer NONE = new UnsafeBuffer(ByteBuffer.allocateDirect(0));

    /** The one record of a commit marker: no deltas, a key that says "commit", a value of zeros and no headers. */
    private static final byte[] MARKER = {32, 0, 0, 0, 8, 0, 0, 0, 1, 12, 0, 0, 0, 0, 0, 0, 0};

    /** The most that a record takes beside its key, value and headers, if it starts a batch and a marker follows it. */
    private static final int OVERHEAD = 31 + 2 * BatchLayout.RECORDS + MARKER.length;

    /** The largest size of buffer that the pool reuses. */
    private static final int USUAL_MAX_BYTES = 1 << 20;

    private static final int GROWTH = 8;

    private final BufferPool pool;
    private UnsafeBuffer bytes = NONE;
    private int length;
    private int batch;
    private int count;
    private long baseOffset;
    private long lastOffset = -1;
    private long baseTimestamp;
    private long maxTimestamp;

    public BatchWriter(BufferPool pool) {
        this.pool = pool;
    }

    public int length() {
        return length;
    }

    /** The offset that the consumer asks for next, or 0 if nothing was written. */
    public long nextOffset() {
        return lastOffset + 1;
    }

    /** The most that adding this message can add to the length. */
    public static int sizeOf(Message message) {
        return OVERHEAD + message.key.length() + message.valueLength + message.headers.length();
    }

    /** Whether the message fits within this many bytes, and within a buffer that the pool reuses. */
    public boolean hasRoom(Message message, int maxBytes) {
        return length + sizeOf(message) <= Math.min(maxBytes, USUAL_MAX_BYTES);
    }

    /** Throws {@code OVERLOADED}, and changes nothing, if the pool has no room. */
    public void add(Message message) {
        reserve(sizeOf(message));
        if (count == 0 || message.offset - baseOffset > Integer.MAX_VALUE) {
            endBatch(0);
            beginBatch(message.offset, message.timestamp);
        }
        long timestampDelta = message.timestamp - baseTimestamp;
        long offsetDelta = message.offset - baseOffset;
        int keyLength = message.hasKey ? message.key.length() : -1;
        putNumber(1
                + sizeOf(timestampDelta)
                + sizeOf(offsetDelta)
                + sizeOf(keyLength)
                + message.key.length()
                + sizeOf(message.valueLength)
                + Math.max(0, message.valueLength)
                + message.headers.length());
        bytes.putByte(length++, (byte) 0);
        putNumber(timestampDelta);
        putNumber(offsetDelta);
        putNumber(keyLength);
        put(message.key);
        putNumber(message.valueLength);
        if (message.valueLength > 0) {
            bytes.putBytes(length, message.value, message.valueOffset, message.valueLength);
            length += message.valueLength;
        }
        put(message.headers);
        count++;
        lastOffset = message.offset;
        maxTimestamp = Math.max(maxTimestamp, message.timestamp);
    }

    /**
     * Moves the consumer past an offset at which its partition has no record, unless a record has taken it that far. It writes a
     * transaction's commit marker there, which every client passes over in silence.
     */
    public void passOver(long offset) {
        if (offset > lastOffset) {
            reserve(BatchLayout.RECORDS + MARKER.length);
            endBatch(0);
            beginBatch(offset, 0);
            bytes.putBytes(length, MARKER);
            length += MARKER.length;
            count = 1;
            lastOffset = offset;
            endBatch(BatchLayout.TRANSACTIONAL | BatchLayout.CONTROL);
        }
    }

    /** The batches, which are valid until {@link #close}. */
    public ByteBuffer finish() {
        endBatch(0);
        return bytes.byteBuffer().slice(0, length);
    }

    /** Forgets the batches and returns their memory. */
    @Override
    public void close() {
        giveBack();
        bytes = NONE;
        length = 0;
        count = 0;
    }

    private void beginBatch(long offset, long timestamp) {
        batch = length;
        length += BatchLayout.RECORDS;
        baseOffset = offset;
        baseTimestamp = timestamp;
        maxTimestamp = timestamp;
    }

    private void endBatch(int attributes) {
        if (count == 0) {
            return;
        }
        int producer = attributes == 0 ? -1 : 0;
        bytes.putLong(batch, baseOffset, BIG_ENDIAN);
        bytes.putInt(batch + BatchLayout.LENGTH, length - batch - BatchLayout.LEADER_EPOCH, BIG_ENDIAN);
        bytes.putInt(batch + BatchLayout.LEADER_EPOCH, -1, BIG_ENDIAN);
        bytes.putByte(batch + BatchLayout.MAGIC, BatchLayout.FORMAT);
        bytes.putShort(batch + BatchLayout.ATTRIBUTES, (short) attributes, BIG_ENDIAN);
        bytes.putInt(batch + BatchLayout.LAST_OFFSET_DELTA, (int) (lastOffset - baseOffset), BIG_ENDIAN);
        bytes.putLong(batch + BatchLayout.BASE_TIMESTAMP, baseTimestamp, BIG_ENDIAN);
        bytes.putLong(batch + BatchLayout.MAX_TIMESTAMP, maxTimestamp, BIG_ENDIAN);
        bytes.putLong(batch + BatchLayout.PRODUCER_ID, producer, BIG_ENDIAN);
        bytes.putShort(batch + BatchLayout.PRODUCER_EPOCH, (short) producer, BIG_ENDIAN);
        bytes.putInt(batch + BatchLayout.BASE_SEQUENCE, -1, BIG_ENDIAN);
        bytes.putInt(batch + BatchLayout.COUNT, count, BIG_ENDIAN);
        bytes.putInt(batch + BatchLayout.CHECKSUM, BatchLayout.checksum(bytes, batch, length), BIG_ENDIAN);
        count = 0;
    }

    private void put(TextBuffer some) {
        if (some.length() == 1) {
            bytes.putByte(length, some.array()[0]);
        } else if (some.length() > 0) {
            bytes.putBytes(length, some.array(), 0, some.length());
        }
        length += some.length();
    }

    private void putNumber(long number) {
        long rest = BatchLayout.zigzag(number);
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            bytes.putByte(length++, (byte) (rest | 0x80));
        }
        bytes.putByte(length++, (byte) rest);
    }

    private static int sizeOf(long number) {
        return (Long.SIZE - Long.numberOfLeadingZeros(BatchLayout.zigzag(number) | 1) + 6) / 7;
    }

    private void reserve(int extra) {
        if (length + extra > bytes.capacity()) {
            UnsafeBuffer larger = pool.borrow(
                    Math.max(length + extra, (int) Math.min(USUAL_MAX_BYTES, (long) GROWTH * bytes.capacity())));
            larger.putBytes(0, bytes, 0, length);
            giveBack();
            bytes = larger;
        }
    }

    private void giveBack() {
        if (bytes.capacity() > 0) {
            pool.giveBack(bytes);
        }
    }
}
