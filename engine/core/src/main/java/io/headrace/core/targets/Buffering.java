package io.headrace.core.targets;

import io.headrace.core.block.RecordBatch;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A target that holds its records until the commit, so that what is not committed never shows. */
abstract class Buffering implements Target.Paced {
    /** Enough to make a sync worth while, and a small share of the byte budget. */
    static final int FULL_BYTES = 256 << 10;

    /** Whoever reads these targets is waiting, so they commit about as often as the disk allows. */
    private static final Duration INTERVAL = Duration.ofMillis(5);

    final EngineTargetContext context;
    final RecordBatch batch = new RecordBatch();

    Buffering(TargetContext context) {
        this.context = (EngineTargetContext) context;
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
