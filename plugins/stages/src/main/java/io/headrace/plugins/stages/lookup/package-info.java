/** The {@code lookup} stage, its tables from a stream and from a file, and its link to the Couchbase plugin. */
@NullMarked
package io.headrace.plugins.stages.lookup;

import org.jspecify.annotations.NullMarked;
