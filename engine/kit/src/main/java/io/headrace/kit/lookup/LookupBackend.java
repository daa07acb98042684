package io.headrace.kit.lookup;

import io.headrace.engine.config.ComponentType;
import io.headrace.kit.expression.Expression;
import java.time.InstantSource;
import java.util.List;

/**
 * An outside system that the {@code lookup} stage can ask. Name the class in {@code META-INF/services}.
 *
 * @param <C> a config record with one optional component, which has the backend's name and holds its settings
 */
public interface LookupBackend<C> extends ComponentType<C> {
    /** Throws an {@link IllegalArgumentException} if the backend cannot find rows by these key expressions. */
    default void verifyKey(List<Expression> key) {}

    /** Makes one thread's table for a stage with these key expressions. It must not connect yet. */
    LookupTable open(C config, List<Expression> key, InstantSource clock);
}
