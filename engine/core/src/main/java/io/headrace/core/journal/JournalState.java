package io.headrace.core.journal;

import io.headrace.core.block.BlockCursor;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What the engine derives from the journal and storage checkpoints for it, so that a restart reads one segment. */
public interface JournalState {
    void save(DataOutput out) throws IOException;

    /** Loads a checkpoint, whose checksum has been checked, into an empty state. */
    void load(DataInput in) throws IOException;

    /** Applies the blocks that follow the checkpoint. After a {@code DamageException} it is called again. */
    void catchUp(BlockCursor blocks) throws IOException;
}
