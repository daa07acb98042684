package io.headrace.ingest;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** A connection's one timer. Moving it later is only a field write, since that happens on every request. */
public final class Deadline {
    private final EventLoop loop;
    private Runnable action = () -> {};
    private @Nullable ScheduledFuture<?> check;
    private long checkNanos;
    private long dueNanos;
    private boolean set;

    public Deadline(EventLoop loop) {
        this.loop = loop;
    }

    public void whenPassed(Runnable action) {
        this.action = action;
    }

    public void setIn(Duration delay) {
        set = true;
        dueNanos = System.nanoTime() + delay.toNanos();
        if (check == null || dueNanos - checkNanos < 0) {
            schedule();
        }
    }

    public void clear() {
        set = false;
    }

    /** Clears the deadline and frees its scheduled task. */
    public void cancel() {
        set = false;
        if (check != null) {
            check.cancel(false);
            check = null;
        }
    }

    private void schedule() {
        if (check != null) {
            check.cancel(false);
        }
        checkNanos = dueNanos;
        check = loop.schedule(this::fire, dueNanos - System.nanoTime(), NANOSECONDS);
    }

    private void fire() {
        check = null;
        if (set && dueNanos - System.nanoTime() > 0) {
            schedule();
        } else if (set) {
            set = false;
            action.run();
        }
    }
}
