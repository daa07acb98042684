package io.headrace.kit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.HeapShare;
import org.jspecify.annotations.Nullable;

/**
 * Makes all the threads in the process take turns at records that are large for the heap. The limits on one record
 * would not protect the heap if every flow that reads a large record could work on it at the same moment. An instance
 * is for one thread, and closing it ends the turn if it took one.
 */
public final class LargeRecordTurn implements AutoCloseable {
    /** It is 512 KiB with a heap of 256 MiB. No batch of ordinary records in a flow's ring reaches it. */
    private static final long LARGE_BYTES = Math.max(512 << 10, HeapShare.part(512));

    /** A turn that lasts longer is taken over, so that a flow that is stuck or waiting does not hold up the others. */
    private static final long TURN_NANOS = SECONDS.toNanos(10);

    private static final Object LOCK = new Object();
    private static @Nullable Thread holder;
    private static long takenNanos;

    private boolean isTaken;

    public static boolean isLarge(int bytes) {
        return bytes >= LARGE_BYTES;
    }

    /** Returns whether this many bytes are large. If so, it first waits for the calling thread's turn. */
    public boolean takeFor(int bytes) {
        if (isLarge(bytes) && !isTaken) {
            isTaken = take();
        }
        return isLarge(bytes);
    }

    @Override
    public void close() {
        if (isTaken) {
            isTaken = false;
            leave();
        }
    }

    /** Returns false if the thread has the turn already, through another instance. */
    private static boolean take() {
        synchronized (LOCK) {
            if (Thread.currentThread().equals(holder)) {
                return false;
            }
            try {
                while (holder != null && System.nanoTime() - takenNanos < TURN_NANOS) {
                    NANOSECONDS.timedWait(LOCK, takenNanos + TURN_NANOS - System.nanoTime());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            holder = Thread.currentThread();
            takenNanos = System.nanoTime();
            return true;
        }
    }

    private static void leave() {
        synchronized (LOCK) {
            if (Thread.currentThread().equals(holder)) {
                holder = null;
                LOCK.notifyAll();
            }
        }
    }
}
