package io.headrace.core.journal;

import io.headrace.core.block.BlockCursor;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;

/** What the engine derives from the journal and storage checkpoints for it, so that a restart reads one segment. */
public interface JournalState {
    /** The state at one moment. Close it whether or not it was saved. */
    interface Snapshot extends AutoCloseable {
        /** Writes the state in the newest checkpoint version. Any thread may call it, once, while the state goes on changing. */
        void save(DataOutput out) throws IOException;

        @Override
        void close();
    }

    /** The bytes that each stream has gained since the last snapshot, and so in the open segment. Safe for any thread. */
    Map<String, Long> growth();

    /** Takes a snapshot, in a time that does not grow with the idempotency keys. Close the last one first. */
    Snapshot snapshot();

    /**
     * Loads a checkpoint, whose checksum has been checked, into an empty state.
     *
     * @param unknownSeq the checkpoint may not know the streams of the records up to this sequence
     */
    void load(DataInput in, int version, long unknownSeq) throws IOException;

    /** Applies the blocks that follow the checkpoint. After a {@code DamageException} it is called again. */
    void catchUp(BlockCursor blocks) throws IOException;
}
