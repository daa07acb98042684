/**
 * Turns exported StreamSets Data Collector pipelines into a config.
 *
 * <p>{@code export} reads the file, {@code mappings} translates each stage into a {@code draft}, and this package joins
 * the drafts into flows and writes them. The importer loads no plugin and opens no connection.
 */
@NullMarked
package io.headrace.importer;

import org.jspecify.annotations.NullMarked;
