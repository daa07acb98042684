package io.headrace.server.admin;

import io.headrace.core.consumer.StreamRanges;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.RemovedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/** Which sources have been seen to write to a stream. Senders choose their streams, so only the records can say. Safe for any thread. */
final class StreamWriters {
    private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(20);

    /** A look takes in this many sequences, which end with the stream's last record. */
    private static final int STRETCH = 100;

    private record Look(long lastSeq, long nanos, Set<String> sources) {}

    private final JournalReader journal;
    private final StreamRanges ranges;
    private final Map<String, Look> looks = new HashMap<>();

    StreamWriters(JournalReader journal, StreamRanges ranges) {
        this.journal = journal;
        this.ranges = ranges;
    }

    synchronized List<String> of(String stream) throws IOException {
        long lastSeq = ranges.end(stream) - 1;
        Look look = looks.get(stream);
        if (lastSeq > 0
                && (look == null || (look.lastSeq() != lastSeq && System.nanoTime() - look.nanos() > LOOK_NANOS))) {
            Set<String> sources = new TreeSet<>(look == null ? Set.of() : look.sources());
            long firstSeq = Math.max(Math.max(ranges.start(stream), journal.firstSeq()), lastSeq - STRETCH);
            try {
                if (firstSeq <= lastSeq) {
                    journal.scan(JournalBound.atSeq(firstSeq), lastSeq, (record, epoch) -> {
                        if (record.stream().equals(stream)) {
                            sources.add(record.source());
                        }
                        return true;
                    });
                }
            } catch (RemovedException removedMeanwhile) {
                return List.copyOf(sources);
            }
            look = new Look(lastSeq, System.nanoTime(), sources);
            looks.put(stream, look);
        }
        return look == null ? List.of() : List.copyOf(look.sources());
    }
}
