package io.headrace.engine.flow;

import io.headrace.engine.record.FlowRecord;

/**
 * One of the lanes that a stage has declared in {@link StageType#lanes}. A later stage or target with that {@code lane}
 * sees only the records that are in it.
 */
@FunctionalInterface
public interface Lane {
    /** Puts the record in this lane, and returns it for the stage to emit. */
    FlowRecord admit(FlowRecord record);
}
