package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;

/**
 * Sends a flow's error records through it again, each once. They are copied to a stream that only that flow reads, in
 * the same commit as the last sequence copied.
 */
final class Redrive {
    private static final String PREFIX = "redrive/";
    private static final int COMMIT_BYTES = 256 << 10;

    private final FlowState state;
    private final Services services;
    private final long doneSeq;

    Redrive(FlowState state, Services services) {
        StoredDocument stored = services.journal().document(PREFIX + state.key());
        this.state = state;
        this.services = services;
        this.doneSeq = stored == null ? 0 : stored.whole("throughSeq");
    }

    boolean concerns(String stream) {
        return state.isErrorStream(stream);
    }

    /** Whether one of this flow's error records has been neither redriven nor overtaken by a rewind or a new target. */
    boolean isOpen(RecordView error) {
        return error.seq() > doneSeq
                && Beginnings.standing(RecordFailure.of(error), error.seq(), state, services.journal()) != null;
    }

    /** The error records up to this sequence have been redriven. */
    long doneSeq() {
        return doneSeq;
    }

    long lastErrorSeq() {
        return services.journal().lastSeq(ErrorLog.PREFIX + state.key());
    }

    /** Returns how many error records were redriven. Records that fail again wait for the next redrive. */
    long run() throws IOException {
        long lastSeq = lastErrorSeq();
        FlowRecord copy = new FlowRecord(Route.NONE);
        LongAdder count = new LongAdder();
        try (RecordBatch batch = new RecordBatch()) {
            JournalBound from =
                    doneSeq < services.history().firstSeq() ? JournalBound.START : JournalBound.afterSeq(doneSeq);
            services.history().reader().scan(from, lastSeq, this::concerns, (error, epoch) -> {
                if (isOpen(error)) {
                    batch.add(RecordFailure.markCopy(copy.load(error), error.seq())
                            .identify(error.seq(), 0, Names.redriveStream(state.key()), state.id()));
                    count.increment();
                }
                if (batch.length() >= COMMIT_BYTES) {
                    store(batch, error.seq());
                }
                return true;
            });
            if (lastSeq > doneSeq) {
                store(batch, lastSeq);
            }
        }
        return count.sum();
    }

    private void store(RecordBatch batch, long throughSeq) throws IOException {
        services.journal().append(batch, PREFIX + state.key(), Documents.object("throughSeq", throughSeq));
        batch.clear();
    }
}
