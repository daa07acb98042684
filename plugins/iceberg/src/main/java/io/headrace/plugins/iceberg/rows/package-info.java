/** Turns records into typed rows, and works out the columns and partitions that a table needs for them. Does no I/O of its own. */
@NullMarked
package io.headrace.plugins.iceberg.rows;

import org.jspecify.annotations.NullMarked;
