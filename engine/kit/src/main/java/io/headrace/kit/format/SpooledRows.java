package io.headrace.kit.format;

import io.headrace.engine.format.Spool;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Varint;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Shape;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/** Records in a spool as they are, with their fields' types, until a schema is inferred. An entry is the length of a header map (varint), that map, and JSON. */
public final class SpooledRows {
    private final Map<String, Map<String, String>> notes = new HashMap<>();
    private final UnsafeBuffer view = new UnsafeBuffer();
    private final HeaderMap map = new HeaderMap();
    private final JsonCursor cell = new JsonCursor();

    public static void put(FlowRecord record, TextBuffer out) {
        HeaderMap own = record.ownHeaders();
        int length = own.hasInternal() ? own.length() : 0;
        int start = out.appendVarint(length)
                .append(own.bytes(), own.offset(), length)
                .length();
        record.writeValue(out);
        if (out.array()[start] != '{') {
            throw JsonCursor.notAMap();
        }
    }

    /** What all of a spool's records fit. */
    public static Shape shapeOf(Spool spool) throws IOException {
        SpooledRows rows = new SpooledRows();
        Shape shape = new Shape();
        spool.readRecords((bytes, start, end) -> shape.widen(rows.load(bytes, start, end)));
        shape.limitLists(2L * RecordBounds.WRITTEN_BYTES);
        return shape;
    }

    public JsonCursor load(byte[] bytes, int start, int end) {
        view.wrap(bytes);
        int length = Varint.get(view, start);
        int at = start + Varint.size(length);
        notes.clear();
        FieldNotes.read(map.wrap(view, at, length), notes);
        return cell.wrap(bytes, at + length, end, notes);
    }
}
