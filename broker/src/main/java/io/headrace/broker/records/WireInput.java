package io.headrace.broker.records;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.concurrent.UnsafeBuffer;
import org.apache.kafka.common.InvalidRecordException;

/** Reads the protocol's numbers and strings from a range of a buffer. It throws {@link InvalidRecordException} if one does not fit. For one thread. */
public final class WireInput {
    private UnsafeBuffer bytes = new UnsafeBuffer();
    private int at;
    private int end;

    public WireInput wrap(UnsafeBuffer buffer, int from, int to) {
        bytes = buffer;
        at = from;
        end = to;
        return this;
    }

    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int position() {
        return at;
    }

    public int remaining() {
        return end - at;
    }

    /** Passes over some bytes, and returns where they start. */
    public int skip(int length) {
        if (length < 0 || length > remaining()) {
            throw new InvalidRecordException(
                    "A length does not fit the bytes that were sent. Check the client that wrote them.");
        }
        at += length;
        return at - length;
    }

    public byte int8() {
        return bytes.getByte(skip(Byte.BYTES));
    }

    public short int16() {
        return bytes.getShort(skip(Short.BYTES), BIG_ENDIAN);
    }

    public int int32() {
        return bytes.getInt(skip(Integer.BYTES), BIG_ENDIAN);
    }

    public long int64() {
        return bytes.getLong(skip(Long.BYTES), BIG_ENDIAN);
    }

    /** A null string reads as empty. */
    public String string() {
        int length = Math.max(0, int16());
        return bytes.getStringWithoutLengthUtf8(skip(length), length);
    }

    /** A zigzag number of up to ten bytes. */
    long varlong() {
        long raw = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = int8();
            raw |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return (raw >>> 1) ^ -(raw & 1);
            }
        }
        throw new InvalidRecordException("A number is over ten bytes long. Check the client that wrote it.");
    }

    /** A length or a count, which is -1 for null. Nothing longer than the remaining bytes can follow. */
    int length() {
        long length = varlong();
        if (length < -1 || length > remaining()) {
            throw new InvalidRecordException("A record is longer than its batch. Check the client that wrote it.");
        }
        return (int) length;
    }
}
