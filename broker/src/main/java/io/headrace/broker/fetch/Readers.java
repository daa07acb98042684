package io.headrace.broker.fetch;

import io.headrace.core.consumer.Consumers;
import io.headrace.core.memory.BufferPool;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;

/** The threads that read the journal for consumers, and the cursors that are kept between one fetch and the next. Safe for any thread. */
public final class Readers implements AutoCloseable {
    private static final int MAX_IDLE_CURSORS = 128;

    /** A cursor keeps its segment's file open, even after retention has deleted it. */
    private static final Duration IDLE_TIME = Duration.ofSeconds(5);

    final Consumers consumers;
    final BufferPool pool;
    private final String journalId;
    private final ScheduledExecutorService threads =
            threads("headrace-fetch", Math.max(2, Runtime.getRuntime().availableProcessors() / 2));
    private final ScheduledExecutorService slowThread = threads("headrace-seek", 1);
    private final ArrayDeque<StreamCursor> idle = new ArrayDeque<>();
    private boolean isSweepDue;

    public Readers(Consumers consumers, BufferPool pool, String journalId) {
        this.consumers = consumers;
        this.pool = pool;
        this.journalId = journalId;
    }

    /** For work that can take seconds, and must not hold up fetches. */
    public Executor slowThread() {
        return slowThread;
    }

    void execute(Runnable read) {
        threads.execute(read);
    }

    void later(Duration delay, Runnable task) {
        var unused = threads.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    boolean isClosed() {
        return threads.isShutdown();
    }

    /** A cursor that has not passed this sequence. Give it back or close it. */
    StreamCursor take(String stream, long seq) throws IOException {
        synchronized (this) {
            for (Iterator<StreamCursor> newestFirst = idle.descendingIterator(); newestFirst.hasNext(); ) {
                StreamCursor cursor = newestFirst.next();
                if (cursor.isJustBefore(stream, seq)) {
                    newestFirst.remove();
                    return cursor;
                }
            }
        }
        return new StreamCursor(stream, seq, consumers, journalId);
    }

    synchronized void giveBack(StreamCursor cursor) {
        cursor.idleSinceNanos = System.nanoTime();
        idle.add(cursor);
        if (idle.size() > MAX_IDLE_CURSORS || isClosed()) {
            CloseHelper.quietClose(idle.remove());
        }
        sweepLater();
    }

    /** Waits for the reads that have begun, since the journal closes next. */
    @Override
    public void close() throws InterruptedException {
        threads.shutdown();
        slowThread.shutdown();
        threads.awaitTermination(1, TimeUnit.SECONDS);
        slowThread.awaitTermination(1, TimeUnit.SECONDS);
        synchronized (this) {
            CloseHelper.quietCloseAll(idle);
            idle.clear();
        }
    }

    private void sweepLater() {
        if (!isSweepDue && !idle.isEmpty()) {
            isSweepDue = true;
            later(Duration.ofSeconds(1), this::sweep);
        }
    }

    private synchronized void sweep() {
        isSweepDue = false;
        while (!idle.isEmpty() && System.nanoTime() - idle.element().idleSinceNanos > IDLE_TIME.toNanos()) {
            CloseHelper.quietClose(idle.remove());
        }
        sweepLater();
    }

    /** Tasks that come after a close are dropped, because the sequencer's thread is among those that hand them in. */
    private static ScheduledExecutorService threads(String name, int count) {
        ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(
                count, new DefaultThreadFactory(name, true), new ThreadPoolExecutor.DiscardPolicy());
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        return executor;
    }
}
