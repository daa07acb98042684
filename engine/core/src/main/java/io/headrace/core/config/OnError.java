package io.headrace.core.config;

/** What becomes of a record that a stage or target cannot handle. */
public enum OnError {
    KEEP,
    DISCARD,
    STOP
}
