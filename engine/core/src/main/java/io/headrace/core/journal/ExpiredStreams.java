package io.headrace.core.journal;

import java.util.Comparator;
import java.util.Map;
import java.util.function.Predicate;

/** How far retention has removed single streams from the segments that the journal still has. */
public record ExpiredStreams(Map<String, LastExpired> byStream) {
    /** A stream's last removed record. Every earlier record of the stream counts as removed too. */
    public record LastExpired(long seq, long micros) {}

    /** The sequence of the stream's last removed record, or 0. */
    public long seqOf(String stream) {
        LastExpired last = byStream.get(stream);
        return last == null ? 0 : last.seq();
    }

    /** Throws if one of these streams has lost a record at or after {@code from}. */
    public void requireKept(JournalBound from, Predicate<String> streams) {
        byStream.entrySet().stream()
                .filter(last -> streams.test(last.getKey())
                        && from.isReachedBy(
                                last.getValue().seq(), last.getValue().micros()))
                .max(Comparator.comparingLong(last -> last.getValue().seq()))
                .ifPresent(last -> {
                    throw new RemovedException(last.getKey(), last.getValue().seq());
                });
    }
}
