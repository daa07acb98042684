package io.headrace.engine.source;

import io.headrace.engine.config.ComponentType;

/**
 * A kind of source, found through {@link ServiceLoader}. Each is a listener or a {@link PollingType}.
 *
 * @param <C> its config record
 */
public interface SourceType<C> extends ComponentType<C> {}
