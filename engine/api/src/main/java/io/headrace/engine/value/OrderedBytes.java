package io.headrace.engine.value;

import static java.nio.ByteOrder.BIG_ENDIAN;

/** Writes and reads numbers as bytes that sort as the numbers do, for the keys and values of a stage's state. */
public final class OrderedBytes {
    private OrderedBytes() {}

    public static TextBuffer appendLong(TextBuffer out, long number) {
        long bits = number ^ Long.MIN_VALUE;
        for (int shift = Long.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            out.write((int) (bits >>> shift));
        }
        return out;
    }

    public static long getLong(TextBuffer bytes, int offset) {
        return bytes.view().getLong(offset, BIG_ENDIAN) ^ Long.MIN_VALUE;
    }
}
