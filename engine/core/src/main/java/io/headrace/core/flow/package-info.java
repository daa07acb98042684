/**
 * Runs flows: their threads, retries, positions, error records and rewinds.
 *
 * <p>A flow's feeder reads the journal into a Disruptor ring, its workers run the stages on each slot, and its own
 * thread delivers the results in order. Any failure drops the whole attempt, and the next starts from what is stored.
 */
@NullMarked
package io.headrace.core.flow;

import org.jspecify.annotations.NullMarked;
