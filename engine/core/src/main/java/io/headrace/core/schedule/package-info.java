/** Runs many small pieces of work on a few shared threads. It knows nothing of flows or of the journal. */
@NullMarked
package io.headrace.core.schedule;

import org.jspecify.annotations.NullMarked;
