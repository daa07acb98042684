package io.headrace.plugins.http;

import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An answer's body as it arrives. Unlike the JDK's stream, a wait for it can time out and be interrupted. */
final class Chunks implements Flow.Subscriber<List<ByteBuffer>>, AutoCloseable {
    private record Arrival(
            List<ByteBuffer> bytes,
            boolean isLast,
            @Nullable Throwable failure) {}

    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    private final String host;
    private boolean ended;

    Chunks(String host) {
        this.host = host;
    }

    /** A body that has all arrived. */
    static Chunks of(String host, byte[] body) {
        Chunks chunks = new Chunks(host);
        chunks.arrivals.add(new Arrival(List.of(ByteBuffer.wrap(body)), true, null));
        return chunks;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Appends what comes next, and returns false if nothing did in this time. */
    boolean take(TextBuffer out, long nanos) throws IOException {
        Arrival next;
        try {
            next = arrivals.poll(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
        if (next == null) {
            return false;
        }
        if (next.failure() != null) {
            throw new IOException(
                    "The answer from " + host + " broke off: " + next.failure().getMessage(), next.failure());
        }
        for (ByteBuffer buffer : next.bytes()) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
            out.append(bytes, 0, bytes.length);
        }
        ended = next.isLast();
        if (!ended) {
            subscription.join().request(1);
        }
        return true;
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        subscription.complete(given);
        given.request(1);
    }

    @Override
    public void onNext(List<ByteBuffer> bytes) {
        arrivals.add(new Arrival(bytes, false, null));
    }

    @Override
    public void onError(Throwable failure) {
        arrivals.add(new Arrival(List.of(), true, failure));
    }

    @Override
    public void onComplete() {
        arrivals.add(new Arrival(List.of(), true, null));
    }

    /** Drops the connection, unless the body has ended. */
    @Override
    public void close() {
        if (!ended) {
            var unused = subscription.thenAccept(Flow.Subscription::cancel);
        }
    }
}
