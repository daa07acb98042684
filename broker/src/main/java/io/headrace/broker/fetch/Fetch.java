package io.headrace.broker.fetch;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One fetch, which waits until it has enough records or is told to hurry. Safe for any thread. */
public final class Fetch {
    /** The most that one answer holds, unless a single record is larger. */
    private static final int MAX_BYTES = 8 << 20;

    /** The limit while over half of the server's byte budget is lent, which leaves room for senders. */
    private static final int SCARCE_BYTES = 32 << 10;

    public final List<StreamRead> streams;

    private final CompletableFuture<Fetch> answer = new CompletableFuture<>();
    private final AtomicBoolean isQueued = new AtomicBoolean();
    private final Runnable waker = this::wake;
    private final Readers readers;
    private final int minBytes;
    private final int maxBytes;
    private volatile boolean isHurried;

    /** Each stream occurs once. */
    public Fetch(List<StreamRead> streams, int minBytes, int maxBytes, Readers readers) {
        this.streams = streams;
        this.minBytes = minBytes;
        this.maxBytes = Math.max(0, Math.min(maxBytes, readers.pool.isScarce() ? SCARCE_BYTES : MAX_BYTES));
        this.readers = readers;
    }

    /** Completes on a reader's thread. The caller must then {@link #release} the fetch. */
    public CompletableFuture<Fetch> done() {
        return answer;
    }

    /** Has the fetch answer with what there is. */
    public void hurry() {
        isHurried = true;
        wake();
    }

    public void release() {
        streams.forEach(stream -> stream.partitions.forEach(read -> read.batches.close()));
    }

    void discard() {
        var unused = answer.thenAccept(Fetch::release);
    }

    /** The fetch that should follow this finished one, if that is known and has records to read. Clients change the order of several streams. */
    @Nullable
    Fetch sequel() {
        StreamRead next =
                streams.size() == 1 && !readers.pool.isScarce() ? streams.get(0).sequel() : null;
        return next == null ? null : new Fetch(List.of(next), minBytes, maxBytes, readers);
    }

    boolean asksTheSameAs(Fetch other) {
        return other.streams.size() == 1
                && maxBytes == other.maxBytes
                && streams.get(0).asksTheSameAs(other.streams.get(0));
    }

    void wake() {
        if (isQueued.compareAndSet(false, true)) {
            readers.execute(this::advance);
        }
    }

    private synchronized void advance() {
        isQueued.set(false);
        if (answer.isDone() || readers.isClosed()) {
            return;
        }
        try {
            if (read()) {
                unwatch();
                streams.forEach(StreamRead::finish);
                answer.complete(this);
            }
        } catch (Throwable e) {
            unwatch();
            release();
            answer.completeExceptionally(e);
        }
    }

    /** Returns whether the answer is ready. */
    private boolean read() {
        boolean isReady = isHurried;
        int bytes = streams.stream().mapToInt(StreamRead::bytes).sum();
        for (StreamRead stream : streams) {
            readers.consumers.arrivals.watch(stream.stream, waker); // First, so that no record comes unnoticed.

            int before = stream.bytes();
            isReady |= !stream.read(maxBytes - bytes, bytes == 0);
            bytes += stream.bytes() - before;
        }
        return isReady || bytes >= minBytes;
    }

    private void unwatch() {
        streams.forEach(stream -> readers.consumers.arrivals.unwatch(stream.stream, waker));
    }
}
