/** Reads the JSON and zip files that StreamSets exports. */
@NullMarked
package io.headrace.importer.export;

import org.jspecify.annotations.NullMarked;
