/**
 * The plugin API: everything that a stage, source, target, format or envelope must know.
 *
 * <p>A plugin implements one of the service interfaces ({@code StageType}, {@code PollingType}, {@code TargetType},
 * {@code FormatType} or {@code EnvelopeType}) and names the class in {@code META-INF/services}. This package holds what
 * all of them share: errors, limits and the rules for names.
 */
@NullMarked
package io.headrace.engine;

import org.jspecify.annotations.NullMarked;
