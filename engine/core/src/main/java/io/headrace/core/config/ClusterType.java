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
    /** A cluster flow, with the server's limits and metrics. */
    record Job(String id, FlowConfig flow, Limits limits, Metrics metrics) {}

    /** This process's share of a flow. Safe for any thread. */
    interface Member {
        /** Returns at once, whether or not the cluster can be reached. */
        void start();

        /** The member's status, which has a {@code reason} while the member is not delivering. */
        Map<String, Object> status();

        /** Asks the member to hand its partitions over to the others. Does not wait. */
        void stop();

        boolean awaitEnd(Duration patience);
    }

    /** The settings of the flow that this cluster cannot run, each with the reason, by config key. */
    Map<String, String> problems(C config, String id, FlowConfig flow);

    /** Creates this process's member, which connects to nothing until it is started. */
    Member join(C config, Job job);
}
