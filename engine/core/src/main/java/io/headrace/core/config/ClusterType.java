package io.headrace.core.config;

import io.headrace.core.metrics.Metrics;
import io.headrace.engine.Limits;
import io.headrace.engine.config.ComponentType;
import java.time.Duration;
import java.util.Map;

/**
 * A system that runs a flow over many processes, and keeps its position. It is found through {@link java.util.ServiceLoader}.
 *
 * @param <C> its config record
 */
public interface ClusterType<C> extends ComponentType<C> {
    /** A flow, and what it has of the server around it. */
    record Job(String id, FlowConfig flow, Limits limits, Metrics metrics) {}

    /** This process's share of a flow. Safe for any thread. */
    interface Member {
        /** Returns at once, whether or not the cluster can be reached. */
        void start();

        /** Has a {@code reason} while it is not delivering. */
        Map<String, Object> status();

        /** Asks it to hand its share over, without waiting. */
        void stop();

        boolean awaitEnd(Duration patience);
    }

    /** What of the flow cannot run there, and why, by its key within the flow. */
    Map<String, String> problems(C config, String id, FlowConfig flow);

    /** Touches nothing until it is started. */
    Member join(C config, Job job);
}
