package io.headrace.engine;

import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Setting;
import java.time.Duration;

/**
 * The config's {@code limits}, which bound the memory that senders can make a server use. A refusal names the limit.
 */
public record Limits(
        @Setting(
                doc = "Largest request body or TCP line, after decompression.",
                fallback = "32MiB",
                min = "1",
                max = "512MiB")
        ByteSize requestBytes,

        @Setting(
                doc = "Memory for all bodies in flight. At least 6 times requestBytes.",
                fallback = "256MiB",
                min = "1MiB")
        ByteSize inFlightBytes,

        @Setting(
                doc = "Memory for the records that all flows are working on. Flows wait their turn for it.",
                fallback = "128MiB",
                min = "1MiB")
        ByteSize flowBytes,

        @Setting(
                doc = "Deepest nesting of arrays and objects in a record.",
                fallback = "512",
                min = "1",
                max = "100000")
        int nesting,

        @Setting(doc = "Most bytes of attributes on one record.", fallback = "256KiB", min = "1KiB", max = "16MiB")
        ByteSize attributeBytes,

        @Setting(doc = "Most open connections over all ingest listeners.", fallback = "10000", min = "1")
        int connections,

        @Setting(doc = "Most streams in the journal.", fallback = "10000", min = "1")
        int streams,

        @Setting(doc = "Most TCP producers whose place is remembered.", fallback = "100000", min = "1")
        int producers,

        @Setting(
                doc = "How many of the latest idempotency keys are remembered.",
                fallback = "1000000",
                min = "1",
                max = "32000000")
        int idempotencyKeys,

        @Setting(doc = "How long a request body or a long TCP line may take to arrive.", fallback = "60s", min = "1ms")
        Duration bodyTimeout,

        @Setting(doc = "How long an HTTP connection may go without a new request.", fallback = "5m", min = "1ms")
        Duration idleTimeout) {

    /**
     * A body, its decompressed form and its records can be held at once. Records can take twice the
     * body's bytes when they are tiny, and large buffers get three quarters of the budget.
     */
    private static final int MIN_REQUESTS_IN_FLIGHT = 6;

    public Limits {
        if (inFlightBytes.bytes() < MIN_REQUESTS_IN_FLIGHT * requestBytes.bytes()) {
            throw new IllegalArgumentException(
                    "inFlightBytes is %s, too little to take in a request of %s. Raise it to %s, or lower requestBytes."
                            .formatted(
                                    inFlightBytes,
                                    requestBytes,
                                    new ByteSize(MIN_REQUESTS_IN_FLIGHT * requestBytes.bytes())));
        }
    }

    /** The most bytes that one request, message or record may have. */
    public int maxRequestBytes() {
        return Math.toIntExact(requestBytes.bytes());
    }
}
