package io.headrace.core.config;

import io.headrace.engine.config.ComponentType;

/**
 * A component as a config names it: the kind that {@code type:} chose, and that kind's config record.
 *
 * @param <T> the service interface whose providers are the choices
 */
public record Component<T extends ComponentType<?>>(T type, Object config) {}
