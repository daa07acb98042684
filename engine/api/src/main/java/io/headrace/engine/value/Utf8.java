package io.headrace.engine.value;

import org.agrona.concurrent.UnsafeBuffer;

/** Checks UTF-8 in place. Overlong forms, surrogates and anything above U+10FFFF are not valid. */
public final class Utf8 {
    /** From {@link #skipCharacter}: the bytes are no character. */
    public static final int INVALID = -1;

    /** From {@link #skipCharacter}: the bytes end within a character. */
    public static final int CUT_OFF = -2;

    private static final long TOP_BITS = 0x8080808080808080L;

    private Utf8() {}

    /** The offset of the first byte that does not start a valid character, or {@code end} if there is none. */
    public static int endOfValid(UnsafeBuffer bytes, int start, int end) {
        int at = start;
        while (at < end) {
            if (at <= end - Long.BYTES && (bytes.getLong(at) & TOP_BITS) == 0) {
                at += Long.BYTES;
            } else {
                int next = bytes.getByte(at) >= 0 ? at + 1 : skipCharacter(bytes, at, end);
                if (next < 0) {
                    return at;
                }
                at = next;
            }
        }
        return end;
    }

    public static boolean isValid(UnsafeBuffer bytes, int start, int end) {
        return endOfValid(bytes, start, end) == end;
    }

    public static boolean isAscii(UnsafeBuffer bytes, int start, int end) {
        long bits = 0;
        int at = start;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            bits |= bytes.getLong(at);
        }
        for (; at < end; at++) {
            bits |= bytes.getByte(at);
        }
        return (bits & TOP_BITS) == 0;
    }

    /** The offset after the multi-byte character at {@code at}, or {@link #INVALID} or {@link #CUT_OFF}. */
    public static int skipCharacter(UnsafeBuffer bytes, int at, int end) {
        int lead = bytes.getByte(at) & 0xFF;
        if (lead < 0xC2 || lead > 0xF4) {
            return INVALID;
        }
        int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (int i = 1; i < length; i++) {
            if (at + i >= end) {
                return CUT_OFF;
            }
            int next = bytes.getByte(at + i) & 0xFF;
            if (next < lowest || next > highest) {
                return INVALID;
            }
            lowest = 0x80;
            highest = 0xBF;
        }
        return at + length;
    }
}
