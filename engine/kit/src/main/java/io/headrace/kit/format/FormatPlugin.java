package io.headrace.kit.format;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import java.io.IOException;
import java.io.OutputStream;

/** Reads and writes one {@link Format}. It is found through {@link ServiceLoader}, and its class is named after the format, as in {@code CsvFormat}. */
public interface FormatPlugin {
    Decoder decoder(Content content, ReadOptions options, Limits limits) throws IOException;

    /** Throws an {@link IllegalArgumentException} for options that it cannot write by. */
    Encoder encoder(WriteOptions options);

    /** Makes a whole file out of what an encoder spooled. It needs no options, since a restart may have changed them. */
    void finish(Spool spool, OutputStream out) throws IOException;

    /** Makes a file of the first records of one that {@link #finish} made of {@code total}. */
    void copyFirst(long records, long total, Content file, OutputStream out) throws IOException;

    /** What reads bare values of a schema, if the format has such. A bad schema is an {@link IllegalArgumentException}. */
    default MessageReader.Bare bareReader(String schema, ReadOptions options, Limits limits) {
        throw new UnsupportedOperationException();
    }

    /** The text of a schema for this shape, if the format has schemas. */
    default String schemaOf(Shape shape, SchemaOptions options) {
        throw new UnsupportedOperationException();
    }
}
