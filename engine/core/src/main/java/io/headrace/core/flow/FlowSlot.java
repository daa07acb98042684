package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.memory.MemoryShare;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An entry in a flow's ring: a batch of input records and the stages' results. One thread owns it at a time. A slot that
 * is not in use has no off-heap memory.
 */
final class FlowSlot {
    /** A record that a stage could not handle. */
    record Rejection(long position, String part, StepConfig step, RecordFault fault) {}

    final RecordBatch input;

    /** What the stages so far have made of the input, if {@link #hasOutput}. */
    RecordBatch output;

    RecordBatch events;

    /** The indexes of the inputs that only the stateful stages get: ticks, and records of side streams. */
    final BitSet asides = new BitSet(0);

    final StateExits leftState;

    /** For replicas: what the stages make of each change's old row and of each notice, and how sure each of those is. */
    final RecordBatch formers;

    final ArrayDeque<Target.Replica.Match> matches = new ArrayDeque<>(0);
    final ArrayDeque<Rejection> rejections = new ArrayDeque<>(0);

    /** The output as targets' encoders have made it, by target. */
    final Map<String, EncodedRecords> encoded = new HashMap<>();

    /** The original failure of each redriven input record, by position. */
    final Map<Long, RecordFailure> redriven = new HashMap<>();

    /** The last sequence read for this slot, of any stream, or 0. All records in a slot have the same epoch. */
    long throughSeq;

    long epoch;
    boolean hasOutput;

    /** Whether the input has a notice, which is not for every target. */
    boolean hasNotices;

    /** If the first record starts one of the {@link UnsettledBatches}, that batch's last position. Otherwise 0. */
    long batchEnd;

    /** Whether this is the last slot, because the range has ended or because of {@link #failure}. */
    boolean last;

    @Nullable
    Throwable failure;

    private MemoryShare.@Nullable Lease lease;
    private long chargedBytes;

    FlowSlot(FlowResources resources) {
        this.input = resources.newBatch();
        this.output = resources.newBatch();
        this.events = resources.newBatch();
        this.formers = resources.newBatch();
        this.leftState = new StateExits(resources);
    }

    /** Readies the output for reading. Without stages it is the input. */
    void finishOutput() {
        if (!hasOutput) {
            output.mirror(input);
            hasOutput = true;
        }
        output.rewind();
    }

    /**
     * Points {@code record} at what an error record keeps of a part that has failed: the record as it last left a stateful stage, or
     * else the input.
     */
    FlowRecord loadFailed(FlowConfig flow, long position, String part, FlowRecord record) {
        return leftState.load(flow, output, position, part, record) ? record : input.loadAt(position, record);
    }

    /** Notes bytes that were taken for this slot, which {@link #clear} gives back. */
    void charge(MemoryShare.Lease from, long bytes) {
        lease = from;
        chargedBytes += bytes;
    }

    /** Charges whatever the stages have made beyond what was expected, which slows the reading of further records. */
    void chargeResults() {
        long excess = (long) input.capacity()
                + output.capacity()
                + events.capacity()
                + formers.capacity()
                + leftState.records.capacity()
                - chargedBytes;
        for (EncodedRecords each : encoded.values()) {
            excess += each.capacity();
        }
        if (lease != null && excess > 0) {
            lease.take(excess);
            chargedBytes += excess;
        }
    }

    /** Drops the records, so that the flow gets this far and then fails. */
    void fail(Throwable cause) {
        clear();
        failure = cause;
        last = true;
    }

    void clear() {
        output.clear();
        input.clear();
        events.clear();
        formers.clear();
        leftState.clear();
        asides.clear();
        matches.clear();
        rejections.clear();
        redriven.clear();
        encoded.values().forEach(EncodedRecords::close);
        encoded.clear();
        throughSeq = 0;
        hasOutput = false;
        hasNotices = false;
        batchEnd = 0;
        if (lease != null) {
            lease.giveBack(chargedBytes);
        }
        chargedBytes = 0;
    }
}
