package io.headrace.engine.record;

import java.time.Instant;
import java.util.List;

/**
 * The flow that a stage or a record is in.
 *
 * @param flow the flow's id
 * @param generation the count of the flow's rewinds, from 1
 * @param stages the ids of the flow's stages, in order
 * @param journalId the id of the journal that the flow reads, or {@code UNDEFINED} outside a running flow
 */
public record Route(String flow, int generation, Instant startedAt, List<String> stages, String journalId) {
    private static final String UNDEFINED = "UNDEFINED";

    private static final String TEST = "TEST";

    /** Outside any flow. StreamSets uses the same word for facts that are not set. */
    public static final Route NONE = new Route(UNDEFINED, 0, Instant.EPOCH, List.of());

    /** A record keeps one bit of a long for each stage that it has passed. */
    public static final int MAX_STAGES = 63;

    public Route(String flow, int generation, Instant startedAt, List<String> stages) {
        this(flow, generation, startedAt, stages, UNDEFINED);
    }

    public Route withJournalId(String id) {
        return new Route(flow, generation, startedAt, stages, id);
    }

    /** This route in a test case, whose expressions must give the same results on every run. */
    public Route inTest() {
        return withJournalId(TEST);
    }

    public boolean isTest() {
        return journalId.equals(TEST);
    }

    /** A job is one generation of a flow. */
    public String jobId() {
        return generation == 0 ? flow : flow + ":" + generation;
    }
}
