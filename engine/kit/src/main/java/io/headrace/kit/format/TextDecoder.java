package io.headrace.kit.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.Lines;
import java.io.IOException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** A record for each line that is not blank. */
public final class TextDecoder implements Decoder {
    private final TextInput text;
    private final InputWindow window;
    private final Limits limits;
    private long line;
    private boolean keepsBlankLines;

    public TextDecoder(Content content, @Nullable Charset charset, Limits limits) throws IOException {
        this.text = new TextInput(content, charset);
        this.window = text.window();
        this.limits = limits;
    }

    @Override
    public boolean next(Item item) throws IOException {
        while (window.holds(1)) {
            item.offset = window.offset();
            line = window.line();
            int lineEnd = Lines.endOf(window.bytes(), window.start(), window.end());
            if (lineEnd - window.start() > limits.maxRequestBytes()) {
                TextInput.rejectLine(window, item, Records.tooLarge("Line " + window.line(), limits));
                return true;
            }
            if (lineEnd == window.end() && window.fill()) {
                continue;
            }
            int start = Lines.withoutBom(window.bytes(), window.start(), lineEnd);
            int end = Lines.withoutCr(window.bytes(), start, lineEnd);
            boolean isBlank = !keepsBlankLines && JsonSequence.skipBlank(window.bytes(), start, end) == end;
            if (!isBlank) {
                take(start, end, item);
            }
            window.consumeTo(Math.min(lineEnd + 1, window.end()));
            if (!isBlank) {
                return true;
            }
        }
        return false;
    }

    TextDecoder keepingBlankLines() {
        keepsBlankLines = true;
        return this;
    }

    /** The number of the line that was read last, from 1. */
    public long line() {
        return line;
    }

    private void take(int start, int end, Item item) {
        Charset charset = text.charsetOf(start, end);
        item.kind = PayloadKind.TEXT;
        if (charset == null) {
            item.reject(window.array(), start, end, TextInput.unknownCharset(window.line()));
        } else if (charset.equals(UTF_8)) {
            item.value.append(window.array(), start, end);
        } else {
            for (int at = start;
                    at < end && item.value.length() <= limits.maxRequestBytes();
                    at += TextInput.PIECE_BYTES) {
                item.value.append(new String(window.array(), at, Math.min(end - at, TextInput.PIECE_BYTES), charset));
            }
            item.guessedCharset();
        }
    }
}
