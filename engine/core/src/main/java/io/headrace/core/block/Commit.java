package io.headrace.core.block;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.engine.record.HeaderMap;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * View of one commit, for one thread, valid as long as the bytes it wraps. Little-endian:
 *
 * <pre>
 * commit    length (4), record count (4), time in microseconds (8), sections
 * section   type (1), length of the rest (4), then by type:
 *  batch    record count (4), stream and source (each 1 + n), shared header map (4 + n), records
 *  key      hash of stream and idempotency key (16), fingerprint of the body (8)
 *  position name (2 + n), then the source's own bytes
 *  removed  record count (4), cause (1; 0 expired, 1 erased), stream (1 + n)
 * record    kind (1; top bit: has a header map), [varint, own header map], varint, payload
 * </pre>
 *
 * It is also a cursor over the sections.
 */
public final class Commit {
    public static final int BATCH = 1;
    public static final int KEY = 2;
    public static final int POSITION = 3;

    /** Stands for records that a rewrite has removed. Their sequences stay taken, and the commit's count includes them. */
    public static final int REMOVED = 4;

    static final byte EXPIRED = 0;
    static final byte ERASED = 1;

    static final int COUNT_OFFSET = 4;
    static final int MICROS_OFFSET = 8;
    static final int HEADER_BYTES = 16;
    static final int SECTION_HEADER_BYTES = 5;
    static final int HAS_HEADERS_FLAG = 0x80;

    private UnsafeBuffer bytes = new UnsafeBuffer();
    private int start;
    private int type;
    private int section;
    private int sectionEnd;
    private String stream = "";
    private String source = "";

    public Commit wrap(UnsafeBuffer bytes, int offset) {
        this.bytes = bytes;
        this.start = offset;
        rewind();
        return this;
    }

    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int offset() {
        return start;
    }

    public int length() {
        return bytes.getInt(start, LITTLE_ENDIAN);
    }

    public int count() {
        return bytes.getInt(start + COUNT_OFFSET, LITTLE_ENDIAN);
    }

    /** Whether the commit has no sections: no records, no key and no position. */
    public boolean isEmpty() {
        return length() == HEADER_BYTES;
    }

    public long micros() {
        return bytes.getLong(start + MICROS_OFFSET, LITTLE_ENDIAN);
    }

    void stamp(long micros) {
        bytes.putLong(start + MICROS_OFFSET, micros, LITTLE_ENDIAN);
    }

    /** Moves to before the first section. */
    public void rewind() {
        sectionEnd = start + HEADER_BYTES;
    }

    /** Moves to the next section of this type, if there is one. */
    public boolean next(int wanted) {
        return next(wanted, wanted);
    }

    /** Moves to the next section that takes sequences, if there is one: a batch, or removed records. */
    public boolean nextCounted() {
        return next(BATCH, REMOVED);
    }

    private boolean next(int wanted, int alsoWanted) {
        while (sectionEnd < start + length()) {
            type = bytes.getByte(sectionEnd);
            section = sectionEnd + SECTION_HEADER_BYTES;
            sectionEnd = section + bytes.getInt(sectionEnd + 1, LITTLE_ENDIAN);
            if (type == wanted || type == alsoWanted) {
                return true;
            }
        }
        return false;
    }

    /** Moves to the first section of this type, if there is one. */
    public boolean first(int wanted) {
        rewind();
        return next(wanted);
    }

    /** Whether the current section stands for removed records. */
    public boolean isRemoved() {
        return type == REMOVED;
    }

    /** Whether the current section stands for records that retention has removed, rather than an erase. */
    public boolean isExpired() {
        return isRemoved() && bytes.getByte(section + Integer.BYTES) == EXPIRED;
    }

    public int sectionLength() {
        return SECTION_HEADER_BYTES + sectionEnd - section;
    }

    /** The number of records in the current batch, or of removed ones. */
    public int batchCount() {
        return bytes.getInt(section, LITTLE_ENDIAN);
    }

    public String batchStream() {
        stream = shortText(section + Integer.BYTES + (isRemoved() ? 1 : 0), stream);
        return stream;
    }

    String batchSource() {
        source = shortText(afterShortText(section + Integer.BYTES), source);
        return source;
    }

    /** Points {@code headers} at the batch's shared map, and returns the offset of its first record. */
    int wrapBatchHeaders(HeaderMap headers) {
        int at = afterShortText(afterShortText(section + Integer.BYTES));
        int length = bytes.getInt(at, LITTLE_ENDIAN);
        headers.wrap(bytes, at + Integer.BYTES, length);
        return at + Integer.BYTES + length;
    }

    public IdempotencyKey key() {
        return new IdempotencyKey(
                bytes.getLong(section, LITTLE_ENDIAN),
                bytes.getLong(section + Long.BYTES, LITTLE_ENDIAN),
                bytes.getLong(section + 2 * Long.BYTES, LITTLE_ENDIAN));
    }

    public String positionName() {
        return bytes.getStringWithoutLengthAscii(section + Short.BYTES, bytes.getShort(section, LITTLE_ENDIAN));
    }

    public byte[] positionValue() {
        int at = section + Short.BYTES + bytes.getShort(section, LITTLE_ENDIAN);
        byte[] value = new byte[sectionEnd - at];
        bytes.getBytes(at, value);
        return value;
    }

    /** Neighbouring commits mostly name the same stream and source, so the last string is reused if it matches. */
    private String shortText(int at, String likely) {
        int length = bytes.getByte(at) & 0xFF;
        boolean same = length == likely.length();
        for (int i = 0; same && i < length; i++) {
            same = bytes.getByte(at + 1 + i) == likely.charAt(i);
        }
        return same ? likely : bytes.getStringWithoutLengthAscii(at + 1, length);
    }

    private int afterShortText(int at) {
        return at + 1 + (bytes.getByte(at) & 0xFF);
    }
}
