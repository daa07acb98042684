/** The built-in stages. Each is a {@code StageType} with its config record. */
@NullMarked
package io.headrace.plugins.stages;

import org.jspecify.annotations.NullMarked;
