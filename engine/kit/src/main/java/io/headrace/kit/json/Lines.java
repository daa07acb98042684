package io.headrace.kit.json;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import org.agrona.concurrent.UnsafeBuffer;

/** Finds lines in UTF-8 bytes. A line ends at LF; a CR before it belongs to the ending. */
public final class Lines {
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = 0x8080808080808080L;

    private Lines() {}

    /** The offset of the first LF from {@code start}, or {@code end} if there is none. */
    public static int endOf(UnsafeBuffer bytes, int start, int end) {
        return indexOf((byte) '\n', bytes, start, end);
    }

    /** The offset of the first such ASCII character, or {@code end} if there is none. */
    public static int indexOf(byte ascii, UnsafeBuffer bytes, int start, int end) {
        int at = start;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            long word = bytes.getLong(at, LITTLE_ENDIAN) ^ (ascii * ONES);
            long zeroBytes = (word - ONES) & ~word & TOP_BITS;
            if (zeroBytes != 0) {
                return at + (Long.numberOfTrailingZeros(zeroBytes) >>> 3);
            }
        }
        while (at < end && bytes.getByte(at) != ascii) {
            at++;
        }
        return at;
    }

    /** Where a line's content ends, given where its LF is. */
    public static int withoutCr(UnsafeBuffer bytes, int start, int end) {
        return end > start && bytes.getByte(end - 1) == '\r' ? end - 1 : end;
    }

    /** Where content starts, past a byte-order mark if there is one. */
    public static int withoutBom(UnsafeBuffer bytes, int start, int end) {
        boolean marked = end - start >= 3
                && bytes.getByte(start) == (byte) 0xEF
                && bytes.getByte(start + 1) == (byte) 0xBB
                && bytes.getByte(start + 2) == (byte) 0xBF;
        return marked ? start + 3 : start;
    }

    /** How many LFs the range holds. */
    public static int count(UnsafeBuffer bytes, int start, int end) {
        int count = 0;
        for (int at = endOf(bytes, start, end); at < end; at = endOf(bytes, at + 1, end)) {
            count++;
        }
        return count;
    }

    /** The column of {@code offset} in its line, from 1, counted in characters. */
    public static int column(UnsafeBuffer bytes, int start, int offset) {
        int column = 1;
        for (int at = offset - 1; at >= start && bytes.getByte(at) != '\n'; at--) {
            if ((bytes.getByte(at) & 0xC0) != 0x80) {
                column++;
            }
        }
        return column;
    }
}
