package io.headrace.kit.format;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;

/** JSON values, by the rules of a request's body, going on past a bad one. */
final class JsonDecoder implements Decoder {
    private final InputWindow window;
    private final RecordSplitter splitter;
    private final Format format;

    JsonDecoder(Format format, Content content, ReadOptions options, Limits limits) throws IOException {
        this.window = new InputWindow(TextInput.open(content.stream(), options.charset()), content.bufferBytes());
        this.splitter = new RecordSplitter(window, format, limits.nesting());
        this.format = format;
        window.limitTo(limits);
    }

    void noteEndsIn(int[] containerEnds) {
        splitter.noteEndsIn(containerEnds);
    }

    @Override
    public boolean next(Item item) throws IOException {
        try {
            if (!splitter.next()) {
                return false;
            }
            splitter.copyTo(item);
        } catch (HeadraceException fault) {
            if (!splitter.isBetweenValues() || fault.code() == ErrorCode.INVALID_TEXT) {
                throw fault;
            }
            item.offset = window.offset();
            rejectValue(item, fault);
        }
        return true;
    }

    /** The rest of a value that spans lines goes with it, so that no piece of it becomes a record. */
    private void rejectValue(Item item, HeadraceException fault) throws IOException {
        TextBuffer kept = new TextBuffer();
        do {
            TextInput.rejectLine(window, item, fault);
            if (kept.length() < Records.KEPT_OF_OVERSIZED) {
                (kept.length() == 0 ? kept : kept.append('\n')).append(item.value);
            }
        } while (window.holds(1)
                && (format == Format.JSON ? " \t}]\"" : " \t}]").indexOf(window.array()[window.start()]) >= 0);
        item.reject(kept.array(), 0, kept.length(), fault);
    }
}
