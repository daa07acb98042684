package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.StepConfig;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An entry in a flow's ring: a batch of input records and the stages' results. One thread owns it at a time. */
final class FlowSlot implements AutoCloseable {
    /** A record that a stage could not handle. */
    record Rejection(long position, String part, StepConfig step, RecordFault fault) {}

    final RecordBatch input = new RecordBatch();
    final RecordBatch output = new RecordBatch();
    final RecordBatch events = new RecordBatch();

    /** For replicas: what the stages make of each change's old row and of each notice, and how sure each of those is. */
    final RecordBatch formers = new RecordBatch();

    final ArrayDeque<Target.Replica.Match> matches = new ArrayDeque<>();
    final ArrayDeque<Rejection> rejections = new ArrayDeque<>();

    /** The original failure of each redriven input record, by position. */
    final Map<Long, RecordFailure> redriven = new HashMap<>();

    /** The last sequence read for this slot, of any stream, or 0. All records in a slot have the same epoch. */
    long throughSeq;

    long epoch;

    /** Whether the input has a notice, which is not for every target. */
    boolean hasNotices;

    /** Whether this is the last slot, because the range has ended or because of {@link #failure}. */
    boolean last;

    @Nullable
    Throwable failure;

    void clear() {
        input.clear();
        output.clear();
        events.clear();
        formers.clear();
        matches.clear();
        rejections.clear();
        redriven.clear();
        throughSeq = 0;
        hasNotices = false;
    }

    @Override
    public void close() {
        input.close();
        output.close();
        events.close();
        formers.close();
    }
}
