package io.headrace.kit.format;

import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Item;
import java.util.Map;

/**
 * What a {@link FormatType} implements as well if it makes one record of each line of text, whatever the other lines hold. A
 * caller that has one line at a time can then keep one parser, in place of opening a decoder for each line.
 *
 * @param <R> the record of the format's reading options
 */
public interface LineParsing<R> extends FormatType<R> {
    /** Reads lines, for one thread. */
    @FunctionalInterface
    interface Parser {
        /**
         * Appends the line's JSON to an item whose value is empty, or rejects the item. The line is valid UTF-8 without its
         * line end, and is not blank. {@code number} is what a fault calls it.
         */
        void parse(byte[] text, int start, int end, long number, Item item);
    }

    Parser parser(R options);

    /** The options that apply, unless they are set, when the input is one field of a record rather than a file or a body. */
    default Map<String, Object> optionsForField() {
        return Map.of();
    }
}
