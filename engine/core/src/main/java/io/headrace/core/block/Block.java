package io.headrace.core.block;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * View of one block, for one thread, valid as long as the bytes it wraps. Little-endian:
 *
 * <pre>
 *  0 magic                     4 CRC32C of everything after it
 *  8 version (2), flags (2)   12 length of the whole block
 * 16 place in the journal     24 first sequence
 * 32 sequence known durable   40 time of its last commit, in microseconds
 * 48 epoch of the server run  56 records that it completes
 * 60 fragment number          64 body
 * </pre>
 *
 * The place is where storage put it, so a copy of a block inside someone's payload is not a block. The body holds commits
 * in version 1, and one zstd frame of them in version 2.
 */
public final class Block {
    public static final int VERSION = 1;
    public static final int COMPRESSED_VERSION = 2;
    public static final int HEADER_BYTES = 64;

    /** Large enough that a sync carries megabytes in a few writes, small enough to bound what one flipped bit costs. */
    public static final int MAX_BYTES = 1 << 20;

    /** {@code "HRB\n"}. No line that a sender writes can contain it. */
    public static final int MAGIC = 0x0A425248;

    private static final int CHECKSUM_OFFSET = 4;
    private static final int VERSION_OFFSET = 8;
    private static final int FLAGS_OFFSET = 10;
    private static final int LENGTH_OFFSET = 12;
    private static final int PLACE_OFFSET = 16;
    private static final int FIRST_SEQ_OFFSET = 24;
    private static final int DURABLE_SEQ_OFFSET = 32;
    private static final int MICROS_OFFSET = 40;
    private static final int EPOCH_OFFSET = 48;
    private static final int COUNT_OFFSET = 56;
    private static final int FRAGMENT_OFFSET = 60;

    /** Set when the block ends on a commit's last byte. */
    private static final int COMMIT_FLAG = 1;

    /** Far more than a journal reaches, and far from overflow. */
    private static final long MAX_SEQ = 1L << 62;

    private final CRC32C crc = new CRC32C();
    private final UnsafeBuffer bytes;
    private final ByteBuffer view;
    private int start;

    /** A view over blocks anywhere in this memory. */
    public Block(ByteBuffer memory) {
        this.bytes = new UnsafeBuffer(memory);
        this.view = memory.duplicate();
    }

    public Block at(int offset) {
        start = offset;
        return this;
    }

    /** Whether this looks like the header of a block that was written at {@code place}. */
    public boolean claims(long place) {
        return bytes.getInt(start, LITTLE_ENDIAN) == MAGIC
                && bytes.getLong(start + PLACE_OFFSET, LITTLE_ENDIAN) == place
                && length() >= HEADER_BYTES
                && length() <= MAX_BYTES;
    }

    public boolean matchesChecksum() {
        return bytes.getInt(start + CHECKSUM_OFFSET, LITTLE_ENDIAN) == checksum();
    }

    /** Whether the header values are in range and the commits parse. A fragmented commit is checked once joined. */
    public boolean isWellFormed() {
        long count = bytes.getInt(start + COUNT_OFFSET, LITTLE_ENDIAN);
        boolean isPossible = count >= 0
                && fragment() >= 0
                && firstSeq() > 0
                && firstSeq() < MAX_SEQ
                && durableSeq() < firstSeq()
                && micros() >= 0
                && micros() <= Soundness.MAX_MICROS;
        if (isPossible && fragment() == 0 && endsCommit()) {
            return Soundness.holds(bytes, bodyOffset(), start + length(), count);
        }
        return isPossible && (endsCommit() || count == 0);
    }

    /** Writes the block's place in the journal and its checksum, and returns its bytes, ready to write. */
    public ByteBuffer seal(long place) {
        bytes.putLong(start + PLACE_OFFSET, place, LITTLE_ENDIAN);
        bytes.putInt(start + CHECKSUM_OFFSET, checksum(), LITTLE_ENDIAN);
        return view.limit(start + length()).position(start);
    }

    /** Gives this block the header of another, whose body it holds in the form that {@code version} stands for. */
    public Block takeHeaderOf(Block other, int version, int bodyLength) {
        bytes.putBytes(start, other.bytes, other.start, HEADER_BYTES);
        bytes.putShort(start + VERSION_OFFSET, (short) version, LITTLE_ENDIAN);
        bytes.putInt(start + LENGTH_OFFSET, HEADER_BYTES + bodyLength, LITTLE_ENDIAN);
        return this;
    }

    public int version() {
        return bytes.getShort(start + VERSION_OFFSET, LITTLE_ENDIAN);
    }

    public boolean endsCommit() {
        return (bytes.getShort(start + FLAGS_OFFSET, LITTLE_ENDIAN) & COMMIT_FLAG) != 0;
    }

    public int length() {
        return bytes.getInt(start + LENGTH_OFFSET, LITTLE_ENDIAN);
    }

    public long firstSeq() {
        return bytes.getLong(start + FIRST_SEQ_OFFSET, LITTLE_ENDIAN);
    }

    /** The sequence that the block after this one starts with. */
    public long nextSeq() {
        return firstSeq() + bytes.getInt(start + COUNT_OFFSET, LITTLE_ENDIAN);
    }

    public long durableSeq() {
        return bytes.getLong(start + DURABLE_SEQ_OFFSET, LITTLE_ENDIAN);
    }

    public long micros() {
        return bytes.getLong(start + MICROS_OFFSET, LITTLE_ENDIAN);
    }

    public long epoch() {
        return bytes.getLong(start + EPOCH_OFFSET, LITTLE_ENDIAN);
    }

    /** 0 if the block starts on a commit's first byte; otherwise which piece of a large commit it is. */
    public int fragment() {
        return bytes.getInt(start + FRAGMENT_OFFSET, LITTLE_ENDIAN);
    }

    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int bodyOffset() {
        return start + HEADER_BYTES;
    }

    public int bodyLength() {
        return length() - HEADER_BYTES;
    }

    void putShape(int bodyLength, int fragment, boolean endsCommit) {
        bytes.putInt(start, MAGIC, LITTLE_ENDIAN);
        bytes.putShort(start + VERSION_OFFSET, (short) VERSION, LITTLE_ENDIAN);
        bytes.putShort(start + FLAGS_OFFSET, (short) (endsCommit ? COMMIT_FLAG : 0), LITTLE_ENDIAN);
        bytes.putInt(start + LENGTH_OFFSET, HEADER_BYTES + bodyLength, LITTLE_ENDIAN);
        bytes.putInt(start + FRAGMENT_OFFSET, fragment, LITTLE_ENDIAN);
    }

    void putHistory(long firstSeq, int count, long durableSeq, long micros, long epoch) {
        bytes.putLong(start + FIRST_SEQ_OFFSET, firstSeq, LITTLE_ENDIAN);
        bytes.putInt(start + COUNT_OFFSET, count, LITTLE_ENDIAN);
        bytes.putLong(start + DURABLE_SEQ_OFFSET, durableSeq, LITTLE_ENDIAN);
        bytes.putLong(start + MICROS_OFFSET, micros, LITTLE_ENDIAN);
        bytes.putLong(start + EPOCH_OFFSET, epoch, LITTLE_ENDIAN);
    }

    private int checksum() {
        crc.reset();
        crc.update(view.limit(start + length()).position(start + VERSION_OFFSET));
        return (int) crc.getValue();
    }
}
