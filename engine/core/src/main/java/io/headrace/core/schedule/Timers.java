package io.headrace.core.schedule;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.kit.Threads;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** One thread for all delays. It ends while there are none. */
final class Timers {
    private static final ScheduledThreadPoolExecutor THREAD =
            new ScheduledThreadPoolExecutor(1, task -> Threads.daemon("timer", task));

    static {
        THREAD.setRemoveOnCancelPolicy(true);
        THREAD.setKeepAliveTime(60, SECONDS);
        THREAD.allowCoreThreadTimeOut(true);
    }

    private Timers() {}

    /** The action must not block. */
    static Future<?> after(long nanos, Runnable action) {
        return THREAD.schedule(action, nanos, NANOSECONDS);
    }
}
