package io.headrace.core.flow;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAccumulator;

/** How far each step of a flow has counted its records, so that a retry does not look like progress. Safe for any thread. */
final class CountedMarks {
    private final Map<String, LongAccumulator> highest = new ConcurrentHashMap<>();
    private final Map<String, Long> beforeAttempt = new ConcurrentHashMap<>();
    private int generation;

    /** A rewind delivers its records anew, so those count again. */
    synchronized void beginAttempt(int newGeneration) {
        if (newGeneration != generation) {
            generation = newGeneration;
            highest.clear();
            beforeAttempt.clear();
        }
        highest.forEach((step, position) -> beforeAttempt.put(step, position.get()));
    }

    /** The last position that the step counted in an earlier attempt. */
    long retriedThrough(String step) {
        return beforeAttempt.getOrDefault(step, 0L);
    }

    /** Where the step notes the positions that it has counted. */
    LongAccumulator of(String step) {
        return highest.computeIfAbsent(step, unused -> new LongAccumulator(Math::max, 0));
    }
}
