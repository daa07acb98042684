package io.headrace.storage;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import io.headrace.core.block.Block;
import java.nio.ByteBuffer;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Compresses and decompresses blocks. It takes no memory until it is used. A result is valid until the next call. For one thread. */
final class BlockCodec implements AutoCloseable {
    /** Level 3, zstd's default, takes a third more time for a few percent of the size. */
    private static final int LEVEL = 1;

    /** With no shorter matches, records decompress up to 6% faster, and are no larger. */
    private static final int LEAST_MATCH_BYTES = 7;

    private @Nullable ZstdCompressCtx compressor;
    private @Nullable ZstdDecompressCtx decompressor;
    private @Nullable ByteBuffer memory;

    /** Returns the block itself if compression would not make it smaller. */
    Block compress(Block plain) {
        if (compressor == null) {
            compressor = new ZstdCompressCtx().setLevel(LEVEL).setMinMatch(LEAST_MATCH_BYTES);
        }
        int most = (int) Zstd.compressBound(plain.bodyLength());
        ByteBuffer out = roomFor(most);
        int length = compressor.compressDirectByteBuffer(
                out, Block.HEADER_BYTES, most, plain.bytes().byteBuffer(), plain.bodyOffset(), plain.bodyLength());
        return length < plain.bodyLength()
                ? new Block(out).takeHeaderOf(plain, Block.COMPRESSED_VERSION, length)
                : plain;
    }

    /** Returns null if the body is not a zstd frame that fits a block. */
    @Nullable
    Block decompress(Block compressed) {
        ByteBuffer in = compressed.bytes().byteBuffer().duplicate().clear();
        long length = Zstd.getDirectByteBufferFrameContentSize(in, compressed.bodyOffset(), compressed.bodyLength());
        if (length <= 0 || length > Block.MAX_BYTES - Block.HEADER_BYTES) {
            return null;
        }
        if (decompressor == null) {
            decompressor = new ZstdDecompressCtx();
        }
        ByteBuffer out = roomFor((int) length);
        try {
            int found = decompressor.decompressDirectByteBuffer(
                    out, Block.HEADER_BYTES, (int) length, in, compressed.bodyOffset(), compressed.bodyLength());
            return new Block(out).takeHeaderOf(compressed, Block.VERSION, found);
        } catch (ZstdException malformed) {
            return null;
        }
    }

    @Override
    public void close() {
        CloseHelper.closeAll(compressor, decompressor);
        BufferUtil.free(memory);
    }

    private ByteBuffer roomFor(int bodyBytes) {
        if (memory == null || memory.capacity() < Block.HEADER_BYTES + bodyBytes) {
            ByteBuffer larger = ByteBuffer.allocateDirect(BitUtil.align(Block.HEADER_BYTES + bodyBytes, 128 << 10));
            BufferUtil.free(memory);
            memory = larger;
        }
        return memory;
    }
}
