package io.headrace.app.client;

import io.headrace.kit.json.JsonOutput;
import java.io.IOException;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.LongArrayList;
import org.agrona.io.ExpandableDirectBufferOutputStream;

/** The records gathered for one request, one to a line, with the place in the input that each came from. */
final class Chunk {
    private final ExpandableArrayBuffer bytes = new ExpandableArrayBuffer();
    private final ExpandableDirectBufferOutputStream stream = new ExpandableDirectBufferOutputStream(bytes);
    private final JsonOutput out = new JsonOutput(stream);
    private final IntArrayList ends = new IntArrayList();
    private final LongArrayList lines = new LongArrayList();

    void add(InputRecords record) throws IOException {
        record.writeLine(out);
        out.flush();
        ends.addInt(stream.position());
        lines.addLong(record.place());
    }

    int count() {
        return ends.size();
    }

    byte[] bytes() {
        return bytes.byteArray();
    }

    /** Where a record starts, which for {@link #count} is where the last one ends. */
    int offset(int record) {
        return record == 0 ? 0 : ends.getInt(record - 1);
    }

    long lineOf(int record) {
        return lines.getLong(record);
    }

    void clear() {
        stream.wrap(bytes);
        ends.clear();
        lines.clear();
    }
}
