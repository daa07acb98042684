/** Stands in for Hadoop's gzip codec, which Parquet loads by name and parquet-floor lacks. */
@NullMarked
package org.apache.hadoop.io.compress;

import org.jspecify.annotations.NullMarked;
