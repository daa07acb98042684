package io.headrace.kit.json;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/**
 * A value as JSON, with what JSON cannot show of it.
 *
 * @param notes the types and attributes of its fields as JSON, or an empty string. Rows of one table mostly have the same.
 */
public record TypedJson(TextBuffer json, String notes) {

    public static TypedJson copyOf(Item item) {
        Fields fields =
                item.load(new FlowRecord(Route.NONE), "", "", new HeaderMap()).fields();
        return new TypedJson(new TextBuffer().append(fields.json()), notesOf(fields));
    }

    public static String notesOf(Fields fields) {
        return fields.notes().isEmpty() ? "" : Documents.write(fields.notes());
    }

    /** Replaces the content of {@code fields} with the value. */
    public Fields loadInto(Fields fields) {
        fields.rebuild().append(json);
        try {
            StoredDocument byPath =
                    new StoredDocument("A value's notes", notes.isEmpty() ? Map.of() : Documents.read(notes));
            byPath.asTexts()
                    .keySet()
                    .forEach(
                            path -> fields.notes().put(path, byPath.object(path).asTexts()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fields;
    }
}
