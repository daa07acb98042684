package io.headrace.core.targets;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Carries a flow's answers from its response target to the requests that wait for them. Safe for any thread. */
public final class Replies {
    /** The attribute that ties a record to its request. */
    public static final String ID = "restRequestId";

    /** What one record adds to an answer. {@code json} is its value or, if {@code isError}, why it failed. */
    public record ReplyPart(int status, Map<String, String> headers, String json, boolean isError) {}

    /** One request that is waiting. */
    public static final class Wait {
        public final String id = UUID.randomUUID().toString();

        /** Completes once a flow has got past the request's records. Completing it otherwise ends the wait. */
        public final CompletableFuture<List<ReplyPart>> answer = new CompletableFuture<>();

        private final List<ReplyPart> parts = new ArrayList<>();
        private final String stream;
        private long lastSeq = Long.MAX_VALUE;
        private long passedSeq;

        private Wait(String stream) {
            this.stream = stream;
        }

        /** Sets the sequence of the request's last record. The flow may already have passed it. */
        public synchronized void storedThrough(long seq) {
            lastSeq = seq;
            pass(List.of(), 0);
        }

        private synchronized void pass(List<ReplyPart> more, long seq) {
            parts.addAll(more);
            passedSeq = Math.max(passedSeq, seq);
            if (passedSeq >= lastSeq) {
                answer.complete(List.copyOf(parts));
            }
        }
    }

    private final Map<String, Wait> waits = new ConcurrentHashMap<>();

    /** Call it before the request's records can be read. The wait fails with a {@link TimeoutException} at the deadline. */
    public Wait expect(String stream, Duration deadline) {
        Wait wait = new Wait(stream);
        waits.put(wait.id, wait);
        var unused = wait.answer
                .orTimeout(deadline.toNanos(), NANOSECONDS)
                .whenComplete((parts, failure) -> waits.remove(wait.id));
        return wait;
    }

    public boolean isWaiting(String id) {
        return waits.containsKey(id);
    }

    public boolean isWaitingOn(Predicate<String> streams) {
        return waits.values().stream().anyMatch(wait -> streams.test(wait.stream));
    }

    /** Adds a flow's reply parts to the waiting requests, once the flow has passed {@code seq} in these streams. */
    public void pass(Predicate<String> streams, Map<String, List<ReplyPart>> parts, long seq) {
        waits.values().stream()
                .filter(wait -> streams.test(wait.stream))
                .forEach(wait -> wait.pass(parts.getOrDefault(wait.id, List.of()), seq));
    }
}
