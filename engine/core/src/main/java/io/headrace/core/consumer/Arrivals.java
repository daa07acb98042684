package io.headrace.core.consumer;

import io.headrace.core.sequencer.Ledger;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Tells waiting readers when a stream has new durable records. A sync costs nothing for the streams that it does not extend. Safe for any thread. */
public final class Arrivals {
    private final Map<String, Set<Runnable>> waiting = new ConcurrentHashMap<>();
    private final Ledger ledger;
    private final Predicate<String> waker = this::wake;

    public Arrivals(Ledger ledger) {
        this.ledger = ledger;
    }

    /** {@code reader} must not block. */
    public void watch(String stream, Runnable reader) {
        waiting.compute(stream, (unused, readers) -> {
            Set<Runnable> all = readers == null ? ConcurrentHashMap.newKeySet() : readers;
            all.add(reader);
            return all;
        });
    }

    public void unwatch(String stream, Runnable reader) {
        waiting.computeIfPresent(
                stream, (unused, readers) -> readers.remove(reader) && readers.isEmpty() ? null : readers);
    }

    /** For the sequencer, after each sync. It does not ask whether the map is empty, because the map's count lags behind its entries. */
    public void onDurable() {
        ledger.hasUnmarkedRecords(waker);
    }

    /** Returns false, so that the ledger goes on to the next stream. */
    private boolean wake(String stream) {
        Set<Runnable> readers = waiting.get(stream);
        if (readers != null) {
            readers.forEach(Runnable::run);
        }
        return false;
    }
}
