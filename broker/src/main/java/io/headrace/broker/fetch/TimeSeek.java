package io.headrace.broker.fetch;

import io.headrace.broker.records.BatchReader;
import io.headrace.broker.records.Message;
import io.headrace.core.consumer.Consumers;
import io.headrace.core.consumer.Partitioner;
import io.headrace.core.journal.JournalBound;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Finds the first message at or after a time in some of a stream's partitions. */
public final class TimeSeek {
    /** A message's offset and timestamp. */
    public record Found(long offset, long timestamp) {}

    private TimeSeek() {}

    /**
     * Both maps are by partition, and the result lacks the partitions that have no such message. A producer's timestamps follow no
     * order, so the search reads the stream from the first record that could have been stored with a timestamp that late.
     */
    public static Map<Integer, Found> find(Readers readers, String stream, Map<Integer, Long> times)
            throws IOException {
        Map<Integer, Found> found = new HashMap<>();
        Consumers consumers = readers.consumers;
        long end = consumers.ranges.end(stream);
        long firstSeq = consumers.ranges.searchFrom(stream, consumers.ranges.start(stream));
        if (times.isEmpty() || firstSeq >= end) {
            return found;
        }
        long firstMicros =
                TimeUnit.MILLISECONDS.toMicros(Collections.min(times.values()) - BatchReader.MAX_CLOCK_LEAD.toMillis());
        Partitioner partitioner = consumers.partitions.partitioner(stream);
        consumers.reader.scan(
                JournalBound.atSeq(firstSeq).and(JournalBound.atTime(firstMicros)),
                end - 1,
                stream::equals,
                (record, epoch) -> {
                    int partition = partitioner.partitionOf(record);
                    Long time = times.get(partition);
                    if (time != null
                            && !found.containsKey(partition)
                            && Message.timestampOf(record, partitioner) >= time) {
                        found.put(partition, new Found(record.seq(), Message.timestampOf(record, partitioner)));
                    }
                    return found.size() < times.size() && !readers.isClosed();
                });
        return found;
    }
}
