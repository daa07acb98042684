/** What the server keeps for programs that consume its streams: partitions, the range of each stream, and consumer groups' offsets. An offset is the sequence of the next record to read. Knows no wire protocol. */
@NullMarked
package io.headrace.core.consumer;

import org.jspecify.annotations.NullMarked;
