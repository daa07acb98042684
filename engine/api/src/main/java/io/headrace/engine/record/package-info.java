/** A record as plugins see it: its payload, its attributes, and the headers derived from its place in the journal. */
@NullMarked
package io.headrace.engine.record;

import org.jspecify.annotations.NullMarked;
