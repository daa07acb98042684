/** The engine, which joins a journal, the sequencer, the flows and the polling sources. It knows no listener and no storage. */
@NullMarked
package io.headrace.core;

import org.jspecify.annotations.NullMarked;
