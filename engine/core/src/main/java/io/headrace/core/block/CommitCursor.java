package io.headrace.core.block;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.IntPredicate;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads whole commits out of blocks, joining the fragments of large ones. For one thread. */
public final class CommitCursor implements Closeable {
    private final BlockCursor blocks;
    private final IntPredicate hasRoom;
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
    private boolean isJoined;

    /** The first block of a commit for which there was no room. */
    private @Nullable Block waiting;

    public CommitCursor(BlockCursor blocks) {
        this(blocks, length -> true);
    }

    /** {@code hasRoom} is asked for the length of each commit that spans blocks, before memory is taken for it. */
    public CommitCursor(BlockCursor blocks, IntPredicate hasRoom) {
        this.blocks = blocks;
        this.hasRoom = hasRoom;
    }

    /** The next commit, valid until the next call, or null if no more are durable yet or there is no room for it. */
    public @Nullable Commit next() throws IOException {
        freeCommit();
        while (at == end) {
            Block block = waiting != null ? waiting : blocks.next();
            int length = block == null ? 0 : lengthToJoin(block);
            waiting = length > 0 && !hasRoom.test(length) ? block : null;
            if (block == null || waiting != null) {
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

    public boolean isWaitingForRoom() {
        return waiting != null;
    }

    /** Frees the current commit's memory now rather than at the next call, if it has any of its own. */
    public void freeCommit() {
        if (isJoined) {
            freeJoined();
        }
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
            int length = lengthToJoin(block);
            if (length > 0) {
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
            isJoined = true;
        }
    }

    /** Only a full block is followed by fragments, so no other may ask for memory. */
    private int lengthToJoin(Block block) {
        return block.fragment() == 0 && !block.endsCommit() && block.length() == Block.MAX_BYTES
                ? commit.wrap(block.bytes(), block.bodyOffset()).length()
                : 0;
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
        isJoined = false;
    }
}
