package io.headrace.core.replay;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockCursor;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.agrona.BufferUtil;
import org.jspecify.annotations.Nullable;

/** Has another thread read and decompress a long replay's next block while the current one is printed. For one thread. */
final class ReadAhead implements BlockCursor {
    /** A replay counts as long after this many large blocks in a row. */
    private static final int BLOCKS_BEFORE = 8;

    /** For a smaller block, the hand-over between threads costs about as much as it saves. */
    private static final int LARGE_BYTES = 64 << 10;

    /** Each replay that reads ahead takes a spare core and one block's memory. The others read by themselves. */
    private static final Semaphore TURNS =
            new Semaphore(Math.min(4, Runtime.getRuntime().availableProcessors() - 1));

    private static final Executor THREADS = Executors.newCachedThreadPool(task -> Threads.daemon("read-ahead", task));

    private final BlockCursor source;
    private int largeInRow;
    private @Nullable Block copy;
    private @Nullable CompletableFuture<@Nullable Block> ahead;

    ReadAhead(BlockCursor source) {
        this.source = source;
    }

    @Override
    public @Nullable Block next() throws IOException {
        Block block = ahead == null ? source.next() : await(ahead);
        if (block == null || block.length() < LARGE_BYTES) {
            largeInRow = 0;
            if (block == null) {
                endTurn();
            } // A follower that has caught up must not keep its turn.
            return block;
        }
        if (copy == null && ++largeInRow > BLOCKS_BEFORE && TURNS.tryAcquire()) {
            copy = new Block(ByteBuffer.allocateDirect(Block.MAX_BYTES));
        }
        if (copy == null) {
            return block;
        }
        copy.bytes().putBytes(0, block.bytes(), block.bodyOffset() - Block.HEADER_BYTES, block.length());
        CompletableFuture<@Nullable Block> next = new CompletableFuture<>();
        THREADS.execute(() -> read(next));
        ahead = next;
        return copy;
    }

    @Override
    public void close() throws IOException {
        if (ahead != null) {
            ahead.handle((block, failure) -> true).join();
        }
        endTurn();
        source.close();
    }

    private void read(CompletableFuture<@Nullable Block> next) {
        try {
            next.complete(source.next());
        } catch (IOException | RuntimeException | Error e) {
            next.completeExceptionally(e);
        }
    }

    private @Nullable Block await(CompletableFuture<@Nullable Block> next) throws IOException {
        ahead = null;
        try {
            return next.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    private void endTurn() {
        if (copy != null) {
            BufferUtil.free(copy.bytes());
            copy = null;
            TURNS.release();
        }
    }
}
