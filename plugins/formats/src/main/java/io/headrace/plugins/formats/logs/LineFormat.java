package io.headrace.plugins.formats.logs;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.TextDecoder;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A format that can only be read, and that makes one map of each line of text. A line that it cannot read is a bad record. */
abstract class LineFormat<R extends Record> extends Described<R> implements FormatType<R> {
    /** The options of a format that has none of its own. */
    public record PlainLines(
            @Setting(doc = ReadOptions.CHARSET_DOC, optional = true) @Nullable
            Charset charset) {}

    /** Reads one line into fields. A value is a string, a number, an {@link OffsetDateTime}, a map of strings, or null. */
    @FunctionalInterface
    interface LineParser {
        /** Throws a {@link LineMismatch} if the line is not of the format. */
        Map<String, @Nullable Object> parse(String line);
    }

    LineFormat(String name, Class<R> options, String description) {
        super(name, options, description);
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

    static Decoder lines(Content content, @Nullable Charset charset, Limits limits, LineParser parser)
            throws IOException {
        TextDecoder text = new TextDecoder(content, charset, limits);
        return parsing(text, text::line, parser);
    }

    /** Parses each piece of text that a decoder gives. {@code line} says where the last one started. */
    static Decoder parsing(Decoder text, LongSupplier line, LineParser parser) {
        Value scratch = new Value();
        return item -> {
            if (!text.next(item)) {
                return false;
            }
            if (item.fault == null) {
                try {
                    write(parser.parse(item.value.toString()), item, scratch);
                } catch (LineMismatch mismatch) {
                    item.reject(
                            item.value.array(),
                            0,
                            item.value.length(),
                            new HeadraceException(
                                    ErrorCode.LINE_MISMATCH, "Line " + line.getAsLong() + " " + mismatch.getMessage()));
                }
            }
            return true;
        };
    }

    private static void write(Map<String, @Nullable Object> fields, Item item, Value scratch) {
        item.kind = PayloadKind.JSON;
        TextBuffer json = item.value.clear().append('{');
        int mark = item.mark();
        fields.forEach((name, value) -> {
            JsonText.quote(name, Trees.separate(json, 1)).append(':');
            if (value instanceof OffsetDateTime time) {
                item.enter(mark).append(FieldPath.stepTo(name));
                item.putTyped(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time), FieldType.ZONED_DATETIME);
                item.leave(mark);
            } else {
                scratch.set(value).writeJson(json);
            }
        });
        json.append('}');
    }
}
