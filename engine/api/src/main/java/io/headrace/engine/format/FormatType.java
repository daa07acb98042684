package io.headrace.engine.format;

import io.headrace.engine.Limits;
import io.headrace.engine.config.ComponentType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * A format, which a config or a request names with {@code format}. Name the class in
 * {@code META-INF/services/io.headrace.engine.format.FormatType}. One instance serves all threads.
 *
 * <p>The components of the option records become keys of every source, stage and target that has a {@code format}, and
 * parameters of the ingest route. Each needs a fallback or must be optional. Formats that declare an option of the same
 * name, such as {@code charset}, share its value and must give it the same type.
 *
 * @param <R> the record of its reading options
 */
public interface FormatType<R> extends ComponentType<R> {
    /** Starts reading. The engine closes any stream or channel that the decoder opens on {@code content}. */
    Decoder decoder(Content content, R options, Limits limits) throws IOException;

    /** The endings of its files' names, in lower case and without the dot. The files that it writes get the first. */
    default List<String> extensions() {
        return List.of(name());
    }

    /** The content types that stand for it, in lower case. One that starts with {@code +} matches the end of a type. */
    default List<String> mediaTypes() {
        return List.of();
    }

    /** Whether it is binary. The {@code parse} stage then takes a string for Base64, and compression is left to the format. */
    default boolean isBinary() {
        return false;
    }

    /** Whether each record ends with a line break, so that a file can gain records by being appended to. */
    default boolean isLineBased() {
        return false;
    }

    /** Whether its records are nothing but their JSON, with no attributes or field types. {@code send} is then faster. */
    default boolean givesPlainJson(R options) {
        return false;
    }

    /**
     * What a format implements as well if it can be written.
     *
     * @param <W> the record of its writing options
     */
    interface Writable<W> {
        /** The record of the writing options. */
        Class<W> writingType();

        /** Creates an encoder for one thread, or throws an {@link IllegalArgumentException} if the options are unusable. */
        Encoder encoder(W options);

        /** Writes a whole file. It gets no options, since a restart may have changed them: put what it needs in the layout. */
        void finish(Spool spool, OutputStream out) throws IOException;

        /** Writes a file of the first {@code records} of the {@code total} in a finished file, for a rewind that replaces output. */
        void copyFirst(long records, long total, Content file, OutputStream out) throws IOException;
    }
}
