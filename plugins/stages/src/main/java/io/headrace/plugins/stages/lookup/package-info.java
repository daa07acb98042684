/** The {@code lookup} stage, and its tables from a stream and from a file. */
@NullMarked
package io.headrace.plugins.stages.lookup;

import org.jspecify.annotations.NullMarked;
