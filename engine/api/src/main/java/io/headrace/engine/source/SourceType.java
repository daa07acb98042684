package io.headrace.engine.source;

import io.headrace.engine.config.ComponentType;

/**
 * A kind of source. A plugin implements the subinterface {@link PollingType}. The engine's own listeners are the other
 * kind.
 *
 * @param <C> the config record
 */
public interface SourceType<C> extends ComponentType<C> {}
