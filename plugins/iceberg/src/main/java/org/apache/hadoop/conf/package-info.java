/** Stands in for the one class of Hadoop's that Iceberg's Parquet writer needs more of than parquet-floor has. */
@NullMarked
package org.apache.hadoop.conf;

import org.jspecify.annotations.NullMarked;
