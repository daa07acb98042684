package io.headrace.plugins.jdbc.mysql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.BitSet;

/** The binary log's encodings of numbers, read from a little-endian buffer. */
final class BinlogBytes {
    private BinlogBytes() {}

    static long little(ByteBuffer in, int bytes) {
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            number |= (in.get() & 0xFFL) << (Byte.SIZE * i);
        }
        return number;
    }

    static long big(ByteBuffer in, int bytes) {
        return bytes == 0 ? 0 : Long.reverseBytes(little(in, bytes)) >>> (Long.SIZE - Byte.SIZE * bytes);
    }

    static int packed(ByteBuffer in) {
        int first = in.get() & 0xFF;
        return first < 0xFC ? first : Math.toIntExact(little(in, first == 0xFC ? 2 : first == 0xFD ? 3 : 8));
    }

    static byte[] bytes(ByteBuffer in, long count) {
        byte[] bytes = new byte[Math.toIntExact(count)];
        in.get(bytes);
        return bytes;
    }

    /** MySQL fills the last byte up with ones. */
    static BitSet bits(ByteBuffer in, int count) {
        return BitSet.valueOf(bytes(in, (count + 7) / Byte.SIZE)).get(0, count);
    }

    /** The next piece that opens with its length. */
    static ByteBuffer piece(ByteBuffer in) {
        return ByteBuffer.wrap(bytes(in, packed(in))).order(LITTLE_ENDIAN);
    }

    /** A name of this length, and the zero byte after it. */
    static String name(ByteBuffer in, int length) {
        return new String(bytes(in, length + 1L), 0, length, UTF_8);
    }
}
