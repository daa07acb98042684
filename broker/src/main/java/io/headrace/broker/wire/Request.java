package io.headrace.broker.wire;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.jspecify.annotations.Nullable;

/**
 * A request's header and body.
 *
 * @param body null for a produce request, which is read in place, and for ApiVersions in a version that is not offered
 */
record Request(
        ApiKeys key,
        short version,
        int correlationId,
        String clientId,
        @Nullable ApiMessage body) {
    private static final int FIXED_HEADER_BYTES = 8;

    /** Throws a {@link HeadraceException} if the request cannot be answered. It leaves the buffer after what it has read. */
    static Request read(ByteBuffer frame) {
        if (frame.remaining() < FIXED_HEADER_BYTES || !ApiKeys.hasId(frame.getShort(0))) {
            throw new HeadraceException(
                    ErrorCode.PROTOCOL_INVALID,
                    "The client does not speak Kafka's protocol. Check that it has the right port.");
        }
        ApiKeys key = ApiKeys.forId(frame.getShort(0));
        short version = frame.getShort(Short.BYTES);
        if (!Calls.isOffered(key.id, version)) {
            if (key == ApiKeys.API_VERSIONS) {
                return new Request(key, version, frame.getInt(2 * Short.BYTES), "", null);
            }
            throw new HeadraceException(
                    ErrorCode.PROTOCOL_INVALID,
                    "Version " + version + " of " + key.name
                            + " is not offered. Use a client made for Kafka 1.0 or later, and let it ask for the broker's versions.");
        }
        try {
            ByteBufferAccessor input = new ByteBufferAccessor(frame);
            RequestHeaderData header = new RequestHeaderData(input, key.requestHeaderVersion(version));
            ApiMessage body = key == ApiKeys.PRODUCE ? null : key.messageType.newRequest();
            if (body != null) {
                body.read(input, version);
            }
            return new Request(key, version, header.correlationId(), requireNonNullElse(header.clientId(), ""), body);
        } catch (RuntimeException e) { // Kafka's readers throw this very class.
            throw malformed(key);
        }
    }

    static HeadraceException malformed(ApiKeys key) {
        return new HeadraceException(
                ErrorCode.PROTOCOL_INVALID,
                "A " + key.name
                        + " request is malformed, or names too many partitions. Check the client that sent it.");
    }

    Answer answer(ApiMessage result) {
        return Answer.of(correlationId, result, version);
    }
}
