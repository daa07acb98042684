package io.headrace.broker.wire;

import io.headrace.broker.records.ProducedBatch;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.memory.GrowingBuffer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyCodec;

/** Decompresses the batches of one request into memory from the pool, up to {@code limits.requestBytes} in all. For one thread. */
final class Decompression {
    private static final int PIECE_BYTES = 16 << 10;
    private static final ByteBuffer SNAPPY_STREAM = ByteBuffer.wrap(SnappyCodec.getMagicHeader());

    private final GrowingBuffer out;
    private final BufferPool pool;
    private final Limits limits;
    private final byte[] piece = new byte[PIECE_BYTES];

    Decompression(GrowingBuffer out, BufferPool pool, Limits limits) {
        this.out = out;
        this.pool = pool;
        this.limits = limits;
    }

    /** Appends the batch's records to the output. */
    void append(ProducedBatch batch) {
        try {
            CompressionType type = CompressionType.forId(batch.compression());
            if (type == CompressionType.SNAPPY) {
                appendSnappy(batch.body());
                return;
            }
            try (InputStream in = Compression.of(type)
                    .build()
                    .wrapForInput(batch.body(), RecordBatch.MAGIC_VALUE_V2, BufferSupplier.NO_CACHING)) {
                UnsafeBuffer view = new UnsafeBuffer(piece);
                for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
                    requireRoom(count);
                    out.append(view, 0, count, limits.maxRequestBytes());
                }
            }
        } catch (HeadraceException refusal) {
            throw refusal;
        } catch (IOException | RuntimeException e) { // Each library has exceptions of its own for bad data.
            throw new InvalidRecordException("The batch cannot be decompressed. Check the client that wrote it.");
        }
    }

    /** Snappy's own stream takes as much heap as the data claims to need. Java clients send sized blocks after a header, and others one block. */
    private void appendSnappy(ByteBuffer body) throws IOException {
        if (body.remaining() < SnappyCodec.headerSize()
                || !body.slice(0, SNAPPY_STREAM.remaining()).equals(SNAPPY_STREAM)) {
            appendSnappyBlock(body);
            return;
        }
        for (body.position(SnappyCodec.headerSize()); body.hasRemaining(); ) {
            int length = body.getInt();
            appendSnappyBlock(body.slice(body.position(), length));
            body.position(body.position() + length);
        }
    }

    private void appendSnappyBlock(ByteBuffer block) throws IOException {
        int length = Snappy.uncompressedLength(block);
        requireRoom(Integer.toUnsignedLong(length));
        UnsafeBuffer plain = pool.borrow(length);
        try {
            out.append(
                    plain, 0, Snappy.uncompress(block, plain.byteBuffer().slice(0, length)), limits.maxRequestBytes());
        } finally {
            pool.giveBack(plain);
        }
    }

    private void requireRoom(long more) {
        if (out.length() + more > limits.maxRequestBytes()) {
            throw new HeadraceException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The request's records are over limits.requestBytes (" + limits.requestBytes()
                            + ") once decompressed. Send smaller batches, or raise the limit.");
        }
    }
}
