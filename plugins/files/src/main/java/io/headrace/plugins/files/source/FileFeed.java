package io.headrace.plugins.files.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands one file's records to the journal with their attributes and, if wanted, the landing columns. */
final class FileFeed {
    private static final String OFFSET = "offset";

    private final Inlet inlet;
    private final String stream;
    private final Found file;
    private final Map<String, String> attributes;
    private final @Nullable TextBuffer columns;
    private final boolean mayHaveOffset;

    FileFeed(
            Inlet inlet,
            @Nullable String stream,
            Found file,
            Map<String, String> attributes,
            boolean fileColumns,
            Format format,
            ReadOptions reading) {
        this.inlet = inlet;
        this.stream = requireNonNullElse(stream, inlet.id());
        this.file = file;
        this.attributes = attributes;
        this.mayHaveOffset = format.is("sdc") || reading.changes().envelope().equals("headrace");
        this.columns = !fileColumns
                ? null
                : JsonText.quote(file.lastName(), new TextBuffer().append("\"hdr__file_name\":"))
                        .append(",\"hdr__file_size\":")
                        .appendWhole(file.size(), 0);
    }

    void add(Item item) {
        if (columns != null && item.fault == null && item.role == Item.Role.RECORD) {
            item.addFields(columns);
        }
        if (!mayHaveOffset || item.own().get(OFFSET) == null) {
            item.attribute(OFFSET, Long.toString(item.offset));
        }
        inlet.add(stream, attributes, item, file.name());
    }

    /** For a fault that no record stands for. */
    void addFault(ErrorCode code, String message, long offset) {
        Item item = new Item();
        item.value.append(Documents.write(Map.of("file", requireNonNull(attributes.get("file")))));
        item.fault = new HeadraceException(code, message);
        item.offset = offset;
        add(item);
    }
}
