package io.headrace.plugins.formats.logs;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.LineParsing;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.TextDecoder;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A format that can only be read, and that makes one map of each line of text. A line that it cannot read is a bad record. */
abstract class LineFormat<R extends Record> extends Described<R> implements LineParsing<R> {
    /** The options of a format that has none of its own. */
    public record PlainLines(
            @Setting(doc = ReadOptions.CHARSET_DOC, optional = true) @Nullable
            Charset charset) {}

    /** Turns lines into JSON, for one thread. */
    @FunctionalInterface
    interface LineReader {
        /** Appends the line's fields to the item's value as a map, or throws a {@link LineMismatch}. */
        void read(byte[] line, int start, int end, Item item);
    }

    LineFormat(String name, Class<R> options, String description) {
        super(name, options, description);
    }

    abstract LineReader reader(R options);

    @Override
    public final Parser parser(R options) {
        LineReader reader = reader(options);
        return (text, start, end, number, item) -> {
            try {
                item.kind = PayloadKind.JSON;
                reader.read(text, start, end, item);
            } catch (LineMismatch mismatch) {
                item.reject(
                        text,
                        start,
                        end,
                        new HeadraceException(ErrorCode.LINE_MISMATCH, "Line " + number + " " + mismatch.getMessage()));
            }
        };
    }

    @Override
    public final boolean isLineBased() {
        return true;
    }

    /** Whether no field has a type that JSON cannot show. */
    @Override
    public boolean givesPlainJson(R options) {
        return true;
    }

    static Decoder lines(Content content, @Nullable Charset charset, Limits limits, Parser parser) throws IOException {
        TextDecoder text = new TextDecoder(content, charset, limits);
        return parsing(text, text::line, parser);
    }

    /** Parses each piece of text that a decoder gives. {@code line} says where the last one started. */
    static Decoder parsing(Decoder text, LongSupplier line, Parser parser) {
        TextBuffer copy = new TextBuffer();
        return item -> {
            if (!text.next(item)) {
                return false;
            }
            if (item.fault == null) {
                copy.clear().append(item.value);
                item.value.clear();
                parser.parse(copy.array(), 0, copy.length(), line.getAsLong(), item);
            }
            return true;
        };
    }

    /** A reader for a function from a line to its fields, each of which is a string, a number, a boolean, a map of strings, or null. */
    static LineReader ofFields(Function<String, Map<String, @Nullable Object>> fieldsOf) {
        Value scratch = new Value();
        return (line, start, end, item) -> {
            Map<String, @Nullable Object> fields =
                    fieldsOf.apply(new String(line, start, end - start, StandardCharsets.UTF_8));
            TextBuffer json = item.value.append('{');
            fields.forEach((name, value) -> {
                JsonText.quote(name, Trees.separate(json, 1)).append(':');
                if (value instanceof String text) {
                    JsonText.quote(text, json);
                } else {
                    scratch.set(value).writeJson(json);
                }
            });
            json.append('}');
        };
    }
}
