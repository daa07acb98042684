package io.headrace.engine.flow;

import io.headrace.engine.config.ComponentType;
import io.headrace.engine.record.FlowRecord;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A kind of target. Name the class in {@code META-INF/services/io.headrace.engine.flow.TargetType}.
 *
 * @param <C> the config record
 */
public interface TargetType<C> extends ComponentType<C> {
    /**
     * Creates a target. This method must not connect or change anything, because the engine also creates targets only
     * to ask for their position.
     */
    Target create(C config, TargetContext context);

    /**
     * Says what the target affects, so that the config can be checked for cycles and conflicts. By default it is
     * nothing.
     */
    default Effects effects(C config) {
        return new Effects(null, false, Set.of(), null);
    }

    /**
     * Names anything that the target locks while it writes, such as a SQLite file. Two targets of one flow cannot
     * share it.
     */
    default Optional<String> lock(C config) {
        return Optional.empty();
    }

    /**
     * Makes what says where a record would go, for a trace, a preview or a test. For one thread. The function returns facts
     * by name, such as {@code table} and {@code operation}, or throws the {@link io.headrace.engine.RecordFault} with which
     * the target would refuse the record. It must neither connect nor change anything. By default it gives no facts.
     */
    default Function<FlowRecord, Map<String, Object>> destination(C config) {
        return record -> Map.of();
    }

    /** What {@link Target.Transactional#appliesChanges} gives for this config, so that a trace or a test can tell when a flow would stop. */
    default boolean appliesChanges(C config) {
        return false;
    }

    /**
     * What a target affects.
     *
     * @param stream the stream that the target writes, or a pattern for its streams, if any
     * @param hasEvents whether the target writes events
     * @param obeyed the attributes that steer the target, which only trusted request headers may then set
     * @param root the local folder that the target writes below, if any
     */
    record Effects(
            @Nullable String stream,
            boolean hasEvents,
            Set<String> obeyed,
            @Nullable Path root) {}
}
