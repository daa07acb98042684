package io.headrace.core.journal;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** What retention must ask before it removes records. */
@FunctionalInterface
public interface Holds {
    /**
     * A stretch at the start of the journal, and how far behind the journal's end it ends.
     *
     * @param lastSeq its last sequence
     */
    record Stretch(long lastSeq, long recordsSince, long bytesSince, Duration timeSince) {}

    /** Returns the flows that still need the stretch. If there are none, the stretch counts as removed. */
    List<String> release(Stretch stretch) throws IOException;

    /** Called when the records up to this sequence are the next to be removed. Returns warnings about them. */
    default List<String> foresee(long throughSeq) throws IOException {
        return List.of();
    }
}
