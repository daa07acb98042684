package io.headrace.engine.record;

import java.time.Instant;
import java.util.List;

/**
 * The run of a flow that a record is in, from which its internal attributes derive.
 *
 * @param stages the stages' ids, in order
 */
public record Route(String flow, int generation, Instant startedAt, List<String> stages) {
    /** Outside any flow. StreamSets uses the same word for facts that are not set. */
    public static final Route NONE = new Route("UNDEFINED", 0, Instant.EPOCH, List.of());

    /** A record has one bit for each. */
    public static final int MAX_STAGES = 63;

    /** A job is one generation of a flow. */
    public String jobId() {
        return generation == 0 ? flow : flow + ":" + generation;
    }
}
