package io.headrace.core.sequencer;

import io.headrace.kit.Threads;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Runs the sequencer on a thread of its own until it is closed or fails, and lends it to a source's thread in between. */
public final class SequencerThread {
    private final ReentrantLock turn = new ReentrantLock();
    private final Sequencer sequencer;
    private final Consumer<Throwable> onFailure;
    private final Thread thread;
    private volatile boolean running = true;

    /** Guarded by {@link #turn}. */
    private boolean ended;

    /** Starts at once. After a failure nothing more is written or answered, and {@code onFailure} is told. */
    public SequencerThread(Sequencer sequencer, Consumer<Throwable> onFailure) {
        this.sequencer = sequencer;
        this.onFailure = onFailure;
        thread = Threads.daemon("sequencer", this::run);
        thread.start();
    }

    /** Commits what the ring holds on the caller's thread, if that is quick. Returns false if the ring's consumer must be woken. */
    public boolean tryCommitHere() {
        if (!turn.tryLock()) {
            return false;
        }
        try {
            return !ended && sequencer.doQuickWork();
        } catch (Throwable failure) {
            fail(failure);
            return false;
        } finally {
            turn.unlock();
        }
    }

    /** Commits what the ring holds and stops. Returns whether that finished in time. */
    public boolean stop(Duration patience) {
        running = false;
        LockSupport.unpark(thread);
        return Threads.join(thread, patience);
    }

    private void run() {
        turn.lock();
        try {
            while (!ended) {
                boolean stopping = !running;
                if (sequencer.doWork()) {
                    continue;
                }
                if (stopping) {
                    sequencer.sync();
                    ended = true;
                } else {
                    idle();
                }
            }
        } catch (Throwable failure) {
            fail(failure);
        } finally {
            turn.unlock();
        }
    }

    private void idle() {
        long patience = sequencer.idleNanos();
        turn.unlock();
        try {
            sequencer.awaitWork(patience);
        } finally {
            turn.lock();
        }
    }

    private void fail(Throwable failure) {
        ended = true;
        onFailure.accept(failure);
    }
}
