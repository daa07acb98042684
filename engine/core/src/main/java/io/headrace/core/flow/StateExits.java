package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.stage.ResumePoint;
import io.headrace.engine.record.FlowRecord;
import java.util.HashMap;
import java.util.Map;

/** A slot's records as they left each stateful stage, from which a record that fails later is kept. See {@link ResumePoint}. */
final class StateExits {
    private record Place(long position, String part) {}

    final RecordBatch records;

    /** The last entry for each place. It is filled at the first failure. */
    private final Map<Place, Integer> entries = new HashMap<>();

    StateExits(RecordBatch records) {
        this.records = records;
    }

    /** Points {@code record} at the latest record that this part was made from, and returns whether there is one. */
    boolean load(long position, String part, FlowRecord record) {
        if (entries.isEmpty()) {
            for (records.rewind(); records.hasNext(); ) {
                records.advance();
                entries.put(new Place(records.load(record).position(), record.part()), records.entry());
            }
        }
        for (int end = part.length(); end >= 0 && !entries.isEmpty(); end = part.lastIndexOf('_', end - 1)) {
            Integer entry = entries.get(new Place(position, part.substring(0, end)));
            if (entry != null) {
                records.moveTo(entry);
                records.load(record);
                return true;
            }
        }
        return false;
    }

    void clear() {
        records.clear();
        entries.clear();
    }
}
