package io.headrace.core.targets;

import io.headrace.core.block.RecordBatch;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.TargetContext;
import java.io.IOException;

/** Lets the engine's own targets write to the journal, answer a listener's senders and end the run. */
public interface EngineTargetContext extends TargetContext {
    /** Stores records and the target's position in one commit. */
    void commit(RecordBatch records, Progress through) throws IOException;

    @Override
    default void commit(Progress through) throws IOException {
        commit(new RecordBatch(), through);
    }

    /** A batch that has memory only while it has records. */
    RecordBatch newBatch();

    /** Whether the target's flow reads this stream. */
    boolean reads(String stream);

    Replies replies();

    /** Asks the server to finish its run, and does not wait. An engine that only drains ignores the request. */
    void requestFinish();
}
