package io.headrace.engine.value;

import static java.nio.ByteOrder.BIG_ENDIAN;

/** Writes and reads numbers as bytes that sort as the numbers do, for the keys and values of a stage's state. */
public final class OrderedBytes {
    private static final byte[] ROOM = new byte[Long.BYTES];

    private OrderedBytes() {}

    public static TextBuffer appendLong(TextBuffer out, long number) {
        out.append(ROOM, 0, Long.BYTES).view().putLong(out.length() - Long.BYTES, number ^ Long.MIN_VALUE, BIG_ENDIAN);
        return out;
    }

    public static long getLong(TextBuffer bytes, int offset) {
        return bytes.view().getLong(offset, BIG_ENDIAN) ^ Long.MIN_VALUE;
    }
}
