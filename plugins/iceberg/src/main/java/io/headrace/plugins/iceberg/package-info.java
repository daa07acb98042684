/**
 * The {@code iceberg} target: takes records to their tables, keeps each table's position, and follows a source's notices.
 *
 * <p>Iceberg commits one table at a time. So each table stores the position that it has reached, and the journal stores the one that all
 * have reached. After a crash the flow goes on from the journal's, and a table that is further passes over what it already has.
 */
@NullMarked
package io.headrace.plugins.iceberg;

import org.jspecify.annotations.NullMarked;
