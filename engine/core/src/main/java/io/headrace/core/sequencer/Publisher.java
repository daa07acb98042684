package io.headrace.core.sequencer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.memory.BufferPool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one source thread's commits to the ring. It never waits: when the ring is full it queues commits in order
 * and tells the caller. Only that thread may call it, and the answers are delivered on that thread.
 */
public final class Publisher {
    private static final long RETRY_MILLIS = 1;

    private record Held(Submission submission, @Nullable CommitBuilder commit) {}

    private final IngestRing ring;
    private final BufferPool pool;
    private final ScheduledExecutorService thread;
    private final ArrayDeque<Held> held = new ArrayDeque<>();
    private final @Nullable BooleanSupplier commitHere;
    private final Runnable commitTask = this::commit;
    private CommitBuilder builder;
    private boolean isCommitDue;

    /** Settled submissions. Only the sequencer uses this list, until {@link #handOver} passes it on. */
    private List<Submission> settling = new ArrayList<>();

    public Publisher(IngestRing ring, BufferPool pool, ScheduledExecutorService thread) {
        this(ring, pool, thread, null);
    }

    /** With {@code commitHere}, the source thread runs the commit itself after its pending tasks, which saves two thread wake-ups. */
    public Publisher(
            IngestRing ring, BufferPool pool, ScheduledExecutorService thread, @Nullable BooleanSupplier commitHere) {
        this.commitHere = commitHere;
        this.ring = ring;
        this.pool = pool;
        this.thread = thread;
        this.builder = new CommitBuilder(pool);
    }

    /** An empty builder. Submit or clear it before letting other code run on this thread. */
    public CommitBuilder builder() {
        return builder;
    }

    /**
     * Submits a commit and takes its builder.
     *
     * @return false if it had to be held back, in which case submit no more until it is settled
     */
    public boolean submit(Submission submission, CommitBuilder commit) {
        boolean published = offer(submission, commit);
        if (!published && commit == builder) {
            builder = new CommitBuilder(pool);
        }
        return published;
    }

    /** Submits the submission's claim. It is settled once everything before it is durable. */
    public void claim(Submission submission) {
        offer(submission, null);
    }

    /** For the sequencer: adds a submission to the next {@link #handOver}. Returns whether it is the first. */
    boolean addSettled(Submission submission) {
        settling.add(submission);
        return settling.size() == 1;
    }

    /** For the sequencer: delivers a whole group's answers with one wake-up. */
    void handOver() {
        List<Submission> group = settling;
        settling = new ArrayList<>();
        thread.execute(() -> {
            // Marking them all first lets a connection answer several requests with one write.
            for (Submission submission : group) {
                submission.settled = true;
            }
            for (Submission submission : group) {
                submission.onSettled();
            }
        });
    }

    private boolean offer(Submission submission, @Nullable CommitBuilder commit) {
        submission.publisher = this;
        if (held.isEmpty()) {
            boolean isLarge = commit != null && commit.length() > Sequencer.QUICK_GROUP_BYTES;
            if (ring.tryPublish(submission, commit)) {
                if (commitHere == null || isLarge) {
                    ring.wake();
                } else if (!isCommitDue) {
                    isCommitDue = true;
                    thread.execute(commitTask);
                }
                return true;
            }
            retryLater();
        }
        held.add(new Held(submission, commit));
        return false;
    }

    private void commit() {
        isCommitDue = false;
        if (!requireNonNull(commitHere).getAsBoolean()) {
            ring.wake();
        }
    }

    private void publishHeld() {
        for (Held next = held.peek();
                next != null && ring.tryPublish(next.submission(), next.commit());
                next = held.peek()) {
            held.remove();
        }
        ring.wake();
        if (!held.isEmpty()) {
            retryLater();
        }
    }

    private void retryLater() {
        var unused = thread.schedule(this::publishHeld, RETRY_MILLIS, MILLISECONDS);
    }
}
