package io.headrace.kit.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.JsonText;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Writes JSON text from off-heap bytes through a fixed buffer, so that a value of any size needs no more memory. */
public final class JsonOutput implements Flushable {
    private static final int BUFFER_BYTES = 64 * 1024;

    /** A multiple of three, so that only the last piece of Base64 is padded. */
    private static final int BASE64_PIECE_BYTES = 3 * 1024;

    private final OutputStream out;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int used;

    public JsonOutput(OutputStream out) {
        this.out = out;
    }

    public void raw(int b) throws IOException {
        if (used == buffer.length) {
            drain();
        }
        buffer[used++] = (byte) b;
    }

    /** Writes ASCII text that is already JSON. */
    public void raw(String ascii) throws IOException {
        for (int i = 0; i < ascii.length(); i++) {
            raw(ascii.charAt(i));
        }
    }

    /** Writes bytes that are already JSON. */
    public void raw(DirectBuffer bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (used == buffer.length) {
                drain();
            }
            int piece = Math.min(length - done, buffer.length - used);
            bytes.getBytes(offset + done, buffer, used, piece);
            used += piece;
            done += piece;
        }
    }

    /** Writes valid JSON without the white space between its tokens. */
    public void compact(DirectBuffer bytes, int offset, int length) throws IOException {
        boolean inString = false;
        for (int at = offset; at < offset + length; at++) {
            byte b = bytes.getByte(at);
            if (inString || !JsonScanner.isSpace(b)) {
                raw(b);
            }
            if (b == '"') {
                inString = !inString;
            } else if (b == '\\') {
                raw(bytes.getByte(++at));
            }
        }
    }

    public void string(@Nullable String text) throws IOException {
        if (text == null) {
            raw("null");
            return;
        }
        raw('"');
        for (byte b : text.getBytes(UTF_8)) {
            escaped(b);
        }
        raw('"');
    }

    /** Writes UTF-8 bytes as a string. */
    public void string(DirectBuffer bytes, int offset, int length) throws IOException {
        raw('"');
        for (int at = offset; at < offset + length; at++) {
            escaped(bytes.getByte(at));
        }
        raw('"');
    }

    /** Writes any bytes as a Base64 string. */
    public void base64(DirectBuffer bytes, int offset, int length) throws IOException {
        raw('"');
        for (int done = 0; done < length; done += BASE64_PIECE_BYTES) {
            byte[] piece = new byte[Math.min(BASE64_PIECE_BYTES, length - done)];
            bytes.getBytes(offset + done, piece);
            raw(Base64.getEncoder().encodeToString(piece));
        }
        raw('"');
    }

    @Override
    public void flush() throws IOException {
        drain();
        out.flush();
    }

    private void escaped(byte b) throws IOException {
        if (b != '"' && b != '\\' && (b < 0 || b >= ' ')) {
            raw(b);
        } else {
            raw(JsonText.escape(b));
        }
    }

    private void drain() throws IOException {
        int length = used;
        used = 0;
        if (length > 0) {
            out.write(buffer, 0, length);
        }
    }
}
