package io.headrace.broker.wire;

import io.headrace.core.memory.BufferPool;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.ingest.ByteBufView;
import io.netty.buffer.ByteBuf;
import org.apache.kafka.common.protocol.ApiKeys;

/** Gathers one connection's requests, each of which follows its size, in memory from the pool. */
final class Frames {
    private static final int MAX_STRANGER_BYTES = 64 << 10;

    /** Requests other than produce are read into objects on the heap. */
    private static final int MAX_OTHER_BYTES = 1 << 20;

    final GrowingBuffer frame;

    private final ByteBufView view = new ByteBufView();
    private final Limits limits;
    private int size;
    private int sizeBytes;

    Frames(BufferPool pool, Limits limits) {
        this.frame = new GrowingBuffer(pool);
        this.limits = limits;
    }

    boolean isBetweenFrames() {
        return sizeBytes == 0;
    }

    /** Takes bytes until a frame is whole, and returns whether it is. After {@code OVERLOADED} it can be offered the rest again. */
    boolean read(ByteBuf input, boolean isStranger) {
        for (; sizeBytes < Integer.BYTES && input.isReadable(); sizeBytes++) {
            size = (size << Byte.SIZE) | input.readUnsignedByte();
        }
        if (sizeBytes < Integer.BYTES) {
            return false;
        }
        if (size < 0 || size > limits.maxRequestBytes()) {
            throw new HeadraceException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "A request is over limits.requestBytes (" + limits.requestBytes()
                            + "). Send smaller batches, or raise the limit."
                            + " If the client speaks TLS or HTTP, it has the wrong port or settings.");
        }
        if (isStranger && size > MAX_STRANGER_BYTES) {
            throw new HeadraceException(
                    ErrorCode.UNAUTHORIZED, "This listener needs a token. Give one as the password of SASL/PLAIN.");
        }
        int count = Math.min(input.readableBytes(), size - frame.length());
        frame.append(view.of(input), input.readerIndex(), count, size);
        input.skipBytes(count);
        if (size > MAX_OTHER_BYTES
                && frame.length() >= Short.BYTES
                && frame.bytes().getShort(0) != ApiKeys.PRODUCE.id) {
            throw new HeadraceException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "A request that carries no records is over 1MiB. Name fewer topics in one request.");
        }
        return frame.length() == size;
    }

    /** Drops the frame, whole or not. */
    void clear() {
        frame.close();
        size = 0;
        sizeBytes = 0;
    }
}
