package io.headrace.core.sequencer;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.Io;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The streams that exist, how many records each has had, and where its last one is. One thread writes it, and any may read it. */
final class StreamTable {
    /** Reading through fewer sequences than this is about as quick as seeking past them. */
    private static final long LONG_GAP = 10_000;

    /** A stream has no record between these two sequences. */
    private record Gap(long afterSeq, long beforeSeq) {}

    private static final class StreamTally {
        final String name;

        /** The stream's latest long gap. A checkpoint does not keep it. */
        volatile Gap gap = new Gap(0, 0);

        long appended;

        /** The bytes since the last snapshot. The write of {@link #lastSeq} that follows makes it visible. */
        long recentBytes;

        volatile long durable;
        volatile long lastSeq;

        StreamTally(String name) {
            this.name = name;
        }
    }

    private final Map<String, StreamTally> tallies = new ConcurrentHashMap<>();
    private final List<StreamTally> changed = new ArrayList<>();
    private final int limit;
    private int sendersStreams;

    /** Records up to this sequence may be of any stream, because they are damaged or an old checkpoint did not say. */
    private volatile long unknownThroughSeq;

    StreamTable(int limit) {
        this.limit = limit;
    }

    /** Why this stream cannot be written to, or null. The engine's own streams are always allowed. */
    @Nullable
    HeadraceException refusalOf(String stream) {
        if (sendersStreams < limit || tallies.containsKey(stream) || Names.isReserved(stream)) {
            return null;
        }
        return new HeadraceException(
                ErrorCode.TOO_MANY_STREAMS,
                "Stream '%s' would be one more than limits.streams (%d). Use an existing stream or raise the limit."
                        .formatted(stream, limit));
    }

    /** {@code fromSeq} is at or before the first of the records. */
    void add(String stream, long records, int bytes, long fromSeq, long lastSeq) {
        StreamTally tally = tallies.get(stream);
        if (tally == null) {
            tally = new StreamTally(stream);
            tallies.put(stream, tally);
            sendersStreams += Names.isReserved(stream) ? 0 : 1;
        }
        if (tally.appended == tally.durable) {
            changed.add(tally);
        }
        long afterSeq = Math.max(tally.lastSeq, unknownThroughSeq);
        if (fromSeq - afterSeq > LONG_GAP) {
            tally.gap = new Gap(afterSeq, fromSeq);
        }
        tally.appended += records;
        tally.recentBytes += bytes;
        tally.lastSeq = lastSeq;
    }

    void noteUnknownThrough(long seq) {
        unknownThroughSeq = Math.max(unknownThroughSeq, seq);
    }

    boolean exists(String stream) {
        return tallies.containsKey(stream);
    }

    long lastSeqOf(String stream) {
        StreamTally tally = tallies.get(stream);
        return tally == null ? 0 : Math.max(tally.lastSeq, unknownThroughSeq);
    }

    long skipGap(String stream, long seq) {
        StreamTally tally = tallies.get(stream);
        Gap gap = tally == null ? null : tally.gap;
        return gap != null && seq > gap.afterSeq() ? Math.max(seq, gap.beforeSeq()) : seq;
    }

    boolean hasRecordsAfter(long seq, Predicate<String> isWanted) {
        return seq < unknownThroughSeq
                || tallies.values().stream().anyMatch(tally -> tally.lastSeq > seq && isWanted.test(tally.name));
    }

    /** For the writing thread. */
    boolean hasUnmarkedRecords(Predicate<String> isWanted) {
        for (int i = 0; i < changed.size(); i++) {
            if (isWanted.test(changed.get(i).name)) {
                return true;
            }
        }
        return false;
    }

    void markDurable() {
        for (int i = 0; i < changed.size(); i++) {
            StreamTally tally = changed.get(i);
            tally.durable = tally.appended;
        }
        changed.clear();
    }

    SortedMap<String, Long> durableTotals() {
        SortedMap<String, Long> totals = new TreeMap<>();
        tallies.forEach((stream, tally) -> totals.put(stream, tally.durable));
        totals.values().removeIf(records -> records == 0);
        return totals;
    }

    Map<String, Long> growth() {
        return tallies.values().stream()
                .filter(tally -> tally.lastSeq > 0 && tally.recentBytes > 0)
                .collect(Collectors.toMap(tally -> tally.name, tally -> tally.recentBytes));
    }

    /** Returns what writes the table as it is now. */
    Io.Consumer<DataOutput> snapshot() {
        record Saved(String name, long records, long lastSeq) {}
        tallies.values().forEach(tally -> tally.recentBytes = 0);
        long unknownSeq = unknownThroughSeq;
        List<Saved> all = tallies.values().stream()
                .map(tally -> new Saved(tally.name, tally.appended, tally.lastSeq))
                .toList();
        return out -> {
            out.writeLong(unknownSeq);
            out.writeInt(all.size());
            for (Saved stream : all) {
                out.writeUTF(stream.name);
                out.writeLong(stream.records);
                out.writeLong(stream.lastSeq);
            }
        };
    }

    /** A checkpoint of version 1 does not say where each stream's last record is. */
    void load(DataInput in, int version, long unknownSeq) throws IOException {
        noteUnknownThrough(Math.max(unknownSeq, version == 1 ? 0 : in.readLong()));
        for (int left = in.readInt(); left > 0; left--) {
            add(in.readUTF(), in.readLong(), 0, 0, version == 1 ? 0 : in.readLong());
        }
    }
}
