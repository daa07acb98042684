package io.headrace.kit;

import java.time.Duration;

/** Pauses between tries that start at {@code first} and double up to {@code longest}. The caller counts the tries. */
public record Backoff(Duration first, Duration longest) {
    /** Enough to take a millisecond past any useful pause, and too few to overflow. */
    private static final int MAX_DOUBLINGS = 24;

    public static Backoff ofMillis(long first, long longest) {
        return new Backoff(Duration.ofMillis(first), Duration.ofMillis(longest));
    }

    /** The pause once this many retries have failed.  */
    public Duration pause(long retries) {
        return within(first.multipliedBy(1L << Math.min(retries, MAX_DOUBLINGS)));
    }

    /** The same, unless the other side has asked for a longer pause. */
    public Duration pause(long retries, Duration asked) {
        return longer(asked, pause(retries));
    }

    /** The nearest pause that is neither over {@code longest} nor, above all, under {@code first}. */
    public Duration within(Duration pause) {
        return longer(first, pause.compareTo(longest) < 0 ? pause : longest);
    }

    private static Duration longer(Duration one, Duration other) {
        return one.compareTo(other) > 0 ? one : other;
    }
}
