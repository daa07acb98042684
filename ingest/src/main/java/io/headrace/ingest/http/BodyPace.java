package io.headrace.ingest.http;

import io.headrace.core.memory.BufferPool;
import java.time.Duration;

/** Judges whether a request's body is arriving fast enough to keep the memory it holds. */
final class BodyPace {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

    /** While memory is scarce, a body that gains less than this between checks makes way for faster ones. */
    private static final int LEAST_GAIN_BYTES = 64 << 10;

    private final Duration timeout;
    private final BufferPool pool;
    private long startNanos;
    private int lastLength;

    BodyPace(Duration timeout, BufferPool pool) {
        this.timeout = timeout;
        this.pool = pool;
    }

    void start() {
        startNanos = System.nanoTime();
        lastLength = 0;
    }

    Duration checkInterval() {
        return timeout.compareTo(CHECK_INTERVAL) < 0 ? timeout : CHECK_INTERVAL;
    }

    boolean isOverdue() {
        return System.nanoTime() - startNanos >= timeout.toNanos();
    }

    /** Asked once each interval, with the body's length so far. */
    boolean mustMakeWay(int length) {
        int gain = length - lastLength;
        lastLength = length;
        return length > 0 && gain < LEAST_GAIN_BYTES && pool.isScarce();
    }
}
