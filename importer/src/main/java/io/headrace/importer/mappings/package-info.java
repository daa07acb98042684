/** The translation of each StreamSets stage. {@link io.headrace.importer.mappings.StageTable} lists them all. */
@NullMarked
package io.headrace.importer.mappings;

import org.jspecify.annotations.NullMarked;
