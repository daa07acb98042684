package io.headrace.app.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.RecordSplitter;
import io.headrace.kit.format.Utf8Input;
import io.headrace.kit.json.JsonOutput;
import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;

/** An input's records in any format, each as a line of a request's body. */
public interface InputRecords extends Closeable {
    /** Moves to the next record, or throws a {@link HeadraceException} that names the place at fault. */
    boolean next() throws IOException;

    /** The line that the current record starts on or, in a format that has none, its number. */
    long place();

    /** The warnings about what has been guessed so far, or nothing. */
    default String warnings() {
        return "";
    }

    /** The word for a place. */
    String unit();

    void writeLine(JsonOutput out) throws IOException;

    /** The format of a body that is made of the lines of an input in this format. */
    static Format wire(Format format, ReadOptions options) {
        if (format == Format.TEXT) {
            return format;
        }
        return format.isBuiltIn() || options.givePlainJson(format.type()) ? Format.NDJSON : Format.parse("sdc");
    }

    /** {@code beforeWaiting} is flushed whenever a stream of JSON or text has nothing ready. */
    static InputRecords open(
            SendInput input, Format format, ReadOptions options, LongConsumer progress, Flushable beforeWaiting)
            throws IOException {
        if (!format.isBuiltIn() || (format == Format.TEXT && input.isRereadable())) {
            return new DecodedReading(input.content(progress), format, options);
        }
        InputStream in = Utf8Input.of(input.content(progress).stream(), requireNonNullElse(options.charset(), UTF_8));
        RecordSplitter records = new RecordSplitter(in, format, beforeWaiting);
        return new InputRecords() {
            @Override
            public boolean next() throws IOException {
                return records.next();
            }

            @Override
            public long place() {
                return records.line();
            }

            @Override
            public String unit() {
                return "Line";
            }

            @Override
            public void writeLine(JsonOutput out) throws IOException {
                records.writeLine(out);
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }
}
