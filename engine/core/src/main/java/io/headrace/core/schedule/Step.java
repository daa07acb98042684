package io.headrace.core.schedule;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Work that is done in turns on a pool, and holds no thread between them. Turns never overlap, and each sees what the
 * last one wrote. Safe for any thread.
 */
public final class Step {
    /** From a turn: there is more to do. The next turn comes after those of the other steps that are waiting. */
    public static final long AT_ONCE = 0;

    /** From a turn: there is nothing to do until {@link #wake}. */
    public static final long WHEN_WOKEN = Long.MAX_VALUE;

    /** A timer is not moved for less than this. */
    private static final long SLACK_NANOS = MICROSECONDS.toNanos(200);

    /** The wakes that no turn has answered yet. The first of them queues a turn. */
    private final AtomicInteger wakes = new AtomicInteger();

    private final Runnable task = this::takeTurn;
    private final Executor pool;
    private final LongSupplier turn;
    private @Nullable Future<?> timer;
    private long dueNanos;

    /** {@code turn} does a bounded amount of work, and returns the nanoseconds until it needs another turn at the latest. */
    public Step(Executor pool, LongSupplier turn) {
        this.pool = pool;
        this.turn = turn;
    }

    /** Has a turn begin after this call. */
    public void wake() {
        if (wakes.getAndIncrement() == 0) {
            pool.execute(task);
        }
    }

    /** Call it when the work has ended for good, since a distant timer would keep all of its memory until then. */
    public synchronized void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    private void takeTurn() {
        int answered = wakes.get();
        long pauseNanos = turn.getAsLong();
        if (pauseNanos > AT_ONCE && pauseNanos != WHEN_WOKEN) {
            wakeIn(pauseNanos);
        }
        if (pauseNanos <= AT_ONCE) {
            wakes.set(1);
            pool.execute(task);
        } else if (wakes.addAndGet(-answered) > 0) {
            pool.execute(task);
        }
    }

    /** A timer that is due sooner stays. Its turn then asks again. */
    private synchronized void wakeIn(long nanos) {
        long due = System.nanoTime() + nanos;
        if (timer == null || dueNanos - due > SLACK_NANOS) {
            if (timer != null) {
                timer.cancel(false);
            }
            dueNanos = due;
            timer = Timers.after(nanos, this::onTimer);
        }
    }

    private void onTimer() {
        synchronized (this) {
            timer = null;
        }
        wake();
    }
}
