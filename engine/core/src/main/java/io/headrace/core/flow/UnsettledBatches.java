package io.headrace.core.flow;

import java.util.List;

/**
 * The batches that a flow's targets were sending when the last attempt ended. Each must reach its target whole, between two
 * flushes, so that the target can repeat the very same request.
 */
record UnsettledBatches(List<Batch> batches) {
    /** The positions of a batch's first and last records. */
    record Batch(long from, long through) {}

    static UnsettledBatches of(List<TargetLane> lanes) {
        return new UnsettledBatches(
                lanes.stream().flatMap(lane -> lane.unsettled().stream()).toList());
    }

    /** The last position of the batches that start at this one, or 0 if none does. */
    long endOfBatchAt(long position) {
        long end = 0;
        for (int i = 0; i < batches.size(); i++) {
            end = batches.get(i).from == position ? Math.max(end, batches.get(i).through) : end;
        }
        return end;
    }

    boolean cover(long position) {
        for (int i = 0; i < batches.size(); i++) {
            if (batches.get(i).from <= position && position <= batches.get(i).through) {
                return true;
            }
        }
        return false;
    }
}
