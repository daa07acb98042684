package io.headrace.engine;

/** Limits that are a share of the heap, for work whose result can be far larger than the record that it starts from. */
public final class HeapShare {
    /**
     * The most that a stage may build from one record. Its thread also holds the record and a copy of the result,
     * and other flows need room too. A larger heap raises the limit, so no fixed number refuses what a machine could handle.
     */
    private static final long BYTES = part(8);

    private HeapShare() {}

    /** The heap's size divided by {@code parts}, and at most 1 GiB. */
    public static int part(int parts) {
        return (int) Math.min(Runtime.getRuntime().maxMemory() / parts, 1 << 30);
    }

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
