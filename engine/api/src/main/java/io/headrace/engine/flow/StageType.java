package io.headrace.engine.flow;

import io.headrace.engine.config.ComponentType;
import io.headrace.engine.record.Route;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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

    /**
     * Creates a copy for a test case, if the stage asks another system. The copy must take its answers from the case, and
     * throw an {@link Outage} for a question that the case should have answered. By default there is none, and the test
     * uses {@link #createDry}.
     *
     * @param lookups the JSON of each answer by its key, or null if the case has no lookup data for the stage
     */
    default Optional<Stage> createOffline(C config, Route route, @Nullable Map<String, String> lookups) {
        return Optional.empty();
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
     * The text of the stage's condition, if all that the stage does is drop or route records by it. The engine then
     * removes a row from a replica when a change takes the row out of the selection.
     */
    default Optional<String> selection(C config) {
        return Optional.empty();
    }

    /** Declares the stage's {@link KeyedState}. One copy of such a stage sees every record, in order. By default it has none. */
    default Optional<StateSpec> state(C config) {
        return Optional.empty();
    }

    /** Names the lanes that the stage can put records in. By default it has none. */
    default Lanes lanes(C config) {
        return new Lanes(List.of(), List.of());
    }

    /**
     * The lanes that a stage makes.
     *
     * @param branches lanes whose records also reach the later steps that name no lane
     * @param exits lanes for records that the stage sets aside, which reach only the steps that name the lane
     */
    record Lanes(List<String> branches, List<String> exits) {}

    /**
     * What a stage needs from its flow.
     *
     * @param threads 1 if one copy must see every record, for example to number them. More than 1 if the stage
     *     waits for the network, so that this many records are under way at once. Otherwise 0.
     * @param hasEvents whether the stage writes events
     */
    record Needs(int threads, boolean hasEvents) {}
}
