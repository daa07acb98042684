package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.stage.ResumePoint;
import io.headrace.engine.record.FlowRecord;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * A slot's records as they left each stateful stage, from which a record that fails later is kept. See {@link ResumePoint}. Those
 * that left the flow's very last stage are not copied here, because the slot's output has them.
 */
final class StateExits {
    private record Place(long position, String part) {}

    private record Exit(RecordBatch batch, int entry) {}

    final RecordBatch records;
    private final RecordBatch output;

    /** The last exit at each place. It is filled at the first failure. */
    private final Map<Place, Exit> exits = new HashMap<>();

    private boolean isIndexed;

    StateExits(FlowResources resources) {
        this.records = resources.newBatch();
        this.output = resources.newBatch();
    }

    /** Points {@code record} at the latest record that this part was made from, and returns whether there is one. */
    boolean load(FlowConfig flow, RecordBatch slotOutput, long position, String part, FlowRecord record) {
        if (!isIndexed && flow.isStateful()) {
            output.mirror(slotOutput);
            index(flow, records, record);
            index(flow, output, record);
        }
        isIndexed = true;
        for (int end = part.length(); end >= 0 && !exits.isEmpty(); end = part.lastIndexOf('_', end - 1)) {
            Exit exit = exits.get(new Place(position, part.substring(0, end)));
            if (exit != null) {
                exit.batch().moveTo(exit.entry());
                exit.batch().load(record);
                return true;
            }
        }
        return false;
    }

    void clear() {
        records.clear();
        output.clear();
        exits.clear();
        isIndexed = false;
    }

    private void index(FlowConfig flow, RecordBatch batch, FlowRecord record) {
        int[] stateful = flow.statefulStages();
        for (batch.rewind(); batch.hasNext(); ) {
            batch.advance();
            if (Arrays.binarySearch(stateful, batch.load(record).lastStage()) >= 0) {
                exits.put(new Place(record.position(), record.part()), new Exit(batch, batch.entry()));
            }
        }
    }
}
