/**
 * Runs flows: their threads, retries, positions, error records and rewinds.
 *
 * <p>A flow's feeder fills a Disruptor ring from the journal, a handler for each run of stages works on the slots, and
 * its delivery takes the results in order. All of them take turns on threads that the flows share. Any failure drops the whole attempt, and the next starts from what is stored.
 */
@NullMarked
package io.headrace.core.flow;

import org.jspecify.annotations.NullMarked;
