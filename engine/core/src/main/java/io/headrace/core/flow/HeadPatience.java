package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * How long the {@link HeadReader} may wait for one flow to get memory. When many busy flows share the budget, each causes a
 * little of the waiting, and one reader goes on serving them all. A flow that causes much of it is left behind.
 */
final class HeadPatience {
    private static final long MOST_NANOS = MILLISECONDS.toNanos(250);

    /** A flow may cause a quarter of the time to be spent waiting. */
    private static final int RECOVERY_FACTOR = 3;

    private long spentNanos;
    private long changedNanos = System.nanoTime();
    private boolean isWaiting;

    /** Notes that the reader is waiting, and returns whether it may go on waiting. */
    boolean mayWait(long nowNanos) {
        settle(nowNanos);
        isWaiting = true;
        return spentNanos < MOST_NANOS;
    }

    boolean isWaiting() {
        return isWaiting;
    }

    void endWait(long nowNanos) {
        settle(nowNanos);
        isWaiting = false;
    }

    private void settle(long nowNanos) {
        long elapsed = nowNanos - changedNanos;
        spentNanos = isWaiting ? spentNanos + elapsed : Math.max(0, spentNanos - elapsed / RECOVERY_FACTOR);
        changedNanos = nowNanos;
    }
}
