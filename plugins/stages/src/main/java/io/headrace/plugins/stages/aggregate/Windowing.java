package io.headrace.plugins.stages.aggregate;

import org.jspecify.annotations.Nullable;

/** Decides which windows of the current group a time belongs to, and sets the timers that close them. Times are in microseconds. */
interface Windowing {
    /** A window's bounds. The end is left out. */
    record Span(long start, long end) {}

    /** Adds the sampled record to its windows. Returns false, and changes nothing, if the record is late. */
    boolean add(long micros);

    /** For a window's timer. Returns the window's bounds if it is now over, and otherwise null. */
    @Nullable
    Span end(long id, long timerMicros);
}
