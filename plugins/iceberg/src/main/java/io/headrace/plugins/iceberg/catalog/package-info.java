/** Reaches a catalog and its storage, and keeps track of the files that a crash may leave there. Knows nothing of rows. */
@NullMarked
package io.headrace.plugins.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
