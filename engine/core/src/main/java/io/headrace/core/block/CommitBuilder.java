package io.headrace.core.block;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.core.memory.BufferPool;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Varint;
import io.headrace.kit.record.HeaderMapWriter;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link Commit}, in its own small scratch space or, past that, in memory borrowed from the
 * pool. A method that finds the pool exhausted throws {@code OVERLOADED} and leaves the commit as it
 * was. For one thread at a time.
 */
public final class CommitBuilder {
    /** The size of a ring slot: a record of a kilobyte with ordinary HTTP headers borrows nothing. */
    public static final int SCRATCH_BYTES = 2048;

    /** Room always kept for a key or a producer's position, so that finishing a commit cannot fail. */
    private static final int TRAILER_BYTES = 384;

    private static final int NO_BATCH = -1;

    private final BufferPool pool;
    private final UnsafeBuffer scratch = new UnsafeBuffer(new byte[SCRATCH_BYTES]);
    private UnsafeBuffer bytes = scratch;
    private int length = Commit.HEADER_BYTES;
    private int count;
    private int batch = NO_BATCH;
    private int batchRecords;
    private int batchCount;

    public CommitBuilder(BufferPool pool) {
        this.pool = pool;
    }

    /** Starts a batch, whose records share a stream, a source and these attributes. */
    public void beginBatch(String stream, String source, HeaderMapWriter shared) {
        beginBatch(stream, source, shared.map());
    }

    public void beginBatch(String stream, String source, HeaderMap shared) {
        reserve(Commit.SECTION_HEADER_BYTES
                + 2 * Integer.BYTES
                + 2
                + stream.length()
                + source.length()
                + shared.length());
        endBatch();
        batch = beginSection(Commit.BATCH);
        length += Integer.BYTES;
        putShortText(stream);
        putShortText(source);
        bytes.putInt(length, shared.length(), LITTLE_ENDIAN);
        length += Integer.BYTES;
        put(shared.bytes(), shared.offset(), shared.length());
        batchRecords = length;
    }

    /** Adds a record to the open batch. */
    public void add(PayloadKind kind, DirectBuffer payload, int offset, int payloadLength) {
        reserve(1 + Varint.MAX_BYTES + payloadLength);
        bytes.putByte(length, (byte) kind.code());
        length = Varint.put(bytes, length + 1, payloadLength);
        put(payload, offset, payloadLength);
        batchCount++;
    }

    /** Adds a record that has attributes of its own. */
    public void add(PayloadKind kind, HeaderMap own, DirectBuffer payload, int offset, int payloadLength) {
        if (own.length() == 0) {
            add(kind, payload, offset, payloadLength);
            return;
        }
        reserve(1 + 2 * Varint.MAX_BYTES + own.length() + payloadLength);
        bytes.putByte(length, (byte) (kind.code() | Commit.HAS_HEADERS_FLAG));
        length = Varint.put(bytes, length + 1, own.length());
        put(own.bytes(), own.offset(), own.length());
        length = Varint.put(bytes, length, payloadLength);
        put(payload, offset, payloadLength);
        batchCount++;
    }

    /** Ends the open batch, and takes the sequences of records that have been removed. */
    public void removed(String stream, int records, boolean isExpired) {
        reserve(Commit.SECTION_HEADER_BYTES + Integer.BYTES + 2 + stream.length());
        endBatch();
        int section = beginSection(Commit.REMOVED);
        bytes.putInt(length, records, LITTLE_ENDIAN);
        bytes.putByte(length + Integer.BYTES, isExpired ? Commit.EXPIRED : Commit.ERASED);
        length += Integer.BYTES + 1;
        putShortText(stream);
        endSection(section);
        count += records;
    }

    /** Forgets the open batch's records. */
    public void restartBatch() {
        length = batchRecords;
        batchCount = 0;
    }

    /** Ends the commit's records, and stores this key with them. */
    public void key(IdempotencyKey key) {
        endBatch();
        int section = beginSection(Commit.KEY);
        bytes.putLong(length, key.high(), LITTLE_ENDIAN);
        bytes.putLong(length + Long.BYTES, key.low(), LITTLE_ENDIAN);
        bytes.putLong(length + 2 * Long.BYTES, key.fingerprint(), LITTLE_ENDIAN);
        length += IdempotencyKey.BYTES;
        endSection(section);
    }

    /** Ends the commit's records, and stores with them how far their source has got. */
    public void position(String name, byte[] value) {
        reserve(Commit.SECTION_HEADER_BYTES + Short.BYTES + name.length() + value.length - TRAILER_BYTES);
        endBatch();
        int section = beginSection(Commit.POSITION);
        bytes.putShort(length, (short) name.length(), LITTLE_ENDIAN);
        length += Short.BYTES + bytes.putStringWithoutLengthAscii(length + Short.BYTES, name);
        bytes.putBytes(length, value);
        length += value.length;
        endSection(section);
    }

    /** Makes room for this many more bytes in one step, which saves growing by stages. */
    public void reserve(int extra) {
        long needed = (long) length + extra + TRAILER_BYTES;
        if (needed > bytes.capacity()) {
            // Twice the old size holds the tiniest records of a body that was reserved for.
            UnsafeBuffer larger = pool.borrow(Math.toIntExact(Math.max(needed, 2L * bytes.capacity())));
            larger.putBytes(0, bytes, 0, length);
            giveBack();
            bytes = larger;
        }
    }

    public int count() {
        return count + batchCount;
    }

    public int length() {
        return length;
    }

    /** Completes the commit and returns its bytes, which start at offset 0. */
    public UnsafeBuffer finish() {
        endBatch();
        bytes.putInt(0, length, LITTLE_ENDIAN);
        bytes.putInt(Commit.COUNT_OFFSET, count, LITTLE_ENDIAN);
        return bytes;
    }

    /**
     * Moves the finished commit out and empties the builder.
     *
     * @param slot gets the commit if it fits {@link #SCRATCH_BYTES}
     * @return otherwise the borrowed buffer that holds it, which the caller must give back
     */
    public @Nullable UnsafeBuffer moveTo(UnsafeBuffer slot) {
        UnsafeBuffer finished = finish();
        boolean fits = length <= SCRATCH_BYTES;
        if (fits) {
            slot.putBytes(0, finished, 0, length);
        } else {
            bytes = scratch;
        }
        clear();
        return fits ? null : finished;
    }

    /** Empties the builder and returns what it borrowed. */
    public void clear() {
        giveBack();
        bytes = scratch;
        length = Commit.HEADER_BYTES;
        count = 0;
        batch = NO_BATCH;
        batchCount = 0;
    }

    private void endBatch() {
        if (batch == NO_BATCH) {
            return;
        }
        if (batchCount == 0) {
            length = batch; // A batch without records would only create an empty stream.
        } else {
            bytes.putInt(batch + Commit.SECTION_HEADER_BYTES, batchCount, LITTLE_ENDIAN);
            endSection(batch);
        }
        count += batchCount;
        batchCount = 0;
        batch = NO_BATCH;
    }

    private int beginSection(int type) {
        int section = length;
        bytes.putByte(section, (byte) type);
        length += Commit.SECTION_HEADER_BYTES;
        return section;
    }

    private void endSection(int section) {
        bytes.putInt(section + 1, length - section - Commit.SECTION_HEADER_BYTES, LITTLE_ENDIAN);
    }

    private void putShortText(String ascii) {
        bytes.putByte(length, (byte) ascii.length());
        length += 1 + bytes.putStringWithoutLengthAscii(length + 1, ascii);
    }

    private void put(DirectBuffer source, int offset, int size) {
        bytes.putBytes(length, source, offset, size);
        length += size;
    }

    private void giveBack() {
        if (bytes.capacity() > SCRATCH_BYTES) {
            pool.giveBack(bytes);
        }
    }
}
