/** Finds the records that an erase removes, and takes the flows and the journal through it. */
@NullMarked
package io.headrace.core.erase;

import org.jspecify.annotations.NullMarked;
