package io.headrace.engine.record;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** Non-negative ints in 1 to 5 bytes: seven bits a byte, lowest first, the top bit meaning "more". */
public final class Varint {
    public static final int MAX_BYTES = 5;

    private Varint() {}

    /** Returns the offset after the value. */
    public static int put(MutableDirectBuffer buffer, int offset, int value) {
        int at = offset;
        int rest = value;
        for (; rest > 0x7F; rest >>>= 7) {
            buffer.putByte(at++, (byte) (rest | 0x80));
        }
        buffer.putByte(at, (byte) rest);
        return at + 1;
    }

    public static int get(DirectBuffer buffer, int offset) {
        byte first = buffer.getByte(offset);
        return first >= 0 ? first : getSeveralBytes(buffer, offset);
    }

    private static int getSeveralBytes(DirectBuffer buffer, int offset) {
        int value = 0;
        for (int at = offset, shift = 0; ; at++, shift += 7) {
            byte part = buffer.getByte(at);
            value |= (part & 0x7F) << shift;
            if (part >= 0) {
                return value;
            }
        }
    }

    public static int size(int value) {
        return (38 - Integer.numberOfLeadingZeros(value | 1)) / 7;
    }
}
