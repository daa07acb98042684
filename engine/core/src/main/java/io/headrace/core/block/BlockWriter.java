package io.headrace.core.block;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.agrona.BufferUtil;

/** Numbers commits and packs them into blocks. For one thread. */
public final class BlockWriter implements AutoCloseable {
    /** Where finished blocks go. The block is valid only during the call. */
    @FunctionalInterface
    public interface BlockSink {
        void append(Block block) throws IOException;
    }

    private static final int MAX_BODY_BYTES = Block.MAX_BYTES - Block.HEADER_BYTES;

    private final Block block = new Block(ByteBuffer.allocateDirect(Block.MAX_BYTES));
    private final BlockSink sink;
    private final long epoch;
    private long firstSeq;
    private long durableSeq;
    private long micros;
    private int count;
    private int bodyLength;

    /** Starts at {@code nextSeq}, with everything before it durable. */
    public BlockWriter(BlockSink sink, long nextSeq, long epoch) {
        this.sink = sink;
        this.epoch = epoch;
        this.firstSeq = nextSeq;
        this.durableSeq = nextSeq - 1;
    }

    public long epoch() {
        return epoch;
    }

    public long nextSeq() {
        return firstSeq + count;
    }

    /** The bytes of commits in the block being filled. */
    public int pendingBytes() {
        return bodyLength;
    }

    /** Notes that everything flushed so far is on disk, for later blocks to record. */
    public void markDurable() {
        durableSeq = firstSeq - 1;
    }

    /** Stamps the commit with its time and adds it. Its records take the sequences from {@link #nextSeq}. */
    public void add(Commit commit, long commitMicros) throws IOException {
        int length = commit.length();
        if (length > MAX_BODY_BYTES - bodyLength) {
            flush();
        }
        commit.stamp(commitMicros);
        micros = commitMicros;
        if (length <= MAX_BODY_BYTES) {
            copy(commit, 0, length);
            count += commit.count();
            return;
        }
        for (int done = 0, fragment = 0; done < length; fragment++) {
            int piece = Math.min(MAX_BODY_BYTES, length - done);
            copy(commit, done, piece);
            done += piece;
            count = done == length ? commit.count() : 0;
            emit(fragment, done == length);
        }
    }

    /** Hands over the block being filled, if it holds anything. */
    public void flush() throws IOException {
        if (bodyLength > 0) {
            emit(0, true);
        }
    }

    /** Frees its memory, and drops the block being filled. */
    @Override
    public void close() {
        BufferUtil.free(block.bytes());
    }

    private void copy(Commit commit, int from, int length) {
        block.bytes().putBytes(block.bodyOffset() + bodyLength, commit.bytes(), commit.offset() + from, length);
        bodyLength += length;
    }

    private void emit(int fragment, boolean endsCommit) throws IOException {
        block.putShape(bodyLength, fragment, endsCommit);
        block.putHistory(firstSeq, count, durableSeq, micros, epoch);
        sink.append(block);
        firstSeq += count;
        count = 0;
        bodyLength = 0;
    }
}
