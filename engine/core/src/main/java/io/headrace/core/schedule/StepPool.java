package io.headrace.core.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.kit.Threads;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks in order of arrival, a fixed number at a time. A task that takes long stops counting towards that number, so
 * a blocked task keeps no other waiting. Safe for any thread.
 *
 * <p>The JDK's pools do not fit. A {@code ThreadPoolExecutor} spreads even a trickle of tasks over all of its threads, so
 * none ever ends, and a {@code ForkJoinPool} has to be told before a task blocks.
 */
public final class StepPool implements Executor, AutoCloseable {
    /** Far longer than an ordinary task takes on a busy machine, so that load alone adds no threads. */
    private static final long BLOCKED_NANOS = MILLISECONDS.toNanos(200);

    private static final long IDLE_NANOS = SECONDS.toNanos(30);

    private final ArrayDeque<Runnable> queue = new ArrayDeque<>();

    /** The thread that rested last works next, which keeps its caches warm and lets the others end. */
    private final ArrayDeque<PoolThread> idle = new ArrayDeque<>();

    /** The threads whose tasks count towards the width. */
    private final Set<PoolThread> running = new HashSet<>();

    private final String name;
    private final int width;
    private int started;
    private boolean isReviewDue;
    private volatile boolean isClosed;

    public StepPool(String name, int width) {
        this.name = name;
        this.width = width;
    }

    @Override
    public synchronized void execute(Runnable task) {
        queue.addLast(task);
        dispatch();
    }

    /** Ends each thread once it has nothing to do. Tasks that come later still run. */
    @Override
    public synchronized void close() {
        isClosed = true;
        idle.forEach(each -> LockSupport.unpark(each.thread));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A review is never cancelled.
    private void dispatch() {
        for (boolean hasThreads = true; hasThreads && !queue.isEmpty() && running.size() < width; ) {
            PoolThread next = idle.isEmpty() ? new PoolThread() : idle.removeLast();
            next.sinceNanos = System.nanoTime();
            next.task = queue.getFirst();
            hasThreads = next.rouse();
            if (hasThreads) {
                queue.removeFirst();
                running.add(next);
            }
        }
        if (!queue.isEmpty() && !isReviewDue) {
            isReviewDue = true;
            Timers.after(BLOCKED_NANOS / 4, this::review);
        }
    }

    private synchronized void review() {
        isReviewDue = false;
        long now = System.nanoTime();
        running.removeIf(each -> now - each.sinceNanos > BLOCKED_NANOS);
        dispatch();
    }

    private synchronized void rest(PoolThread finished) {
        finished.task = null;
        running.remove(finished);
        idle.addLast(finished);
        dispatch();
    }

    /** Returns false if the thread has just been given a task. */
    private synchronized boolean retire(PoolThread resting) {
        return idle.remove(resting);
    }

    private final class PoolThread {
        final Thread thread = Threads.daemon(name + "-" + ++started, this::work);
        long sinceNanos;
        volatile @Nullable Runnable task;

        /** Returns false if the system allows no more threads. The task then waits for a thread to come free. */
        boolean rouse() {
            if (thread.getState() == Thread.State.NEW) {
                try {
                    thread.start();
                } catch (OutOfMemoryError atTheLimit) {
                    return false;
                }
            } else if (!thread.equals(Thread.currentThread())) {
                LockSupport.unpark(thread);
            }
            return true;
        }

        private void work() {
            while (runTask() || !retire(this)) {
                boolean unused = Thread.interrupted(); // A task's interrupt is not for the next one.
                Threads.pause(IDLE_NANOS, this::mustGetUp);
            }
        }

        private boolean mustGetUp() {
            return task != null || isClosed;
        }

        private boolean runTask() {
            Runnable next = task;
            if (next == null) {
                return false;
            }
            try {
                next.run();
            } catch (RuntimeException | Error e) {
                LoggerFactory.getLogger(StepPool.class).error("This is a fault in Headrace", e);
            }
            rest(this);
            return true;
        }
    }
}
