package io.headrace.core.flow;

import io.headrace.core.metrics.Sampler;
import io.headrace.core.metrics.StepMetric;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/** A target's records and time in one attempt, in plain fields until they are published. For one thread at a time. */
final class TargetTally {
    final Sampler sampler = new Sampler();

    private final LongAdder allRecords;
    private final LongAdder allNanos;
    private final LongAccumulator mark;
    private final long retriedThrough;
    private long records;
    private long position;

    TargetTally(FlowPlan plan, String target) {
        this.allRecords = plan.report().counter(StepMetric.TARGET_RECORDS, target);
        this.allNanos = plan.report().counter(StepMetric.TARGET_NANOS, target);
        this.mark = plan.report().counted.of("target " + target);
        this.retriedThrough = plan.report().counted.retriedThrough("target " + target);
    }

    void taken(long recordPosition) {
        position = recordPosition;
        records += recordPosition > retriedThrough ? 1 : 0;
    }

    /** Adds the time since a reading of {@link System#nanoTime}, which stands for {@code weight} calls. */
    void spentSince(long startNanos, int weight) {
        allNanos.add((System.nanoTime() - startNanos) * weight);
    }

    void publish() {
        if (records != 0) {
            allRecords.add(records);
            mark.accumulate(position);
            records = 0;
        }
    }
}
