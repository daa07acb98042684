/**
 * The one way in: sources publish commits to a ring, and one thread numbers them, drops repeats, writes them
 * to the journal, syncs once for the lot and only then answers.
 */
@NullMarked
package io.headrace.core.sequencer;

import org.jspecify.annotations.NullMarked;
