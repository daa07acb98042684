/** Keeps a table's rows in Parquet files: writes them, finds them by key, deletes them by position, and merges small files. */
@NullMarked
package io.headrace.plugins.iceberg.files;

import org.jspecify.annotations.NullMarked;
