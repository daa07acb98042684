package io.headrace.core.journal;

import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A journal with all that a running engine needs beside writing. It owns its storage until it is closed. */
public interface JournalStore extends Journal, Closeable {
    /** Recovers a journal into {@code state}, and readies it for writing. */
    @FunctionalInterface
    interface Opener {
        JournalStore open(JournalState state, InstantSource clock) throws IOException;
    }

    /** Removes old records. One thread calls {@link #sweep}, and any thread may call the other methods. */
    interface Pruner {
        void sweep(Holds holds, SteadyClock clock) throws IOException;

        /** The flows that keep the journal over its limits. */
        List<String> heldBy();

        /** Warnings about the records that are the next to go. */
        List<String> warnings();

        long removedBytes();
    }

    /** Compresses and indexes closed segments. The thread that sweeps calls {@link #step}. */
    interface Compactor {
        /** Works for about a millisecond. Returns false if there is nothing to do now. After a failure it may be called again. */
        boolean step() throws IOException;

        /** Whether more is waiting than the segment that was closed last, or retention is waiting. */
        boolean isBehind();

        /** How many segments it has rewritten. Safe for any thread. */
        long rewritten();
    }

    /** Takes records out of the journal for good. For one thread at a time, which need not be the one that sweeps. */
    interface Eraser {
        /** Stores what is to be erased, so that a crash cannot undo the decision, and asks for the open segment to be closed. */
        void begin(Erasure erasure) throws IOException;

        /** The erase that has begun and is not finished, if there is one. */
        @Nullable
        PendingErase pending() throws IOException;

        /** Whether the segment that was open at {@link #begin} is closed. The next commit after that call closes it. */
        boolean isReady() throws IOException;

        /** Rewrites the segments, and deletes every other copy of their bytes. Call it once {@link #isReady}. It can be repeated. */
        void finish() throws IOException;
    }

    /** {@code number} rises with each erase of a journal. */
    record PendingErase(int number, Erasure erasure) {}

    /** How much the journal holds. {@code firstSeq} is the oldest sequence that is kept. */
    record Extent(long firstSeq, int segments, long bytes) {}

    /** The id that tells this journal from every other. */
    String id();

    JournalReader reader();

    Extent extent() throws IOException;

    /** Creates the pruner, or returns null if retention is off. Call it once. */
    @Nullable
    Pruner pruner();

    Compactor rewriter();

    Eraser eraser();

    /** The latest time that earlier runs stored. */
    long storedMicros();

    /** Whether senders are being refused for lack of room. Safe for any thread. */
    boolean isFull();

    /** Makes a write that is waiting for room fail, so that its thread can end. Safe for any thread. */
    void stopWaiting();
}
