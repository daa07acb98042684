package io.headrace.kit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Threads that do not keep the JVM alive, and waiting on them. */
public final class Threads {
    private Threads() {}

    public static Thread daemon(String name, Runnable task) {
        return daemon(name, 0, task);
    }

    /** A {@code stackBytes} of 0 stands for the JVM's default. */
    public static Thread daemon(String name, long stackBytes, Runnable task) {
        Thread thread = new Thread(null, task, "headrace-" + name, stackBytes);
        thread.setDaemon(true);
        return thread;
    }

    /** One thread for delayed tasks, which ends after a minute without any. A cancelled task leaves its queue at once. */
    public static ScheduledExecutorService timer(String name) {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> daemon(name, task));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(1, TimeUnit.MINUTES);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    /** Whoever makes {@code isOver} true must unpark the thread. */
    public static void pause(long nanos, BooleanSupplier isOver) {
        for (long end = System.nanoTime() + nanos; !isOver.getAsBoolean() && end - System.nanoTime() > 0; ) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
    }

    /** Returns whether the work ended in time, whether or not it succeeded. */
    public static boolean await(Future<?> work, Duration patience) {
        try {
            work.get(patience.toNanos(), NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            // The result below says which.
        }
        return work.isDone();
    }

    /** Returns whether the thread ended in time. */
    public static boolean join(Thread thread, Duration patience) {
        try {
            thread.join(Math.max(1, patience.toMillis()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }
}
