package io.headrace.engine.value;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.HexFormat;

/** Steps through JSON that is already known to be valid, and converts strings to and from their JSON form. */
public final class JsonText {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = 0x8080808080808080L;
    private static final int REPLACEMENT = 0xFFFD;

    private JsonText() {}

    static int skipSpace(byte[] json, int start) {
        int at = start;
        while (json[at] <= ' ') {
            at++;
        }
        return at;
    }

    /** The offset after the string whose opening quote is at {@code start}. */
    static int skipString(byte[] json, int start) {
        int at = nextQuoteOrEscape(json, start + 1);
        while (json[at] != '"') {
            at = nextQuoteOrEscape(json, at + 2);
        }
        return at + 1;
    }

    /** The offset of the next quote or backslash. There must be one. */
    static int nextQuoteOrEscape(byte[] json, int start) {
        int at = start;
        for (; at <= json.length - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(json, at);
            long found = matches(word, '"') | matches(word, '\\');
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
        while (json[at] != '"' && json[at] != '\\') {
            at++;
        }
        return at;
    }

    /** The offset after a value that is inside a container. */
    static int skipValue(byte[] json, int start) {
        byte first = json[start];
        if (first == '"') {
            return skipString(json, start);
        }
        int at = start + 1;
        if (first != '{' && first != '[') {
            for (byte c = json[at]; c > ' ' && c != ',' && c != '}' && c != ']'; ) {
                c = json[++at];
            }
            return at;
        }
        for (int depth = 1; depth > 0; ) {
            byte c = json[at];
            at = c == '"' ? skipString(json, at) : at + 1;
            depth += (c | 0x20) == '{' ? 1 : (c | 0x20) == '}' ? -1 : 0; // The bit makes square brackets curly.
        }
        return at;
    }

    static boolean hasEscape(byte[] json, int start, int end) {
        int at = start;
        while (at <= end - Long.BYTES && matches((long) WORDS.get(json, at), '\\') == 0) {
            at += Long.BYTES;
        }
        for (; at < end; at++) {
            if (json[at] == '\\') {
                return true;
            }
        }
        return false;
    }

    /** Appends the text between a string's quotes as UTF-8. Half a surrogate pair becomes U+FFFD. */
    static TextBuffer unescape(byte[] json, int start, int end, TextBuffer out) {
        int at = start;
        while (at < end) {
            if (json[at] != '\\') {
                int plain = at;
                while (at < end && json[at] != '\\') {
                    at++;
                }
                out.append(json, plain, at);
            } else if (json[at + 1] != 'u') {
                out.write("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(json[at + 1])));
                at += 2;
            } else {
                char unit = unit(json, at);
                at += 6;
                boolean paired = at + 6 <= end
                        && json[at] == '\\'
                        && json[at + 1] == 'u'
                        && Character.isSurrogatePair(unit, unit(json, at));
                out.append(Character.toString(
                        paired
                                ? Character.toCodePoint(unit, unit(json, at))
                                : Character.isSurrogate(unit) ? REPLACEMENT : unit));
                at += paired ? 6 : 0;
            }
        }
        return out;
    }

    /** Appends UTF-8 text as a JSON string. */
    public static TextBuffer quote(byte[] text, int start, int end, TextBuffer out) {
        out.append('"');
        int clean = start;
        int at = start;
        while (at <= end - Long.BYTES && isPlain((long) WORDS.get(text, at))) {
            at += Long.BYTES;
        }
        for (; at < end; at++) {
            byte c = text[at];
            if (c == '\\' || (c <= '"' && c >= 0 && c != ' ' && c != '!')) {
                out.append(text, clean, at).append(escape(c));
                clean = at + 1;
            }
        }
        return out.append(text, clean, end).append('"');
    }

    /** For keys, which are too short for {@code Arrays.equals} to pay. */
    public static boolean isSame(byte[] json, int start, int end, byte[] wanted) {
        if (end - start != wanted.length) {
            return false;
        }
        for (int i = 0; i < wanted.length; i++) {
            if (json[start + i] != wanted[i]) {
                return false;
            }
        }
        return true;
    }

    /** Whether the text is ASCII that needs no escape. */
    public static boolean isPlainAscii(byte[] text, int start, int end) {
        if (end - start >= Long.BYTES) {
            long marks = unusual((long) WORDS.get(text, end - Long.BYTES));
            for (int at = start; at < end - Long.BYTES; at += Long.BYTES) {
                marks |= unusual((long) WORDS.get(text, at));
            }
            return (marks & TOP_BITS) == 0;
        }
        for (int at = start; at < end; at++) {
            if (text[at] < ' ' || text[at] == '"' || text[at] == '\\') {
                return false;
            }
        }
        return true;
    }

    /** Appends text as a JSON string, with its quotes, and returns {@code out}. */
    public static TextBuffer quote(String text, TextBuffer out) {
        byte[] bytes = text.getBytes(UTF_8);
        return quote(bytes, 0, bytes.length, out);
    }

    /** Appends JSON without the white space between its tokens. */
    public static void compact(byte[] json, int start, int end, TextBuffer out) {
        for (int at = start; at < end; ) {
            int next = json[at] == '"' ? skipString(json, at) : at + 1;
            if (json[at] > ' ') {
                out.append(json, at, next);
            }
            at = next;
        }
    }

    /** Has a byte's top bit set if, and only if, some byte needs an escape or is not ASCII. */
    private static long unusual(long word) {
        return ((word ^ ('"' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES) | (word - ' ' * ONES) | word;
    }

    /** Whether none of the word's bytes needs an escape. */
    private static boolean isPlain(long word) {
        return (matches(word, '"') | matches(word, '\\') | ((word - ' ' * ONES) & ~word & TOP_BITS)) == 0;
    }

    /** Sets the top bit of the lowest byte of the word that is this character, and of none below it. */
    private static long matches(long word, char c) {
        long zeroed = word ^ (c * ONES);
        return (zeroed - ONES) & ~zeroed & TOP_BITS;
    }

    private static char unit(byte[] json, int backslash) {
        int unit = 0;
        for (int at = backslash + 2; at < backslash + 6; at++) {
            unit = unit * 16 + HexFormat.fromHexDigit(json[at]);
        }
        return (char) unit;
    }

    /** How a quote, a backslash or a control character is written in a string. */
    public static String escape(byte b) {
        return switch (b) {
            case '"' -> "\\\"";
            case '\\' -> "\\\\";
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u00" + HexFormat.of().toHexDigits(b);
        };
    }
}
