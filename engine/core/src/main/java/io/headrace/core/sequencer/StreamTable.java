package io.headrace.core.sequencer;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The streams that exist, and how many records each has had. One thread writes it; any may ask for the totals. */
final class StreamTable {
    private static final class StreamTally {
        long appended;
        volatile long durable;
    }

    private final Map<String, StreamTally> tallies = new ConcurrentHashMap<>();
    private final List<StreamTally> changed = new ArrayList<>();
    private final int limit;
    private int sendersStreams;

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

    void add(String stream, long records) {
        StreamTally tally = tallies.get(stream);
        if (tally == null) {
            tally = new StreamTally();
            tallies.put(stream, tally);
            sendersStreams += Names.isReserved(stream) ? 0 : 1;
        }
        if (tally.appended == tally.durable) {
            changed.add(tally);
        }
        tally.appended += records;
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

    void save(DataOutput out) throws IOException {
        out.writeInt(tallies.size());
        for (Map.Entry<String, StreamTally> stream : tallies.entrySet()) {
            out.writeUTF(stream.getKey());
            out.writeLong(stream.getValue().appended);
        }
    }

    void load(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            add(in.readUTF(), in.readLong());
        }
    }
}
