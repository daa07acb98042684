/**
 * How a component declares its settings: a record whose parts carry {@link io.headrace.engine.config.Setting}.
 * The loader, {@code check}, the JSON Schema and the reference page all derive from those records.
 */
@NullMarked
package io.headrace.engine.config;

import org.jspecify.annotations.NullMarked;
