package io.headrace.engine.flow;

import io.headrace.engine.config.ComponentType;
import io.headrace.engine.record.Route;
import java.util.Optional;

/**
 * A kind of stage. Name the class in {@code META-INF/services/io.headrace.engine.flow.StageType}.
 *
 * @param <C> the config record
 */
public interface StageType<C> extends ComponentType<C> {
    /**
     * Creates one copy of the stage. The engine calls this for each of a flow's threads, and again after a failure.
     */
    Stage create(C config, Route route);

    /**
     * Creates a copy for a preview or a replay. A stage that changes anything outside the record must leave that out
     * here.
     */
    default Stage createDry(C config, Route route) {
        return create(config, route);
    }

    /** Says what the stage needs from its flow. By default it needs nothing. */
    default Needs needs(C config) {
        return new Needs(0, false);
    }

    /**
     * Whether the stage never waits, and a copy of it may be called by one thread after another. Such a stage runs on threads
     * that all flows share. Any other has a thread for each copy, for as long as its flow runs.
     */
    default boolean onlyComputes(C config) {
        return false;
    }

    /**
     * The text of the stage's condition, if all that the stage does is drop the records that fail it. The engine then
     * removes a row from a replica when a change takes the row out of the selection.
     */
    default Optional<String> selection(C config) {
        return Optional.empty();
    }

    /**
     * What a stage needs from its flow.
     *
     * @param threads 1 if one copy must see every record, because the stage keeps state. More than 1 if the stage
     *     waits for the network, so that this many records are under way at once. Otherwise 0.
     * @param hasEvents whether the stage writes events
     */
    record Needs(int threads, boolean hasEvents) {}
}
