package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.schedule.Step;
import io.headrace.core.state.StageStates;
import io.headrace.core.state.Tick;
import io.headrace.engine.record.JournalTime;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Journals a {@link Tick} when a timer of a running flow is due. For one thread at a time. */
final class Ticker {
    static final String PREFIX = "ticks/";

    /** Timers that are due one after another share a tick, so that they cost at most ten disk syncs a second. */
    private static final long LEAST_GAP_MICROS = 100_000;

    /** When the flow began to watch its streams. */
    final long sinceMicros;

    private final FlowPlan plan;
    private final String name;
    private long lastMicros;

    Ticker(FlowPlan plan) {
        this.plan = plan;
        this.name = PREFIX + plan.state().key();
        this.sinceMicros = nowMicros();
    }

    /** Journals a tick if it is time, unless the flow has yet to get past the last one. Returns the time until the next. */
    long tickIfDue(long dueMicros, long passedSeq) throws IOException {
        if (dueMicros == Long.MAX_VALUE || passedSeq < plan.journal().lastSeq(name)) {
            return Step.WHEN_WOKEN;
        }
        long now = nowMicros();
        long waitMicros = dueMicros == Long.MIN_VALUE ? 0 : Math.max(dueMicros, lastMicros + LEAST_GAP_MICROS) - now;
        if (waitMicros > 0) {
            return TimeUnit.MICROSECONDS.toNanos(
                    Math.min(waitMicros, TimeUnit.MINUTES.toMicros(1))); // The clock may be set meanwhile.
        }
        lastMicros = now;
        tick(1, false);
        return Step.WHEN_WOKEN;
    }

    /** Journals enough ticks to fire this many timers. */
    void tick(long timers, boolean closesAll) throws IOException {
        try (RecordBatch batch = new RecordBatch()) {
            for (long left = timers; left > 0; left -= StageStates.MOST_CREDIT) {
                batch.add(new Tick(sinceMicros, closesAll).asRecord(plan.state().key(), plan.config()));
            }
            plan.journal().append(batch, name, Map.of());
        }
    }

    private long nowMicros() {
        return JournalTime.micros(plan.services().clock().instant());
    }
}
