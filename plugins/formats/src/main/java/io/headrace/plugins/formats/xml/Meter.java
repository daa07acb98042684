package io.headrace.plugins.formats.xml;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.HeapShare;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Bounds what the parser takes in for one event. The parser holds a whole tag, comment or CDATA section, in a buffer that doubles. */
final class Meter extends FilterReader {
    private static final int MAX_CHARS = HeapShare.part(32);

    /** Room for a licence in a comment above the DOCTYPE. A DOCTYPE that comes later is refused. */
    private static final int OPENING_CHARS = 16 << 10;

    private final StringBuilder opening = new StringBuilder();
    private long chars;

    Meter(Reader text) {
        super(text);
    }

    /** The first characters that the parser has read. */
    CharSequence opening() {
        return opening;
    }

    void startEvent() {
        chars = 0;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        if (chars > MAX_CHARS) {
            throw new HeadraceException(
                    ErrorCode.RECORD_TOO_LARGE,
                    "A tag, comment or CDATA section is over a 32nd of the heap. Close or split it, or raise -Xmx.");
        }
        int read = super.read(into, offset, length);
        chars += Math.max(read, 0);
        opening.append(into, offset, Math.min(Math.max(read, 0), OPENING_CHARS - opening.length()));
        return read;
    }
}
