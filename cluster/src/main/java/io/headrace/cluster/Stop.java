package io.headrace.cluster;

/** A reason for a cluster flow to stop that trying again would not remove. */
final class Stop extends RuntimeException {
    Stop(String causeAndFix) {
        super(causeAndFix, null, false, false);
    }
}
