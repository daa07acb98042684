package io.headrace.engine.flow;

import io.headrace.engine.config.ComponentType;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A kind of target.
 *
 * @param <C> its config record
 */
public interface TargetType<C> extends ComponentType<C> {
    /** Makes a target, which must touch nothing until it is called. */
    Target create(C config, TargetContext context);

    /** What the rest of the config must know about a target of this kind. */
    default Effects effects(C config) {
        return new Effects(null, false, Set.of(), null);
    }

    /** What it locks whole while it writes, so that a second target of the same flow would wait for it for ever. */
    default Optional<String> lock(C config) {
        return Optional.empty();
    }

    /**
     * A target's effects.
     *
     * @param stream the stream that it writes, if any
     * @param hasEvents whether it writes to its flow's events
     * @param obeyed attributes that steer it, which only trusted request headers may set
     * @param root the folder that it writes below, if any
     */
    record Effects(
            @Nullable String stream,
            boolean hasEvents,
            Set<String> obeyed,
            @Nullable Path root) {}
}
