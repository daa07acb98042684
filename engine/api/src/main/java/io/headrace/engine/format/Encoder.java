package io.headrace.engine.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import java.util.List;

/**
 * Turns each record into an entry of a {@link Spool}, from which the format later writes the file. One thread at a time
 * calls it. A file's records may go to several encoders, so an entry must not depend on the records before it.
 */
public interface Encoder {
    /**
     * What the format must know to read back the entries, such as their schema. Return the same layout for as long as
     * it holds.
     *
     * @param document an encoded {@link StoredDocument}
     * @param needsOwnFile whether a change of layout starts a new file
     * @param columns the columns that these entries add to their file, if the format has any. Too many start a new
     *     file.
     */
    record Layout(String document, boolean needsOwnFile, List<String> columns) {
        public Layout withColumns(List<String> names) {
            return new Layout(document, needsOwnFile, names);
        }

        /** A layout whose document has these names and values. */
        public static Layout of(boolean needsOwnFile, Object... namesAndValues) {
            return new Layout(
                    new String(StoredDocument.encode(Documents.object(namesAndValues)), UTF_8),
                    needsOwnFile,
                    List.of());
        }
    }

    /**
     * Appends the record's entry to {@code out}, and returns the entry's layout.
     *
     * @throws RecordFault if the format cannot hold the record
     */
    Layout encode(FlowRecord record, TextBuffer out);
}
