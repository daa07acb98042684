package io.headrace.engine.memory;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.RecordFault;

/** The limit on what a stage may build on the heap from one record, where the result can be far larger than the record. */
public final class HeapShare {
    /**
     * An eighth of the heap. Several stage threads may each build that much at once, and each also holds the record
     * and a copy of the result. A larger heap raises the limit, so no fixed number refuses what a machine could handle.
     */
    private static final long BYTES = Runtime.getRuntime().maxMemory() / 8;

    private HeapShare() {}

    /** Fails the record if {@code bytes} is over the limit. {@code what} starts the message, as in "The flattened record". */
    public static void require(long bytes, String what) {
        if (bytes > BYTES) {
            throw new RecordFault(
                    ErrorCode.RECORD_TOO_LARGE.name(),
                    what + " would take more than an eighth of the Java heap (" + (BYTES >> 20)
                            + " MiB). Split the record in an earlier stage, or raise -Xmx in JAVA_OPTS.");
        }
    }
}
