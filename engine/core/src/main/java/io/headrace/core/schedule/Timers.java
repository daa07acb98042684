package io.headrace.core.schedule;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headrace.kit.Threads;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** One thread for all delays. It ends while there are none. */
final class Timers {
    private static final ScheduledExecutorService THREAD = Threads.timer("timer");

    private Timers() {}

    /** The action must not block. */
    static Future<?> after(long nanos, Runnable action) {
        return THREAD.schedule(action, nanos, NANOSECONDS);
    }
}
