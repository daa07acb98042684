package io.headrace.core.consumer;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What the journal keeps of a consumer group, or of a named cursor. It never changes. */
public record GroupOffsets(String name, boolean holdsRetention, Map<String, Map<Integer, CommittedOffset>> streams) {
    private static final int OFFSET_BYTES = 64;

    /** The next offset to read in a partition, and the text that its consumer stored with it. */
    public record CommittedOffset(long offset, String metadata) {}

    static GroupOffsets from(StoredDocument stored) {
        Map<String, Map<Integer, CommittedOffset>> streams = new TreeMap<>();
        for (StoredDocument each : stored.objects("offsets")) {
            streams.computeIfAbsent(each.text("stream"), unused -> new TreeMap<>())
                    .put(
                            (int) each.whole("partition"),
                            new CommittedOffset(each.whole("offset"), each.text("metadata")));
        }
        return new GroupOffsets(stored.text("name"), stored.flag("holdsRetention"), streams);
    }

    Map<String, Object> document() {
        List<Map<String, Object>> offsets = new ArrayList<>();
        streams.forEach((stream, partitions) -> partitions.forEach((partition, at) -> offsets.add(Documents.object(
                "stream", stream, "partition", partition, "offset", at.offset(), "metadata", at.metadata()))));
        return Documents.object("name", name, "holdsRetention", holdsRetention, "offsets", offsets);
    }

    GroupOffsets with(Map<String, Map<Integer, CommittedOffset>> commits) {
        Map<String, Map<Integer, CommittedOffset>> all = new TreeMap<>(streams);
        commits.forEach((stream, partitions) -> {
            Map<Integer, CommittedOffset> merged = new TreeMap<>(all.getOrDefault(stream, Map.of()));
            merged.putAll(partitions);
            all.put(stream, merged);
        });
        return new GroupOffsets(name, holdsRetention, all);
    }

    /** About what the offsets take in a checkpoint. */
    long bytes() {
        return streams.entrySet().stream()
                .mapToLong(stream -> stream.getValue().values().stream()
                        .mapToLong(at -> OFFSET_BYTES
                                + stream.getKey().length()
                                + at.metadata().length())
                        .sum())
                .sum();
    }

    /** The offset of each of a stream's partitions, which is 0 where none was committed. */
    public long[] offsets(String stream, int partitions) {
        Map<Integer, CommittedOffset> committed = streams.getOrDefault(stream, Map.of());
        return IntStream.range(0, partitions)
                .mapToLong(partition -> committed.containsKey(partition)
                        ? committed.get(partition).offset()
                        : 0)
                .toArray();
    }
}
