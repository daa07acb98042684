package io.headrace.kit.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries messages from the thread of a client that pushes them to a {@link QueueSubscription}'s. The client bounds it.
 *
 * @param <M> the client's own type for a message
 */
public final class Inbox<M> {
    private final BlockingQueue<M> waiting = new LinkedBlockingQueue<>();
    private volatile @Nullable Exception failure;

    public void put(M message) {
        waiting.add(message);
    }

    public int size() {
        return waiting.size();
    }

    /** Has {@link #take} throw this failure, once the messages that came before it are taken. */
    public void fail(Exception why) {
        failure = why;
    }

    public List<M> take() throws Exception {
        List<M> taken = new ArrayList<>();
        Exception failed = failure;
        M first = waiting.poll(failed == null ? QueueSubscription.WAIT.toMillis() : 0, TimeUnit.MILLISECONDS);
        if (first != null) {
            taken.add(first);
            waiting.drainTo(taken);
        } else if (failed != null) {
            throw failed;
        }
        return taken;
    }
}
