/** What the engine asks of storage, and positions in the journal. */
@NullMarked
package io.headrace.core.journal;

import org.jspecify.annotations.NullMarked;
