package io.headrace.core.consumer;

import io.headrace.core.sequencer.Ledger;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/** Tells waiting readers when a stream has new durable records. A sync costs nothing for the streams that it does not extend. Safe for any thread. */
public final class Arrivals {
    private final Map<String, Set<LongConsumer>> waiting = new ConcurrentHashMap<>();
    private final Ledger ledger;
    private final Predicate<String> waker = this::wake;
    private long earlierSeq;

    public Arrivals(Ledger ledger, long durableSeq) {
        this.ledger = ledger;
        this.earlierSeq = durableSeq;
    }

    /** {@code reader} must not block. It is given the last sequence before the sync that has the new records. */
    public void watch(String stream, LongConsumer reader) {
        waiting.compute(stream, (unused, readers) -> {
            Set<LongConsumer> all = readers == null ? ConcurrentHashMap.newKeySet() : readers;
            all.add(reader);
            return all;
        });
    }

    public void unwatch(String stream, LongConsumer reader) {
        waiting.computeIfPresent(
                stream, (unused, readers) -> readers.remove(reader) && readers.isEmpty() ? null : readers);
    }

    /** For the sequencer, after each sync. */
    public void onDurable(long durableSeq) {
        if (!waiting.isEmpty()) {
            ledger.hasUnmarkedRecords(waker);
        }
        earlierSeq = durableSeq;
    }

    /** Returns false, so that the ledger goes on to the next stream. */
    private boolean wake(String stream) {
        waiting.getOrDefault(stream, Set.of()).forEach(reader -> reader.accept(earlierSeq));
        return false;
    }
}
