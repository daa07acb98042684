/** Reads Snowflake tables in bulk: Snowflake unloads them to a stage as Parquet, and the source reads those files. */
@NullMarked
package io.headrace.plugins.snowflake;

import org.jspecify.annotations.NullMarked;
