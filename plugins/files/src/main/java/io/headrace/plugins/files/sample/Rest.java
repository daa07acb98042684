package io.headrace.plugins.files.sample;

import java.time.Duration;

/** The wait between a source's rounds. The engine may poll before a pause is over, so a source must ask. For one thread. */
final class Rest {
    /** A source that has nothing more to do is still polled, and a stop wakes it at once. */
    static final Duration IDLE = Duration.ofMinutes(1);

    private long endNanos = System.nanoTime();

    void begin(Duration length) {
        endNanos = System.nanoTime() + length.toNanos();
    }

    boolean isOver() {
        return left().isZero();
    }

    Duration left() {
        return Duration.ofNanos(Math.max(0, endNanos - System.nanoTime()));
    }
}
