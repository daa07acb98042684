package io.headrace.plugins.formats.csv;

import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.FieldKeys;
import io.headrace.kit.json.JsonCursor;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Spools each record as a row of its own fields, under a layout that names them. */
final class CsvEncoder implements Encoder {
    private final JsonCursor root = new JsonCursor();
    private final CsvWriting options;
    private final CellWriter cells;
    private FieldKeys keys;
    private Layout layout;

    CsvEncoder(CsvWriting options, char usualDelimiter) {
        Delimiter given = options.delimiter();
        this.options = options;
        this.cells = new CellWriter(given == null ? usualDelimiter : given.character(), options.escapeFormulas());
        this.keys = FieldKeys.of(options.columns());
        this.layout = layout();
    }

    @Override
    public Layout encode(FlowRecord record, TextBuffer out) {
        if (!root.wrap(record.fields()).isMap()) {
            throw JsonCursor.notAMap();
        }
        int start = out.length();
        if (!tryInOrder(out)) {
            if (options.columns().isEmpty()) {
                keys = FieldKeys.of(fieldNames());
                layout = layout();
            }
            root.select(keys);
            out.truncate(start);
            for (int i = 0; i < keys.size(); i++) {
                put(i, root.field(i), out);
            }
        }
        return layout;
    }

    private List<String> fieldNames() {
        Set<String> names = new LinkedHashSet<>();
        long chars = 0;
        for (JsonCursor field = root.open().next(); field != null; field = root.next()) {
            String name = field.key();
            chars += names.add(name) ? name.length() : 0;
            if (names.size() > CsvFormat.MAX_COLUMNS || chars > CsvFormat.MAX_HEADER_BYTES) {
                throw new RecordFault(
                        "TOO_MANY_COLUMNS",
                        "The record has over " + CsvFormat.MAX_COLUMNS + " fields, or over "
                                + (CsvFormat.MAX_HEADER_BYTES >> 20)
                                + "MiB of keys, which is the most for a CSV row. Put the fields in a map of their own, or write it as json.");
            }
        }
        return List.copyOf(names);
    }

    /** Writes the row if it has just the columns of the last one, in their order. */
    private boolean tryInOrder(TextBuffer out) {
        int count = 0;
        for (JsonCursor field = root.open().next(); field != null; field = root.next()) {
            if (keys.find(field, count) != count) {
                return false;
            }
            put(count++, field, out);
        }
        return count == keys.size();
    }

    private void put(int column, @Nullable JsonCursor field, TextBuffer out) {
        if (column > 0) {
            out.append(cells.delimiter());
        }
        if (field != null && field.isText()) {
            Value text = field.value();
            cells.put(text.textBytes(), text.textStart(), text.textEnd(), out);
        } else if (field != null && !field.isNull()) {
            cells.put(field.json(), field.start(), field.end(), out);
        }
    }

    private Layout layout() {
        // Without a header, a reader could not tell that the columns had changed.
        return Layout.of(
                        !options.header(),
                        "delimiter",
                        "" + cells.delimiter(),
                        "header",
                        options.header(),
                        "escapeFormulas",
                        options.escapeFormulas(),
                        "columns",
                        keys.names())
                .withColumns(keys.names());
    }
}
