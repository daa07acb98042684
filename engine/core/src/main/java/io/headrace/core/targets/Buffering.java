package io.headrace.core.targets;

import io.headrace.core.block.RecordBatch;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A target that buffers its records until the commit, so that uncommitted records are never visible. */
abstract class Buffering implements Target.Paced {
    /** Enough to make a sync worth while, and a small share of the byte budget. */
    static final int FULL_BYTES = 256 << 10;

    /** Readers of these targets are waiting for the records, so commits come about as often as the disk allows. */
    private static final Duration INTERVAL = Duration.ofMillis(5);

    final EngineTargetContext context;
    final RecordBatch batch;

    Buffering(TargetContext context) {
        this.context = (EngineTargetContext) context;
        this.batch = this.context.newBatch();
    }

    @Override
    public final @Nullable Progress stored() {
        return context.committed();
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        context.commit(batch, through);
        batch.clear();
    }

    @Override
    public final Duration commitInterval() {
        return INTERVAL;
    }

    @Override
    public final void close() {
        batch.close();
    }
}
