package io.headrace.core.metrics;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Picks the few records of a batch that are timed, since reading the clock costs as much as a simple stage. Every record
 * has the same chance, so the weighted times add up to a fair estimate of the whole. For one thread at a time.
 */
public final class Sampler {
    private static final int TIMED_IN_A_BATCH = 4;
    private static final int LONGEST_STRIDE = 128;

    private int stride = 1;
    private int left;

    public void beginBatch(int records) {
        stride = Math.min(LONGEST_STRIDE, 1 + records / TIMED_IN_A_BATCH);
        left = stride == 1 ? 0 : ThreadLocalRandom.current().nextInt(stride);
    }

    /** How many records the next one's time stands for, or 0 if it is not to be timed. */
    public int nextWeight() {
        if (left > 0) {
            left--;
            return 0;
        }
        left = stride - 1;
        return stride;
    }
}
