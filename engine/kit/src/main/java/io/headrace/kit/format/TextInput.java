package io.headrace.kit.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.Utf8;
import io.headrace.kit.json.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads text as people save it. Unless a charset is named, a line that is not UTF-8 is Windows-1252 if nothing speaks against that. */
public final class TextInput {
    public static final Charset FALLBACK = Charset.forName("windows-1252");

    /** Western words have at most three accents in a row, and no byte that Windows-1252 leaves undefined. */
    private static final Pattern NOT_WESTERN = Pattern.compile("\\P{ASCII}{4}|[\\x81\\x8D\\x8F\\x90\\x9D]");

    /** Long text is converted this much at a time, since as one string it would take five times its room. */
    public static final int PIECE_BYTES = 64 << 10;

    private static final int OPENING_BYTES = 4;

    private final InputWindow window;
    private boolean isSurelyUtf8;

    public TextInput(Content content, @Nullable Charset charset) throws IOException {
        window = new InputWindow(open(content.stream(), charset), content.bufferBytes());
        isSurelyUtf8 = charset != null;
        if (window.holds(3) && Lines.withoutBom(window.bytes(), 0, window.end()) > 0) {
            isSurelyUtf8 = true;
            window.skipTo(3);
        }
    }

    /** The stream as UTF-8, if it is UTF-16 or has a charset named for it. */
    public static InputStream open(InputStream raw, @Nullable Charset charset) throws IOException {
        PushbackInputStream peekable = new PushbackInputStream(raw, OPENING_BYTES);
        byte[] opening = peekable.readNBytes(OPENING_BYTES);
        peekable.unread(opening);
        boolean isWide = opening.length == OPENING_BYTES
                && (opening[0] == 0) == (opening[2] == 0)
                && (opening[1] == 0) == (opening[3] == 0)
                && (opening[0] == 0) != (opening[1] == 0);
        return Utf8Input.of(
                peekable, charset != null ? charset : !isWide ? UTF_8 : opening[0] == 0 ? UTF_16BE : UTF_16LE);
    }

    public InputWindow window() {
        return window;
    }

    /** What a line in the window is written in, or null if that cannot be told. */
    public @Nullable Charset charsetOf(int start, int end) {
        if (Utf8.isAscii(window.bytes(), start, end)) {
            return UTF_8;
        }
        if (Utf8.isValid(window.bytes(), start, end)) {
            isSurelyUtf8 = true;
            return UTF_8;
        }
        return isSurelyUtf8
                        || NOT_WESTERN
                                .matcher(new String(window.array(), start, end - start, ISO_8859_1))
                                .find()
                ? null
                : FALLBACK;
    }

    /** Takes the rest of the current line, of which a bad record keeps the opening, without holding more of it. */
    public static void rejectLine(InputWindow window, Item item, HeadraceException why) throws IOException {
        int end = Lines.endOf(window.bytes(), window.start(), window.end());
        int length = Lines.withoutCr(window.bytes(), window.start(), end) - window.start();
        item.reject(
                window.array(),
                window.start(),
                window.start()
                        + (why.code() == ErrorCode.RECORD_TOO_LARGE
                                ? Math.min(length, Records.KEPT_OF_OVERSIZED)
                                : length),
                why);
        while (end == window.end()) {
            window.consumeTo(end);
            if (!window.fill()) {
                return;
            }
            end = Lines.endOf(window.bytes(), window.start(), window.end());
        }
        window.consumeTo(end + 1);
    }

    public static HeadraceException unknownCharset(long line) {
        return new HeadraceException(
                ErrorCode.INVALID_UTF8,
                "Line " + line
                        + ": these bytes are not UTF-8. Set charset to what the file is saved as, or save it as UTF-8.",
                line);
    }
}
