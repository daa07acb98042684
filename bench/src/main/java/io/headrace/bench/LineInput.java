package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.kit.json.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads lines as spans of one buffer, so that reading back costs the client little beside the server. */
public final class LineInput {
    private final InputStream in;
    private final UnsafeBuffer view = new UnsafeBuffer();
    private byte[] bytes = new byte[256 << 10];
    private int start;
    private int end = -1;
    private int filled;

    public LineInput(InputStream in) {
        this.in = in;
        view.wrap(bytes);
    }

    /** Moves to the next line. Returns false if no whole one is left. */
    public boolean next() throws IOException {
        start = end + 1;
        for (end = Lines.endOf(view, start, filled); end == filled; end = Lines.endOf(view, end, filled)) {
            System.arraycopy(bytes, start, bytes, 0, filled - start);
            filled -= start;
            end = filled;
            start = 0;
            if (filled == bytes.length) {
                bytes = Arrays.copyOf(bytes, 2 * filled);
                view.wrap(bytes);
            }
            int read = in.read(bytes, filled, bytes.length - filled);
            if (read < 0) {
                return false;
            }
            filled += read;
        }
        return true;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start() {
        return start;
    }

    /** Without its LF or CRLF. */
    public int length() {
        return Lines.withoutCr(view, start, end) - start;
    }

    public String text() {
        return new String(bytes, start, length(), UTF_8);
    }
}
