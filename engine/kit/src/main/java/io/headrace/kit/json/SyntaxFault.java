package io.headrace.kit.json;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.value.Utf8;
import org.agrona.concurrent.UnsafeBuffer;

/** Bad data at an offset of a buffer. Whoever knows where the buffer came from turns it into a line and column. */
public final class SyntaxFault extends RuntimeException {
    private final ErrorCode code;
    private final int offset;
    private final boolean cutOff;

    public SyntaxFault(ErrorCode code, int offset, boolean cutOff, String causeAndFix) {
        super(causeAndFix, null, false, false);
        this.code = code;
        this.offset = offset;
        this.cutOff = cutOff;
    }

    /** Whether the data was sound as far as it went, so that more of it might mend the fault. */
    public boolean isCutOff() {
        return cutOff;
    }

    /** The error for a user, given that the byte at {@code start} is on line {@code firstLine}. */
    public HeadraceException located(UnsafeBuffer bytes, int start, long firstLine) {
        return located(bytes, start, firstLine, 0);
    }

    /** The same, where that line has {@code columnsBefore} characters before {@code start}. */
    public HeadraceException located(UnsafeBuffer bytes, int start, long firstLine, long columnsBefore) {
        int at = offset;
        while (cutOff && at > start && JsonScanner.isSpace(bytes.getByte(at - 1))) {
            at--; // Point at the last thing written, not at the empty line after it.
        }
        long line = firstLine + Lines.count(bytes, start, at);
        long column = Lines.column(bytes, start, at) + (line == firstLine ? columnsBefore : 0);
        String place = "Line " + line + ", column " + column + ": ";
        return new HeadraceException(code, place + getMessage(), line);
    }

    /** Throws at the first byte that is not UTF-8. */
    public static void requireUtf8(UnsafeBuffer bytes, int start, int end) {
        int valid = Utf8.endOfValid(bytes, start, end);
        if (valid < end) {
            skipCharacter(bytes, valid, end);
        }
    }

    /** Returns the offset after the multi-byte character at {@code at}, or throws if it is not valid. */
    static int skipCharacter(UnsafeBuffer bytes, int at, int end) {
        int next = Utf8.skipCharacter(bytes, at, end);
        if (next < 0) {
            throw new SyntaxFault(
                    ErrorCode.INVALID_UTF8,
                    at,
                    next == Utf8.CUT_OFF,
                    "byte 0x%02X does not start a valid UTF-8 character. Save the data as UTF-8."
                            .formatted(bytes.getByte(at) & 0xFF));
        }
        return next;
    }
}
