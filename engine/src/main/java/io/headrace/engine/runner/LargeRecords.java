package io.headrace.engine.runner;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.memory.HeapShare;
import org.jspecify.annotations.Nullable;

/**
 * Makes all the threads in the process take turns at records that are large for the heap. The limits on one record
 * would not protect the heap if every flow that reads a large record could work on it at the same moment.
 */
final class LargeRecords {
    /** A slot with this many bytes has a large record. It is 512 KiB with a heap of 256 MiB, and no slot of ordinary records reaches it. */
    private static final long SLOT_BYTES = Math.max(512 << 10, HeapShare.part(512));

    /** A turn that lasts longer is taken over, so that a flow that is stuck or waiting does not hold up the others. */
    private static final long TURN_NANOS = SECONDS.toNanos(10);

    private static final Object LOCK = new Object();
    private static @Nullable Thread holder;
    private static long takenNanos;

    private LargeRecords() {}

    /** Waits for the calling thread's turn if the slot has a large record. Call {@link #leave} afterwards if it returns true. */
    static boolean enter(Slot slot) {
        if (Math.max(slot.input.length(), slot.output.length()) < SLOT_BYTES) {
            return false;
        }
        synchronized (LOCK) {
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

    static void leave() {
        synchronized (LOCK) {
            if (Thread.currentThread().equals(holder)) {
                holder = null;
                LOCK.notifyAll();
            }
        }
    }
}
