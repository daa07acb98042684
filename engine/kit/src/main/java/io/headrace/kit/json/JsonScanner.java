package io.headrace.kit.json;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.engine.ErrorCode;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.agrona.UnsafeApi;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the end of one JSON value and checks it against RFC 8259 and strict UTF-8, allocating
 * nothing. For one thread.
 *
 * <p>It is written by hand because validation is the largest cost of ingest: {@code JsonBenchmark}
 * measures it beside Jackson, and {@code JsonScannerTest} holds it to Jackson's verdicts.
 */
public final class JsonScanner {
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = 0x8080808080808080L;
    private static final int END = -1;
    private static final boolean IS_LITTLE_ENDIAN = ByteOrder.nativeOrder().equals(LITTLE_ENDIAN);

    /** For each open container, the byte that closes the container around it. */
    private final byte[] closers;

    private boolean multiline;
    private int @Nullable [] ends;

    public JsonScanner(int maxDepth) {
        this.closers = new byte[maxDepth];
    }

    /** Whether the last value scanned has a line break between its tokens. */
    public boolean wasMultiline() {
        return multiline;
    }

    /**
     * Has each scan note, at each container's offset within the value, the offset after it, as far as the array reaches.
     * Until a container closes, its place holds the offset of the one around it.
     */
    public void noteEndsIn(int[] containerEnds) {
        ends = containerEnds;
    }

    /**
     * Scans the value that starts exactly at {@code start}.
     *
     * @return the offset after it
     * @throws SyntaxFault if it is not valid JSON
     */
    public int scan(UnsafeBuffer bytes, int start, int end) {
        bytes.boundsCheck(start, end - start);
        multiline = false;
        byte[] array = bytes.byteArray();
        long address = bytes.addressOffset();
        int depth = 0;
        int open = 0;
        int closer = END;
        boolean isKey = false;
        int at = start;
        while (true) {
            int c = peek(array, address, at, end);
            if (c == '"') {
                at = plainText(array, address, at + 1, end);
                at = peek(array, address, at, end) == '"' ? at + 1 : string(bytes, at, end);
                if (isKey) {
                    isKey = false;
                    at = peek(array, address, at, end) == ':' ? at + 1 : colon(bytes, at, end);
                    continue;
                }
            } else if (c <= ' ' && at > start && isSpace(c)) {
                at = space(bytes, at, end);
                continue;
            } else if (isKey) {
                throw expected("a key in double quotes", bytes, at, end);
            } else if (c == '{' || c == '[') {
                if (depth == closers.length) {
                    throw tooDeep(at);
                }
                if (ends != null && at - start < ends.length) {
                    ends[at - start] = open;
                    open = at - start;
                }
                closers[depth++] = (byte) closer;
                closer = c + 2; // In ASCII each closing bracket is two after its opening one.
                at = space(bytes, at + 1, end);
                if (peek(array, address, at, end) != closer) {
                    isKey = c == '{';
                    continue;
                }
            } else {
                at = switch (c) {
                    case 't' -> word(bytes, at, end, "true");
                    case 'f' -> word(bytes, at, end, "false");
                    case 'n' -> word(bytes, at, end, "null");
                    default -> number(bytes, at, end);
                };
            }
            // A value has ended: close containers until one has another member.
            while (true) {
                if (depth == 0) {
                    return at;
                }
                int next = peek(array, address, at, end);
                if (next == ',') {
                    at++;
                    isKey = closer == '}';
                    break;
                }
                if (next == closer) {
                    closer = closers[--depth];
                    at++;
                    open = close(open, at - start);
                } else if (isSpace(next)) {
                    at = space(bytes, at, end);
                } else {
                    throw expected(closer == '}' ? "',' or '}'" : "',' or ']'", bytes, at, end);
                }
            }
        }
    }

    public static int skipSpace(UnsafeBuffer bytes, int start, int end) {
        int at = start;
        while (at < end && isSpace(bytes.getByte(at))) {
            at++;
        }
        return at;
    }

    public static boolean isSpace(int c) {
        return c == ' ' || c == '\n' || c == '\r' || c == '\t';
    }

    /** The fault for finding something else where {@code what} had to be. */
    public static SyntaxFault expected(String what, UnsafeBuffer bytes, int at, int end) {
        if (at >= end) {
            return new SyntaxFault(
                    ErrorCode.JSON_SYNTAX,
                    end,
                    true,
                    "expected " + what
                            + " but the JSON ends here. Send the whole value, on one line unless the format is json.");
        }
        int found = bytes.getByte(at) & 0xFF;
        if (found >= 0x80) {
            SyntaxFault.skipCharacter(bytes, at, end); // A wrong encoding is the better explanation, if it applies.
        }
        String shown = found > ' ' && found < 0x7F ? "'" + (char) found + "'" : "byte 0x%02X".formatted(found);
        return new SyntaxFault(
                ErrorCode.JSON_SYNTAX,
                at,
                false,
                "expected " + what + " but found " + shown
                        + (found == 0
                                ? ". If this is UTF-16, save it as UTF-8."
                                : ". Correct the JSON, or use the format 'text' for plain lines."));
    }

    private static int peek(UnsafeBuffer bytes, int at, int end) {
        return peek(bytes.byteArray(), bytes.addressOffset(), at, end);
    }

    /** {@link #scan} has checked the bounds once, for all reads. */
    private static int peek(byte @Nullable [] array, long address, int at, int end) {
        return at < end ? UnsafeApi.getByte(array, address + at) & 0xFF : END;
    }

    private int close(int open, int after) {
        if (ends == null || after > ends.length) {
            return open;
        }
        int outer = ends[open];
        ends[open] = after;
        return outer;
    }

    private int space(UnsafeBuffer bytes, int at, int end) {
        return peek(bytes, at, end) > ' ' ? at : someSpace(bytes, at, end);
    }

    private int someSpace(UnsafeBuffer bytes, int start, int end) {
        int at = start;
        for (int c = peek(bytes, at, end); isSpace(c); c = peek(bytes, ++at, end)) {
            multiline |= c == '\n' || c == '\r';
        }
        return at;
    }

    /** Scans white space and the colon that must follow it. */
    private int colon(UnsafeBuffer bytes, int start, int end) {
        int at = space(bytes, start, end);
        if (peek(bytes, at, end) != ':') {
            throw expected("':'", bytes, at, end);
        }
        return at + 1;
    }

    /** Scans from inside a string to after its closing quote. */
    private static int string(UnsafeBuffer bytes, int start, int end) {
        int at = start;
        for (int c = peek(bytes, at, end); c != '"'; c = peek(bytes, at, end)) {
            at = plainText(bytes.byteArray(), bytes.addressOffset(), character(bytes, at, end, c), end);
        }
        return at + 1;
    }

    /** Skips ASCII that needs no escape, eight bytes at a time. It stops early where fewer than eight are left. */
    private static int plainText(byte @Nullable [] array, long address, int start, int end) {
        int at = start;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            long special = specialBytes(UnsafeApi.getLong(array, address + at));
            if (special != 0) {
                return at + (Long.numberOfTrailingZeros(special) >>> 3);
            }
        }
        return at;
    }

    /**
     * Sets a byte's top bit if it is a quote, a backslash, a control or not ASCII. Borrows can mark bytes above the first
     * such one too, but never below it.
     */
    private static long specialBytes(long read) {
        long word = IS_LITTLE_ENDIAN ? read : Long.reverseBytes(read);
        return (((word ^ ('"' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES) | (word - ' ' * ONES) | word)
                & TOP_BITS;
    }

    private static int character(UnsafeBuffer bytes, int at, int end, int c) {
        if (c == '\\') {
            return escape(bytes, at + 1, end);
        }
        if (c >= 0x80) {
            return SyntaxFault.skipCharacter(bytes, at, end);
        }
        if (c < ' ') {
            throw expected(
                    c == END ? "a closing quote" : "a closing quote, or an escape such as \\n or \\t,", bytes, at, end);
        }
        return at + 1;
    }

    private static int escape(UnsafeBuffer bytes, int at, int end) {
        int c = peek(bytes, at, end);
        if (c != 'u') {
            if ("\"\\/bfnrt".indexOf(c) < 0) {
                throw expected("one of \" \\ / b f n r t u after a backslash", bytes, at, end);
            }
            return at + 1;
        }
        for (int i = at + 1; i <= at + 4; i++) {
            if (!HexFormat.isHexDigit(peek(bytes, i, end))) {
                throw expected("four hex digits after \\u", bytes, i, end);
            }
        }
        return at + 5;
    }

    private static int number(UnsafeBuffer bytes, int start, int end) {
        int at = peek(bytes, start, end) == '-' ? start + 1 : start;
        at = peek(bytes, at, end) == '0' ? at + 1 : digits(bytes, at, end, at == start ? "a value" : "a digit");
        int c = peek(bytes, at, end);
        if (c == '.') {
            at = digits(bytes, at + 1, end, "a digit");
            c = peek(bytes, at, end);
        }
        if (c == 'e' || c == 'E') {
            int sign = peek(bytes, at + 1, end);
            at = digits(bytes, sign == '+' || sign == '-' ? at + 2 : at + 1, end, "a digit");
        }
        return at;
    }

    private static int digits(UnsafeBuffer bytes, int start, int end, String what) {
        int at = start;
        for (int c = peek(bytes, at, end); c >= '0' && c <= '9'; c = peek(bytes, at, end)) {
            at++;
        }
        if (at == start) {
            throw expected(what, bytes, at, end);
        }
        return at;
    }

    private static int word(UnsafeBuffer bytes, int start, int end, String word) {
        for (int i = 1; i < word.length(); i++) {
            if (peek(bytes, start + i, end) != word.charAt(i)) {
                throw expected("'" + word + "'", bytes, start + i, end);
            }
        }
        return start + word.length();
    }

    private SyntaxFault tooDeep(int at) {
        return new SyntaxFault(
                ErrorCode.JSON_TOO_DEEP,
                at,
                false,
                "nested deeper than limits.nesting (" + closers.length + "). Flatten the record or raise the limit.");
    }
}
