package io.headrace.core.schedule;

import io.headrace.kit.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Repeats a count in the background when it is asked for, but so seldom that it takes a twentieth of the time at most. Safe for any thread. */
public final class Recount {
    /** A caller waits this long for a new count, and then goes on with the last one. */
    private static final Duration PATIENCE = Duration.ofMillis(250);

    /** A count is reused for this many times as long as it took. */
    private static final int REST_PER_WORK = 20;

    private final String threadName;
    private final Runnable count;
    private CompletableFuture<?> counting = CompletableFuture.completedFuture(null);
    private volatile long restsUntilNanos = System.nanoTime();

    public Recount(String threadName, Runnable count) {
        this.threadName = threadName;
        this.count = count;
    }

    public void refresh() {
        CompletableFuture<?> started;
        synchronized (this) {
            if (!counting.isDone() || System.nanoTime() - restsUntilNanos < 0) {
                return;
            }
            counting = CompletableFuture.runAsync(
                    this::countAndRest, task -> Threads.daemon(threadName, task).start());
            started = counting;
        }
        Threads.await(started, PATIENCE);
    }

    private void countAndRest() {
        long started = System.nanoTime();
        count.run();
        restsUntilNanos = System.nanoTime() + REST_PER_WORK * (System.nanoTime() - started);
    }
}
