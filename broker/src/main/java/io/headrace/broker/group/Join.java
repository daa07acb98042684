package io.headrace.broker.group;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's request to be in a group's next generation.
 *
 * @param memberId empty for a consumer that has none yet
 * @param instanceId the name that a static member keeps across its restarts
 * @param asksForId whether a new consumer is first given its id and then joins again, so that a lost answer leaves no member behind
 * @param protocols the member's subscription under each assignor that it supports, the preferred one first
 */
public record Join(
        String memberId,
        @Nullable String instanceId,
        boolean asksForId,
        String clientId,
        String host,
        Duration sessionTimeout,
        Duration rebalanceTimeout,
        String protocolType,
        Map<String, ByteBuffer> protocols) {
    /** A guess at what a member takes of the heap, and at what each of its protocols adds to the text and bytes in it. */
    private static final int MEMBER_BYTES = 1024;

    private static final int PROTOCOL_BYTES = 160;

    long heapBytes() {
        return MEMBER_BYTES
                + 2L
                        * (clientId.length()
                                + protocolType.length()
                                + String.valueOf(instanceId).length())
                + protocols.entrySet().stream()
                        .mapToLong(each -> PROTOCOL_BYTES
                                + 2L * each.getKey().length()
                                + each.getValue().remaining())
                        .sum();
    }
}
