package io.headrace.engine.format;

import io.headrace.engine.io.StoredDocument;
import java.io.IOException;

/**
 * The entries that an {@link Encoder} has produced for one unfinished file, in order. The engine keeps them on disk, so
 * that a format which can only be written whole, such as Parquet, survives a crash. A spool can be read many times.
 */
public interface Spool {
    /**
     * Takes each record's entry, which runs from {@code start} up to {@code end}. The bytes are valid only during the
     * call.
     */
    @FunctionalInterface
    interface Entries {
        void take(byte[] bytes, int start, int end) throws IOException;
    }

    /** Is given each {@link Encoder.Layout}'s document, and returns what takes the entries that were encoded under it. */
    @FunctionalInterface
    interface Visitor {
        Entries under(StoredDocument layout) throws IOException;
    }

    /** The document of the first entry's layout. */
    StoredDocument layout() throws IOException;

    void read(Visitor visitor) throws IOException;

    /** Reads all the entries, whatever their layouts. */
    default void readRecords(Entries entries) throws IOException {
        read(layout -> entries);
    }
}
