package io.headrace.kit.queue;

/** Where a source that has no position yet starts among the messages that a broker retains. */
public enum FirstStart {
    EARLIEST,
    LATEST
}
