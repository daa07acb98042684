package io.headrace.broker.records;

import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;

/** The offsets of the fields in a record batch's header, which is big-endian, and the bits of its attributes. */
final class BatchLayout {
    static final int LENGTH = 8;
    static final int LEADER_EPOCH = 12;
    static final int MAGIC = 16;
    static final int CHECKSUM = 17;
    static final int ATTRIBUTES = 21;
    static final int LAST_OFFSET_DELTA = 23;
    static final int BASE_TIMESTAMP = 27;
    static final int MAX_TIMESTAMP = 35;
    static final int PRODUCER_ID = 43;
    static final int PRODUCER_EPOCH = 51;
    static final int BASE_SEQUENCE = 53;
    static final int COUNT = 57;
    static final int RECORDS = 61;

    static final byte FORMAT = 2;
    static final int COMPRESSION_BITS = 0x07;
    static final int TRANSACTIONAL = 0x10;
    static final int CONTROL = 0x20;

    private BatchLayout() {}

    /** The checksum of the batch in this range of a buffer from the pool. */
    static int checksum(UnsafeBuffer bytes, int start, int end) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.byteBuffer().slice(start + ATTRIBUTES, end - start - ATTRIBUTES));
        return (int) crc.getValue();
    }

    static long zigzag(long number) {
        return (number << 1) ^ (number >> 63);
    }
}
