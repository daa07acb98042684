package io.headrace.core.flow;

import io.headrace.core.memory.BufferPool;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.engine.flow.Target;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What one target's encoder has made of a slot's output, by each record's index. A record may have been left to the target. */
final class EncodedRecords implements AutoCloseable {
    /** No usual format makes a slot's records this much larger. The records that do not fit are left to the target. */
    private static final int MOST_BYTES = 16 * SlotFiller.SLOT_BYTES;

    private final GrowingBuffer bytes;
    private final Encoder.@Nullable Layout[] layouts;
    private final int[] starts;
    private final int[] ends;

    EncodedRecords(BufferPool pool, int count) {
        this.bytes = new GrowingBuffer(pool);
        this.layouts = new Encoder.Layout[count];
        this.starts = new int[count];
        this.ends = new int[count];
    }

    void put(int index, Encoder.Layout layout, TextBuffer entry) {
        if (entry.length() <= MOST_BYTES - bytes.length()) {
            starts[index] = bytes.length();
            bytes.append(entry.view(), 0, entry.length(), MOST_BYTES);
            ends[index] = bytes.length();
            layouts[index] = layout;
        }
    }

    void write(int index, FlowRecord record, Target.Encoding target) throws IOException {
        Encoder.Layout layout = layouts[index];
        if (layout == null) {
            target.write(record);
        } else {
            target.writeEncoded(record, layout, bytes.bytes(), starts[index], ends[index] - starts[index]);
        }
    }

    int capacity() {
        return bytes.bytes().capacity();
    }

    @Override
    public void close() {
        bytes.close();
    }
}
