package io.headrace.core.consumer;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.schedule.Recount;
import io.headrace.engine.HeadraceException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/** Counts the records that each group has yet to commit. Offsets have gaps, so their difference would count other streams too. Safe for any thread. */
final class GroupBacklogs {
    private final Collection<GroupOffsets> groups;
    private final Partitions partitions;
    private final StreamRanges ranges;
    private final JournalReader reader;
    private final Recount recount = new Recount("group-backlogs", this::count);
    private volatile Map<String, Map<String, Long>> counted = Map.of();

    GroupBacklogs(Collection<GroupOffsets> groups, Partitions partitions, StreamRanges ranges, JournalReader reader) {
        this.groups = groups;
        this.partitions = partitions;
        this.ranges = ranges;
        this.reader = reader;
    }

    /** Unless {@code isExact}, it keeps a count that was made too recently for what it cost. */
    void refresh(boolean isExact) {
        if (isExact || groups.isEmpty()) {
            count();
        } else {
            recount.refresh();
        }
    }

    long records(String group, String stream) {
        return counted.getOrDefault(group, Map.of()).getOrDefault(stream, 0L);
    }

    long records(String group) {
        return counted.getOrDefault(group, Map.of()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private void count() {
        Map<String, Map<String, Long>> found = new HashMap<>();
        for (GroupOffsets group : groups) {
            for (String stream : group.streams().keySet()) {
                found.computeIfAbsent(group.name(), unused -> new HashMap<>()).put(stream, count(group, stream));
            }
        }
        counted = found;
    }

    /** After the highest offset every record waits, which the segments' indexes can count. Only the stretch before it is read. */
    private long count(GroupOffsets group, String stream) {
        long[] offsets = group.offsets(stream, partitions.count(stream));
        long end = ranges.end(stream);
        try {
            long first = Math.max(
                    Math.max(ranges.start(stream), 1),
                    LongStream.of(offsets).min().orElseThrow());
            if (first >= end) {
                return 0;
            }
            first = Math.max(first, reader.firstSeq());
            long highest =
                    Math.max(first, Math.min(end, LongStream.of(offsets).max().orElseThrow()));
            LongAdder records = new LongAdder();
            if (first < highest) {
                Partitioner partitioner = partitions.partitioner(stream);
                reader.scan(JournalBound.atSeq(first), highest - 1, stream::equals, (record, epoch) -> {
                    records.add(record.seq() >= offsets[partitioner.partitionOf(record)] ? 1 : 0);
                    return true;
                });
            }
            return records.sum() + reader.count(highest - 1, end - 1).getOrDefault(stream, 0L);
        } catch (IOException | HeadraceException e) { // The group's consumers report the cause when they meet it.
            LoggerFactory.getLogger(GroupBacklogs.class).debug("The waiting records cannot be counted", e);
            return records(group.name(), stream);
        }
    }
}
