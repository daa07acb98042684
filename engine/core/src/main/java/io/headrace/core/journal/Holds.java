package io.headrace.core.journal;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;

/** What retention must ask before it removes records. */
@FunctionalInterface
public interface Holds {
    /** Among the holders, this precedes the name of a consumer group. Any other name is a flow's. */
    String GROUP = "group ";

    /**
     * A stretch at the start of the journal, and how far behind the journal's end it ends.
     *
     * @param lastSeq its last sequence
     */
    record Stretch(long lastSeq, long recordsSince, long bytesSince, Duration timeSince) {}

    /** Returns the flows that still need the stretch. If there are none, the stretch counts as removed. */
    List<String> release(Stretch stretch) throws IOException;

    /** Like {@link #release(Stretch)}, for one stream's records in the stretch. */
    default List<String> release(String stream, Stretch stretch) throws IOException {
        return release(stretch);
    }

    /** {@code throughSeq} says up to which sequence a stream's records are the next to be removed. Returns warnings about them. */
    default List<String> foresee(ToLongFunction<String> throughSeq) throws IOException {
        return List.of();
    }
}
