package io.headrace.plugins.formats;

import io.headrace.engine.format.Content;
import io.headrace.engine.format.Spool;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** For formats that are written a record to a line. */
public final class LineCopy {
    private LineCopy() {}

    public static void firstLines(long lines, Content file, OutputStream out) throws IOException {
        try (InputStream in = new BufferedInputStream(file.stream())) {
            for (long left = lines; left > 0; ) {
                int next = in.read();
                if (next < 0) {
                    throw new EOFException(
                            file
                                    + " has fewer records than were written to it. Remove it, and the rewind goes on without it.");
                }
                out.write(next);
                left -= next == '\n' ? 1 : 0;
            }
        }
    }

    public static void records(Spool spool, OutputStream out) throws IOException {
        spool.readRecords((bytes, start, end) -> out.write(bytes, start, end - start));
    }
}
