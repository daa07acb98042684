package io.headrace.kit.format;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads text in another charset as UTF-8, failing with a line number at bytes that the charset does not have. */
public final class Utf8Input extends InputStream {
    private static final int PIECE = 8192;

    private final InputStream source;
    private final CharsetDecoder decoder;
    private final ByteBuffer undecoded = ByteBuffer.allocate(PIECE);
    private final CharBuffer decoded = CharBuffer.allocate(PIECE);
    private ByteBuffer encoded = ByteBuffer.allocate(0);
    private boolean ended;
    private long line = 1;

    private Utf8Input(InputStream source, Charset charset) {
        this.source = source;
        this.decoder = charset.newDecoder();
    }

    /** Whether two opening bytes are a UTF-16 byte-order mark, which Windows tools write. Neither is valid UTF-8. */
    public static boolean isUtf16Mark(int first, int second) {
        int mark = ((first & 0xFF) << 8) | (second & 0xFF);
        return mark == 0xFFFE || mark == 0xFEFF;
    }

    /** The source as UTF-8. A UTF-16 byte-order mark outranks the declared charset. */
    public static InputStream of(InputStream source, Charset declared) throws IOException {
        PushbackInputStream peekable = new PushbackInputStream(source, 2);
        byte[] opening = peekable.readNBytes(2);
        peekable.unread(opening);
        Charset charset = opening.length == 2 && isUtf16Mark(opening[0], opening[1]) ? UTF_16 : declared;
        return charset.equals(UTF_8) ? peekable : new Utf8Input(peekable, charset);
    }

    /** The text of a small file, without the byte-order marks that editors add. */
    public static String readString(Path file) throws IOException {
        try (InputStream in = of(Files.newInputStream(file), UTF_8)) {
            return new String(in.readAllBytes(), UTF_8).replace("\uFEFF", "");
        }
    }

    @Override
    public int read() throws IOException {
        return fill() ? encoded.get() & 0xFF : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, encoded.remaining());
        encoded.get(into, offset, count);
        return count;
    }

    @Override
    public int available() throws IOException {
        return encoded.hasRemaining() ? encoded.remaining() : source.available();
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private boolean fill() throws IOException {
        while (!encoded.hasRemaining() && !ended) {
            int read = source.read(undecoded.array(), undecoded.position(), undecoded.remaining());
            ended = read < 0;
            undecoded.position(undecoded.position() + Math.max(read, 0)).flip();
            CoderResult result = decoder.decode(undecoded, decoded.clear(), ended);
            undecoded.compact();
            line += decoded.flip().chars().filter(c -> c == '\n').count();
            if (result.isError()) {
                throw new HeadraceException(
                        ErrorCode.INVALID_TEXT,
                        "Line " + line + ": these bytes are not " + decoder.charset()
                                + " text. Save the data as UTF-8.",
                        line);
            }
            encoded = UTF_8.encode(decoded);
        }
        return encoded.hasRemaining();
    }
}
