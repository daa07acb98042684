package io.headrace.broker.records;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.headrace.core.block.IdempotencyKey;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.jspecify.annotations.Nullable;

/** The batch that a producer sent for one partition, with its header and checksum checked. It is valid as long as the bytes that it shows. */
public final class ProducedBatch {
    public static final String NO_TRANSACTIONS =
            "Headrace does not offer transactions. Remove the producer's transactional.id.";

    final String stream;
    final int partition;
    private final UnsafeBuffer bytes;
    private final int start;
    private final int end;

    /** {@code bytes} must be from the pool. */
    public ProducedBatch(String stream, int partition, UnsafeBuffer bytes, int start, int end) {
        this.stream = stream;
        this.partition = partition;
        this.bytes = bytes;
        this.start = start;
        this.end = end;
        if (end - start < BatchLayout.RECORDS
                || bytes.getByte(start + BatchLayout.MAGIC) != BatchLayout.FORMAT
                || bytes.getInt(start + BatchLayout.LENGTH, BIG_ENDIAN) != end - start - BatchLayout.LEADER_EPOCH) {
            throw new InvalidRecordException(
                    "A partition's records must be one batch in format 2. Use a client made for Kafka 0.11 or later.");
        }
        if (bytes.getInt(start + BatchLayout.CHECKSUM, BIG_ENDIAN) != BatchLayout.checksum(bytes, start, end)) {
            throw new CorruptRecordException("The batch does not match its checksum. Send it again.");
        }
        if ((attributes() & (BatchLayout.TRANSACTIONAL | BatchLayout.CONTROL)) != 0) {
            throw new TransactionalIdAuthorizationException(NO_TRANSACTIONS);
        }
        if (count() < 1) {
            throw new InvalidRecordException("The batch has no records. Check the client that wrote it.");
        }
    }

    /** Kafka's number for the compression, which is 0 for none. */
    public int compression() {
        return attributes() & BatchLayout.COMPRESSION_BITS;
    }

    /** The records as they were sent. */
    public ByteBuffer body() {
        return bytes.byteBuffer().slice(start + BatchLayout.RECORDS, end - start - BatchLayout.RECORDS);
    }

    /** The records of a batch without compression. */
    public WireInput records() {
        return new WireInput().wrap(bytes, start + BatchLayout.RECORDS, end);
    }

    int count() {
        return bytes.getInt(start + BatchLayout.COUNT, BIG_ENDIAN);
    }

    long baseTimestamp() {
        return bytes.getLong(start + BatchLayout.BASE_TIMESTAMP, BIG_ENDIAN);
    }

    /**
     * What tells a retry of this batch, or null if its producer is not idempotent. The first record is part of it, because a producer
     * may give the sequence of a refused batch to another. A line break keeps it apart from every key that can come over HTTP.
     */
    @Nullable
    IdempotencyKey key(UnsafeBuffer records, int firstStart, int firstEnd) {
        long producer = bytes.getLong(start + BatchLayout.PRODUCER_ID, BIG_ENDIAN);
        if (producer < 0) {
            return null;
        }
        String place = "\n" + producer + " " + bytes.getShort(start + BatchLayout.PRODUCER_EPOCH, BIG_ENDIAN) + " "
                + partition + " " + bytes.getInt(start + BatchLayout.BASE_SEQUENCE, BIG_ENDIAN) + " " + count();
        IdempotencyKey key = IdempotencyKey.of(stream, place, records, firstStart, firstEnd);
        return new IdempotencyKey(key.high() ^ key.fingerprint(), key.low(), key.fingerprint());
    }

    private int attributes() {
        return bytes.getShort(start + BatchLayout.ATTRIBUTES, BIG_ENDIAN);
    }
}
