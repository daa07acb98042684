package io.headrace.engine.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import java.util.List;

/** Checks records and turns them into entries of a {@link Spool}. For one thread. */
public interface Encoder {
    /**
     * What the entries that follow it in a spool need in order to be read.
     *
     * @param document a {@link StoredDocument}
     * @param needsOwnFile whether a file can have no other
     * @param columns those that it adds to its file, for {@link FileColumns}
     */
    record Layout(String document, boolean needsOwnFile, List<String> columns) {
        public Layout withColumns(List<String> names) {
            return new Layout(document, needsOwnFile, names);
        }

        public static Layout of(boolean needsOwnFile, Object... namesAndValues) {
            return new Layout(
                    new String(StoredDocument.encode(Documents.object(namesAndValues)), UTF_8),
                    needsOwnFile,
                    List.of());
        }
    }

    /** Appends the record's entry and returns its layout, or throws a {@link RecordFault} if it cannot be written whole. */
    Layout encode(FlowRecord record, TextBuffer out);
}
