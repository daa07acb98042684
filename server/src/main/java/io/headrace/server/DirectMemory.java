package io.headrace.server;

import io.headrace.engine.Limits;
import io.headrace.engine.config.ByteSize;
import io.netty.util.internal.PlatformDependent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shares out off-heap memory when the JVM has been given a cap on it. */
final class DirectMemory {
    /** A replay holds a block and its output. */
    private static final long REPLAY_BYTES = 2 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(DirectMemory.class);

    private DirectMemory() {}

    /** Bodies get at most three eighths, which leaves room for sockets' buffers, idempotency keys, flows and replays. */
    static long forBodies(Limits limits) {
        long share = PlatformDependent.maxDirectMemory() / 8 * 3;
        if (share < limits.inFlightBytes().bytes()) {
            LOG.warn(
                    "Direct memory is capped at {}, so bodies in flight get {} rather than limits.inFlightBytes.",
                    new ByteSize(PlatformDependent.maxDirectMemory()),
                    new ByteSize(share));
        }
        return Math.min(share, limits.inFlightBytes().bytes());
    }

    /** Flows get at most a quarter. */
    static long forFlows(Limits limits) {
        return Math.min(
                PlatformDependent.maxDirectMemory() / 4, limits.flowBytes().bytes());
    }

    static long mostReplays() {
        return Math.max(1, PlatformDependent.maxDirectMemory() / 8 / REPLAY_BYTES);
    }
}
