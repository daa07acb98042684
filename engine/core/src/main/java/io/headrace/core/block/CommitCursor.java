package io.headrace.core.block;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads whole commits out of blocks, joining the fragments of large ones. For one thread. */
public final class CommitCursor implements Closeable {
    private final BlockCursor blocks;
    private final Commit commit = new Commit();
    private UnsafeBuffer bytes = new UnsafeBuffer();
    private int at;
    private int end;
    private long firstSeq;
    private long nextSeq;
    private long epoch;

    /** Off-heap and freed promptly, since a commit can be larger than a small heap has room for. */
    private @Nullable UnsafeBuffer joined;

    private int joinedLength;

    public CommitCursor(BlockCursor blocks) {
        this.blocks = blocks;
    }

    /** The next commit, valid until the next call, or null if no more are durable yet. */
    public @Nullable Commit next() throws IOException {
        while (at == end) {
            Block block = blocks.next();
            if (block == null) {
                return null;
            }
            take(block);
        }
        commit.wrap(bytes, at);
        at += commit.length();
        firstSeq = nextSeq;
        nextSeq += commit.count();
        return commit;
    }

    /** The sequence of the current commit's first record. */
    public long firstSeq() {
        return firstSeq;
    }

    /** The server run that wrote the current commit. */
    public long epoch() {
        return epoch;
    }

    @Override
    public void close() throws IOException {
        freeJoined();
        blocks.close();
    }

    private void take(Block block) {
        nextSeq = block.firstSeq();
        epoch = block.epoch();
        if (block.fragment() == 0) {
            freeJoined();
            if (block.endsCommit()) {
                show(block.bytes(), block.bodyOffset(), block.bodyLength());
                return;
            }
            int length = block.bodyLength() < Commit.HEADER_BYTES
                    ? 0
                    : commit.wrap(block.bytes(), block.bodyOffset()).length();
            // Only a full block is followed by fragments, so no other may ask for memory.
            if (block.length() == Block.MAX_BYTES && length > 0) {
                joined = new UnsafeBuffer(ByteBuffer.allocateDirect(length));
            }
        }
        if (joined != null && block.bodyLength() > joined.capacity() - joinedLength) {
            freeJoined();
        }
        if (joined != null) {
            joined.putBytes(joinedLength, block.bytes(), block.bodyOffset(), block.bodyLength());
            joinedLength += block.bodyLength();
        }
        if (block.endsCommit()) {
            if (joined == null || !Soundness.holds(joined, 0, joinedLength, block.nextSeq() - block.firstSeq())) {
                throw new DamageException(block.firstSeq(), block.nextSeq() - 1, "a commit that spans blocks");
            }
            show(joined, 0, joinedLength);
        }
    }

    private void show(UnsafeBuffer commits, int offset, int length) {
        bytes = commits;
        at = offset;
        end = offset + length;
    }

    private void freeJoined() {
        if (joined != null) {
            BufferUtil.free(joined);
            joined = null;
        }
        joinedLength = 0;
    }
}
