package io.headrace.kit.json;

import org.agrona.concurrent.UnsafeBuffer;

/** The rules for JSON values that follow one another, which request bodies and files share. */
public final class JsonSequence {
    private JsonSequence() {}

    /** Skips white space and byte-order marks, which files joined end to end have between values too. */
    public static int skipBlank(UnsafeBuffer bytes, int start, int end) {
        int at = JsonScanner.skipSpace(bytes, start, end);
        for (int next = Lines.withoutBom(bytes, at, end); next > at; next = Lines.withoutBom(bytes, at, end)) {
            at = JsonScanner.skipSpace(bytes, next, end);
        }
        return at;
    }

    /** Refuses a number or word that runs into what follows, as in {@code 007} or {@code 2026-12-25}. */
    public static void requireSeparated(UnsafeBuffer bytes, int valueEnd, int end) {
        if (valueEnd < end
                && !closesItself(bytes.getByte(valueEnd - 1))
                && !JsonScanner.isSpace(bytes.getByte(valueEnd))) {
            throw JsonScanner.expected("a space or a new line after the value", bytes, valueEnd, end);
        }
    }

    /** Whether a value with this last byte is certainly complete. */
    public static boolean closesItself(byte last) {
        return last == '}' || last == ']' || last == '"';
    }

    /**
     * The fault to report for the value at {@code start}. In a file of JSON lines, an unfinished line
     * swallows the next and the scanner trips further on; the unfinished line is the one to mend.
     */
    public static SyntaxFault blame(SyntaxFault fault, JsonScanner scanner, UnsafeBuffer bytes, int start, int end) {
        int lineEnd = Lines.endOf(bytes, start, end);
        int next = JsonScanner.skipSpace(bytes, lineEnd, end);
        if (next == end || bytes.getByte(next - 1) != '\n' || bytes.getByte(next) != '{') {
            return fault;
        }
        try {
            scanner.scan(bytes, start, lineEnd);
            return fault;
        } catch (SyntaxFault onItsLine) {
            return bytes.getByte(start) == '{' ? onItsLine : fault;
        }
    }
}
