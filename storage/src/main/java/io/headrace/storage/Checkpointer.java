package io.headrace.storage;

import io.headrace.core.journal.JournalState;
import io.headrace.engine.io.Disk;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Writes a checkpoint for each new segment. A large one is written in the background, so that a roll takes no longer with a
 * million idempotency keys than with none. Until it is in place, a restart reads on from the checkpoint before it, and
 * retention keeps the segments since that one. For the journal's writing thread.
 */
final class Checkpointer {
    /** A checkpoint up to this size takes little longer than its syncs. */
    private static final int SMALL_BYTES = 256 << 10;

    private final DataFolder data;
    private final Disk disk;
    private final JournalState state;
    private final Space space;

    /** Completes with what kept the last checkpoint from being written, if anything did. */
    private CompletableFuture<Optional<Throwable>> written = CompletableFuture.completedFuture(Optional.empty());

    private volatile long bytes;

    Checkpointer(DataFolder data, Disk disk, JournalState state, Space space) {
        this.data = data;
        this.disk = disk;
        this.state = state;
        this.space = space;
        this.bytes = data.checkpoint().toFile().length();
    }

    /** The size of the last checkpoint. */
    long bytes() {
        return bytes;
    }

    /** Throws if the last checkpoint has failed for any reason but a full disk, since a failed sync is never tried again. */
    void requireSound() throws IOException {
        Throwable failure = failure().orElse(null);
        if (failure != null && !(failure instanceof IOException e && IoErrors.isOutOfSpace(e))) {
            throw new IOException(data.checkpoint() + ": " + IoErrors.describe(failure), failure);
        }
    }

    /** Whether the last checkpoint could not be written. The next is then written at once, and waits for room. */
    boolean hasFailed() {
        return failure().isPresent();
    }

    boolean isWriting() {
        return !written.isDone();
    }

    /** Stores the present state as that before this segment. */
    void write(Segment before, boolean mayDefer) throws IOException {
        await();
        requireSound();
        if (!hasFailed() && mayDefer && bytes > SMALL_BYTES && !space.isFull()) {
            CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();
            JournalState.Snapshot snapshot = state.snapshot();
            written = outcome;
            disk.inBackground(() -> outcome.complete(tryWrite(before, snapshot)));
        } else {
            space.insist(bytes, () -> write(before, state.snapshot()));
            written = CompletableFuture.completedFuture(Optional.empty());
        }
    }

    /** Waits for a checkpoint that is being written. */
    void await() {
        written.join();
    }

    private Optional<Throwable> failure() {
        return written.getNow(Optional.empty());
    }

    private Optional<Throwable> tryWrite(Segment before, JournalState.Snapshot snapshot) {
        try {
            write(before, snapshot);
            return Optional.empty();
        } catch (IOException | RuntimeException | Error e) {
            return Optional.of(e);
        }
    }

    private void write(Segment before, JournalState.Snapshot snapshot) throws IOException {
        try (snapshot) {
            CheckpointFile.write(data, disk, before, snapshot);
        }
        bytes = Files.size(data.checkpoint());
    }
}
