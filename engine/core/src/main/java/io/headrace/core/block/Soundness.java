package io.headrace.core.block;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Varint;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Checks that every length and count in some commits fits what holds it. A checksum shows only that bytes are as they
 * were written, so this is what lets the views in this package read without checks of their own.
 */
final class Soundness {
    private static final int UNSOUND = -1;
    private static final int KINDS = PayloadKind.values().length;

    /** The last moment of the year 9999, beyond which a change sequence has no digits. */
    static final long MAX_MICROS = 253_402_300_799_999_999L;

    private Soundness() {}

    /** Whether these bytes are whole commits, with this many records between them. */
    static boolean holds(UnsafeBuffer bytes, int start, int end, long records) {
        long found = 0;
        for (int at = start; at < end; ) {
            int length = end - at < Commit.HEADER_BYTES ? 0 : bytes.getInt(at, LITTLE_ENDIAN);
            if (length < Commit.HEADER_BYTES || length > end - at) {
                return false;
            }
            long micros = bytes.getLong(at + Commit.MICROS_OFFSET, LITTLE_ENDIAN);
            int count = sections(bytes, at + Commit.HEADER_BYTES, at + length);
            if (count == UNSOUND
                    || count != bytes.getInt(at + Commit.COUNT_OFFSET, LITTLE_ENDIAN)
                    || micros < 0
                    || micros > MAX_MICROS) {
                return false;
            }
            found += count;
            at += length;
        }
        return found == records;
    }

    /** Returns how many records a commit's sections hold, or {@link #UNSOUND}. */
    private static int sections(UnsafeBuffer bytes, int start, int end) {
        int count = 0;
        for (int at = start; at < end; ) {
            int body = at + Commit.SECTION_HEADER_BYTES;
            int length = body > end ? UNSOUND : bytes.getInt(at + 1, LITTLE_ENDIAN);
            if (length < 0 || length > end - body) {
                return UNSOUND;
            }
            int records = switch (bytes.getByte(at)) {
                case Commit.BATCH -> batch(bytes, body, body + length);
                case Commit.KEY -> length == IdempotencyKey.BYTES ? 0 : UNSOUND;
                case Commit.POSITION -> isPosition(bytes, body, length) ? 0 : UNSOUND;
                case Commit.REMOVED -> removed(bytes, body, length);
                default -> 0;
            };
            if (records == UNSOUND || records > Integer.MAX_VALUE - count) {
                return UNSOUND;
            }
            count += records;
            at = body + length;
        }
        return count;
    }

    private static int removed(UnsafeBuffer bytes, int start, int length) {
        int name = Integer.BYTES + 1;
        boolean fits = length > name && length == name + 1 + (bytes.getByte(start + name) & 0xFF);
        return fits && bytes.getInt(start, LITTLE_ENDIAN) > 0 ? bytes.getInt(start, LITTLE_ENDIAN) : UNSOUND;
    }

    private static boolean isPosition(UnsafeBuffer bytes, int start, int length) {
        int name = length < Short.BYTES ? UNSOUND : bytes.getShort(start, LITTLE_ENDIAN);
        return name >= 0 && name <= length - Short.BYTES;
    }

    private static int batch(UnsafeBuffer bytes, int start, int end) {
        int at = start + Integer.BYTES;
        for (int names = 0; names < 2 && at < end; names++) {
            at += 1 + (bytes.getByte(at) & 0xFF);
        }
        int shared = at > end - Integer.BYTES ? UNSOUND : bytes.getInt(at, LITTLE_ENDIAN);
        at += Integer.BYTES;
        if (shared < 0 || shared > end - at || !isHeaderMap(bytes, at, at + shared)) {
            return UNSOUND;
        }
        int count = 0;
        for (at += shared; at != UNSOUND && at < end; count++) {
            at = afterRecord(bytes, at, end);
        }
        return at == end && count > 0 && count == bytes.getInt(start, LITTLE_ENDIAN) ? count : UNSOUND;
    }

    private static int afterRecord(UnsafeBuffer bytes, int start, int end) {
        int tag = bytes.getByte(start) & 0xFF;
        int at = start + 1;
        if ((tag & Commit.HAS_HEADERS_FLAG) != 0) {
            int after = afterSpan(bytes, at, end);
            if (after == UNSOUND || !isHeaderMap(bytes, after - Varint.get(bytes, at), after)) {
                return UNSOUND;
            }
            at = after;
        }
        return (tag & ~Commit.HAS_HEADERS_FLAG) < KINDS ? afterSpan(bytes, at, end) : UNSOUND;
    }

    private static boolean isHeaderMap(UnsafeBuffer bytes, int start, int end) {
        int at = start;
        int spans = 0;
        for (; at != UNSOUND && at < end; spans++) {
            at = afterSpan(bytes, at, end);
        }
        return at == end && spans % 2 == 0;
    }

    /** Steps over a varint in its shortest form, and that many bytes. */
    private static int afterSpan(UnsafeBuffer bytes, int start, int end) {
        if (end - start > Short.BYTES) { // Nearly every length takes one or two bytes.
            int low = bytes.getByte(start);
            int high = low >= 0 ? 0 : bytes.getByte(start + 1);
            int size = low >= 0 ? 1 + low : 2 + (low & 0x7F) + (high << 7);
            if (low >= 0 || high > 0) {
                return size <= end - start ? start + size : UNSOUND;
            }
        }
        return afterLongSpan(bytes, start, end);
    }

    private static int afterLongSpan(UnsafeBuffer bytes, int start, int end) {
        long length = 0;
        for (int size = 1; size <= Varint.MAX_BYTES && start + size <= end; size++) {
            byte part = bytes.getByte(start + size - 1);
            length |= (long) (part & 0x7F) << (7 * (size - 1));
            if (part >= 0) {
                return length <= end - start - size && Varint.size((int) length) == size
                        ? start + size + (int) length
                        : UNSOUND;
            }
        }
        return UNSOUND;
    }
}
