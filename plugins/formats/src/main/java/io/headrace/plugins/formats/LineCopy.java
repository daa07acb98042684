package io.headrace.plugins.formats;

import io.headrace.engine.format.Content;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Copies the opening of a file that has one record to a line. */
public final class LineCopy {
    private static final int PIECE_BYTES = 64 << 10;

    private LineCopy() {}

    public static void firstLines(long lines, Content file, OutputStream out) throws IOException {
        if (copy(lines, false, file, out) < lines) {
            throw new EOFException(
                    file + " has fewer records than were written to it. Remove it, and the rewind goes on without it.");
        }
    }

    /** Copies up to {@code most} lines and returns their number. In CSV, a line break within quotes ends no line. */
    public static long copy(long most, boolean isCsv, Content file, OutputStream out) throws IOException {
        long lines = 0;
        boolean isQuoted = false;
        byte[] piece = new byte[PIECE_BYTES];
        try (InputStream in = file.stream()) {
            for (int length = in.read(piece); length > 0 && lines < most; length = in.read(piece)) {
                int end = 0;
                for (; end < length && lines < most; end++) {
                    isQuoted ^= isCsv && piece[end] == '"';
                    lines += piece[end] == '\n' && !isQuoted ? 1 : 0;
                }
                out.write(piece, 0, end);
            }
        }
        return lines;
    }
}
