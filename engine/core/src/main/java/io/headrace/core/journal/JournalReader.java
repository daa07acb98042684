package io.headrace.core.journal;

import io.headrace.core.block.BlockCursor;
import java.io.IOException;

/** The reading side of the journal, which shows only what is durable. Safe for any thread. */
public interface JournalReader {
    /** The last durable sequence, or 0 if there is none. */
    long durableSeq();

    /** The oldest sequence that is kept, or the next one if none is. */
    long firstSeq() throws IOException;

    /**
     * A cursor at or a little before the first record that reaches {@code from}.
     *
     * @throws RemovedException if the range starts in records that are no longer kept
     */
    BlockCursor openAt(Bound from) throws IOException;
}
