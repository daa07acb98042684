package io.headrace.storage;

import io.headrace.core.config.StreamPattern;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** How much of the disk each stream takes, as retention reckons it. It reads each closed segment's index once. Safe for any thread. */
public final class StreamUsage {
    /** One stream's records. None of them is older than {@code sinceMicros}. */
    public record Share(long bytes, long sinceMicros) {}

    /** {@code unindexedBytes} are in closed segments that have no index yet to say whose they are. */
    public record Shares(Map<String, Share> streams, long unindexedBytes) {}

    private final DataFolder data;
    private final RetentionLimits limits;
    private final Supplier<Map<String, Long>> openBytes;
    private Map<Segment, KeptSegment> known = Map.of();

    /** {@code openBytes} gives each stream's bytes in the open segment. */
    public StreamUsage(
            Path folder,
            JournalSettings settings,
            Map<StreamPattern, StreamSettings> streams,
            Supplier<Map<String, Long>> openBytes) {
        this.data = new DataFolder(folder);
        this.limits = new RetentionLimits(settings.retain(), streams);
        this.openBytes = openBytes;
    }

    /** The stream's own limit of bytes, and its own age or else the journal's. */
    public synchronized JournalSettings.Retain limitsOf(String stream) {
        return new JournalSettings.Retain(limits.own(stream).bytes(), limits.ageOf(stream));
    }

    public synchronized Shares measure() throws IOException {
        List<Segment> segments = data.segments();
        Map<Segment, KeptSegment> seen = new HashMap<>();
        Map<String, Share> shares = new HashMap<>();
        long unindexed = 0;
        for (int i = 0; i + 1 < segments.size(); i++) {
            Segment segment = segments.get(i);
            int edition = segment.edition();
            KeptSegment kept = known.get(segment);
            if (kept == null || kept.edition != edition || kept.parts() == null) {
                kept = new KeptSegment(segment, segments.get(i + 1), edition);
            }
            seen.put(segment, kept);
            List<SegmentIndex.StreamPart> parts = kept.parts();
            if (parts == null) {
                unindexed += kept.bytes;
            } else {
                parts.forEach(part -> add(shares, part.stream(), part.bytes(), segment));
            }
        }
        known = seen;
        if (!segments.isEmpty()) {
            openBytes.get().forEach((stream, bytes) -> add(shares, stream, bytes, segments.get(segments.size() - 1)));
        }
        return new Shares(shares, unindexed);
    }

    private static void add(Map<String, Share> shares, String stream, long bytes, Segment segment) {
        shares.merge(
                stream,
                new Share(bytes, segment.micros()),
                (older, newer) -> new Share(older.bytes() + newer.bytes(), older.sinceMicros()));
    }
}
