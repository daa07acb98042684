package io.headrace.engine.flow;

import io.headrace.engine.value.TextBuffer;

/**
 * A stage's memory: values by key, and timers. The engine keeps it on disk, and rebuilds it from the journal after a crash or a
 * rewind. So a stage must derive it from its records and from {@link #now} alone, and keep nothing else from call to call.
 *
 * <p>Keys and values are any bytes, and are copied. Times are microseconds since 1970. Use it only within the engine's calls to
 * the stage.
 */
public interface KeyedState {
    /** Is shown entries in the order of their keys' unsigned bytes. The buffers are valid only during the call. */
    @FunctionalInterface
    interface EntryVisitor {
        /** Returns false to stop. It may read and change the state, but is not shown those changes. */
        boolean visit(TextBuffer key, TextBuffer value);
    }

    /** The stage's clock, which never goes back. It is the journal's time, unless the stage {@link StateSpec#hasOwnClock}. */
    long now();

    /** Replaces the content of {@code value} with the key's value, and returns whether there is one. */
    boolean get(TextBuffer key, TextBuffer value);

    void put(TextBuffer key, TextBuffer value);

    /** Stores a value that vanishes once {@link #now} reaches {@code expiryMicros}. This costs far less than a timer. */
    void put(TextBuffer key, TextBuffer value, long expiryMicros);

    void remove(TextBuffer key);

    /** Visits the entries whose keys start with these bytes. */
    void scan(TextBuffer prefix, EntryVisitor visitor);

    /** Has {@link Stage.Stateful#onTimer} called once {@link #now} reaches this time. Setting the same timer again changes nothing. */
    void setTimer(TextBuffer key, long micros);

    void cancelTimer(TextBuffer key, long micros);

    /**
     * Moves the stage's own clock, unless it is further already. While the stage makes no such call, the engine lets the clock
     * run on from there to the next timer.
     */
    void advanceTo(long micros);
}
