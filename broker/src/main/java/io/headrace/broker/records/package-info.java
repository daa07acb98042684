/** Converts between Kafka's record batches (format 2) and the journal's records. Every record passes through here, so it works on bytes in place. */
@NullMarked
package io.headrace.broker.records;

import org.jspecify.annotations.NullMarked;
