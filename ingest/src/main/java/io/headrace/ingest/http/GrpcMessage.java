package io.headrace.ingest.http;

import io.headrace.core.memory.BufferPool;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.ingest.ByteBufView;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/**
 * Gathers a gRPC call's one message from its frames, in memory from the pool. The message has a prefix: byte 0 is 1 if
 * the message is compressed, and bytes 1-4 are its length, big-endian.
 */
final class GrpcMessage implements AutoCloseable {
    static final int PREFIX_BYTES = 5;

    private final ByteBuffer prefix = ByteBuffer.allocate(PREFIX_BYTES);
    private final ByteBufView view = new ByteBufView();
    private final GrowingBuffer bytes;
    private final Limits limits;

    GrpcMessage(BufferPool pool, Limits limits) {
        this.bytes = new GrowingBuffer(pool);
        this.limits = limits;
    }

    /** Takes a frame's data, or throws a {@link HeadraceException}. */
    void append(ByteBuf data) {
        while (prefix.hasRemaining() && data.isReadable()) {
            prefix.put(data.readByte());
        }
        if (prefix.hasRemaining()) {
            return;
        }
        if (declaredLength() > limits.maxRequestBytes()) {
            throw new HeadraceException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The message is over limits.requestBytes (" + limits.requestBytes()
                            + "). Export smaller batches, or raise the limit.");
        }
        if ((prefix.get(0) & ~1) != 0 || data.readableBytes() > declaredLength() - bytes.length()) {
            throw new HeadraceException(
                    ErrorCode.PROTOCOL_INVALID,
                    "The call is not one gRPC message. Send each message in a call of its own.");
        }
        if (data.isReadable()) {
            bytes.append(view.of(data), data.readerIndex(), data.readableBytes(), (int) declaredLength());
        }
    }

    int length() {
        return bytes.length();
    }

    boolean isCompressed() {
        return prefix.get(0) == 1;
    }

    /** Hands the message to a new owner, or throws a {@link HeadraceException} if some of it is missing. */
    GrowingBuffer takeWhole() {
        if (prefix.hasRemaining() || bytes.length() < declaredLength()) {
            throw new HeadraceException(
                    ErrorCode.BODY_CUT_OFF, "The call ended before its message did. Send it again, whole.");
        }
        return bytes.move();
    }

    @Override
    public void close() {
        bytes.close();
    }

    private long declaredLength() {
        return Integer.toUnsignedLong(prefix.getInt(1));
    }
}
