package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.StepConfig;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.RecordFault;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A place in a flow's ring: some input records, then what the stages made of them. One thread has it at a time. */
final class FlowSlot implements AutoCloseable {
    /** A record that a stage could not handle. */
    record Rejection(long position, String part, StepConfig step, RecordFault fault) {}

    final RecordBatch input = new RecordBatch();
    final RecordBatch output = new RecordBatch();
    final RecordBatch events = new RecordBatch();
    final ArrayDeque<Rejection> rejections = new ArrayDeque<>();

    /** For redriven inputs, by position, the failure that each is to make good. */
    final Map<Long, RecordFailure> redriven = new HashMap<>();

    /** The last sequence read for it, of any stream, or 0. All of its records are of one epoch. */
    long throughSeq;

    long epoch;

    /** Whether nothing follows it: the range has ended, or {@link #failure} is why. */
    boolean last;

    @Nullable
    Throwable failure;

    void clear() {
        input.clear();
        output.clear();
        events.clear();
        rejections.clear();
        redriven.clear();
        throughSeq = 0;
    }

    @Override
    public void close() {
        input.close();
        output.close();
        events.close();
    }
}
