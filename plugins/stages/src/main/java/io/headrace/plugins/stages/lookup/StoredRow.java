package io.headrace.plugins.stages.lookup;

import io.headrace.engine.record.Varint;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.TypedJson;
import java.util.Arrays;
import java.util.List;

/**
 * A row of a stream as the state holds it: its sequence, and then its JSON, notes, table and primary key, each after its length
 * in a varint. It is a view of a buffer.
 */
final class StoredRow {
    private static final int JSON = 0;
    private static final int NOTES = 1;
    private static final int TABLE = 2;
    private static final int PRIMARY_KEY = 3;

    final TextBuffer bytes = new TextBuffer();
    private final TextBuffer part = new TextBuffer();
    private final TextBuffer notes = new TextBuffer();
    private TypedJson row = new TypedJson(new TextBuffer(), "");

    TextBuffer write(long seq, Fields fields, String table, String primaryKey) {
        OrderedBytes.appendLong(bytes.clear(), seq)
                .appendVarint(fields.json().length())
                .append(fields.json());
        for (String text : List.of(TypedJson.notesOf(fields), table, primaryKey)) {
            bytes.appendVarint(part.clear().append(text).length()).append(part);
        }
        return bytes;
    }

    long seq() {
        return OrderedBytes.getLong(bytes, 0);
    }

    /** Valid until the next call. */
    TypedJson row() {
        read(NOTES, part);
        if (!Arrays.equals(part.array(), 0, part.length(), notes.array(), 0, notes.length())) {
            row = new TypedJson(row.json(), notes.clear().append(part).toString());
        }
        read(JSON, row.json());
        return row;
    }

    /** The captured table that the row is from, or an empty string. */
    String table() {
        return read(TABLE, part).toString();
    }

    String primaryKey() {
        return read(PRIMARY_KEY, part).toString();
    }

    private TextBuffer read(int index, TextBuffer into) {
        int start = Long.BYTES;
        int length = 0;
        for (int i = 0; i <= index; i++) {
            start += length;
            length = Varint.get(bytes.view(), start);
            start += Varint.size(length);
        }
        return into.clear().append(bytes.array(), start, start + length);
    }
}
