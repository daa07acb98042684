package io.headrace.kit.format;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Joins lines of text into events. Blank lines stay inside an event, and are dropped between events. */
public final class MultilineDecoder implements Decoder {
    private final TextDecoder lines;
    private final Predicate<String> startsEvent;
    private final long mostBytes;

    /** The line after the last event. */
    private final Item ahead = new Item();

    private boolean hasAhead;
    private boolean isAheadBlank;
    private boolean isAheadStart;
    private boolean hasStart;

    /** An event ends before the line that would take it over {@code mostBytes}. */
    public MultilineDecoder(
            Content content, @Nullable Charset charset, Limits limits, Predicate<String> startsEvent, long mostBytes)
            throws IOException {
        this.lines = new TextDecoder(content, charset, limits).keepingBlankLines();
        this.startsEvent = startsEvent;
        this.mostBytes = mostBytes;
        advance();
    }

    @Override
    public boolean next(Item item) throws IOException {
        while (hasAhead && isAheadBlank) {
            advance();
        }
        if (!hasAhead) {
            return false;
        }
        HeadraceException fault = ahead.fault;
        if (fault != null) {
            item.reject(ahead.value.array(), 0, ahead.value.length(), fault);
            item.offset = ahead.offset;
            advance();
            return true;
        }
        item.offset = ahead.offset;
        item.kind = PayloadKind.TEXT;
        hasStart = isAheadStart;
        int textEnd = 0;
        boolean isGuessed = false;
        do {
            (textEnd == 0 ? item.value : item.value.append('\n')).append(ahead.value);
            textEnd = isAheadBlank ? textEnd : item.value.length();
            isGuessed |= ahead.hasGuessedCharset();
            advance();
        } while (hasAhead
                && ahead.fault == null
                && !isAheadStart
                && item.value.length() + 1L + ahead.value.length() <= mostBytes);
        item.value.truncate(textEnd);
        if (isGuessed) {
            item.guessedCharset();
        }
        return true;
    }

    /** Whether the last event began with a line that starts one, rather than in the middle. */
    boolean hasStart() {
        return hasStart;
    }

    private void advance() throws IOException {
        hasAhead = lines.next(ahead.clear());
        String line = hasAhead && ahead.fault == null ? ahead.value.toString() : null;
        isAheadBlank = line != null && line.isBlank();
        isAheadStart = line != null && startsEvent.test(line);
    }
}
