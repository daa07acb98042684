package io.headrace.broker.fetch;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads a backlog's next answer while the consumer works through the last. A client asks for more only after that, so the server's
 * reading would otherwise add to its own. Safe for any thread.
 */
public final class ReadAhead {
    /** An answer that is not asked for in this time gives its memory back. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final AtomicReference<@Nullable Fetch> ahead = new AtomicReference<>();
    private final Readers readers;

    public ReadAhead(Readers readers) {
        this.readers = readers;
    }

    /** Starts a fetch, or returns the one that has read the same ahead. */
    public Fetch start(Fetch asked) {
        Fetch guess = ahead.getAndSet(null);
        if (guess != null && guess.asksTheSameAs(asked)) {
            return guess;
        }
        Optional.ofNullable(guess).ifPresent(Fetch::discard);
        asked.wake();
        return asked;
    }

    /** Call it with each finished fetch, before its answer leaves. */
    public void follow(Fetch finished) {
        Fetch next = finished.sequel();
        if (next != null) {
            Optional.ofNullable(ahead.getAndSet(next)).ifPresent(Fetch::discard);
            next.hurry();
            readers.later(PATIENCE, () -> {
                if (ahead.compareAndSet(next, null)) {
                    next.discard();
                }
            });
        }
    }
}
