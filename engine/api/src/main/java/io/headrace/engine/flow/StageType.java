package io.headrace.engine.flow;

import io.headrace.engine.config.ComponentType;
import io.headrace.engine.record.Route;

/**
 * A kind of stage.
 *
 * @param <C> its config record
 */
public interface StageType<C> extends ComponentType<C> {
    /** Makes a stage for one thread. */
    Stage create(C config, Route route);

    /** The same for a preview or a replay, in which it must change nothing outside the record. */
    default Stage createDry(C config, Route route) {
        return create(config, route);
    }

    default Needs needs(C config) {
        return new Needs(0, false);
    }

    /**
     * What a stage asks of its flow.
     *
     * @param threads 1 if it keeps state, so that one copy must see every record; more if it waits for the network, for as many
     *     records to be under way at once; otherwise 0
     * @param hasEvents whether it writes to its flow's events
     */
    record Needs(int threads, boolean hasEvents) {}
}
