package io.headrace.ingest;

import io.headrace.core.consumer.Consumers;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.sequencer.Submission;
import io.headrace.core.source.Refusals;
import io.headrace.core.targets.Replies;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.ingest.access.Tokens;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the server gives one source. Safe for any thread. */
public final class SourceContext {
    private static final Logger LOG = LoggerFactory.getLogger(SourceContext.class);

    private final String id;
    private final Tokens tokens;
    private final Listeners server;
    private final LongAdder records;
    private final LongAdder repeats;
    private final Refusals refusals;

    SourceContext(String id, Tokens tokens, Listeners server) {
        this.tokens = tokens;
        this.id = id;
        this.server = server;
        Metrics metrics = server.intake.metrics();
        this.refusals = new Refusals(metrics, id);
        this.records = metrics.counter(
                "headrace_source_records_total", "Records stored, error records included.", "source", id);
        this.repeats = metrics.counter(
                "headrace_source_repeats_total", "Requests answered from their idempotency key.", "source", id);
    }

    public String id() {
        return id;
    }

    public String journalId() {
        return server.intake.journalId();
    }

    /** Attributes that the config has its targets act on, in lower case. */
    public Set<String> obeyedAttributes() {
        return server.intake.obeyed();
    }

    public Replies replies() {
        return server.intake.replies();
    }

    public Consumers consumers() {
        return server.intake.consumers().get();
    }

    /** Finds or makes what all sources of one kind share. It is closed with the listeners. */
    public <T extends AutoCloseable> T shared(Class<T> type, Supplier<T> maker) {
        return type.cast(server.shared.computeIfAbsent(type, unused -> maker.get()));
    }

    public Tokens tokens() {
        return tokens;
    }

    public boolean isDiskFull() {
        return server.intake.isDiskFull().getAsBoolean();
    }

    public Limits limits() {
        return server.intake.limits();
    }

    public BufferPool pool() {
        return server.intake.pool();
    }

    /** Threads for work that would hold up an event loop. */
    public Executor workers() {
        return server.workers;
    }

    /** Counts a settled submission that was not refused. */
    public void countStored(Submission submission) {
        if (submission.isRepeat()) {
            repeats.increment();
        } else {
            records.add(submission.count());
        }
    }

    public Metrics metrics() {
        return server.intake.metrics();
    }

    public void countRefusal(ErrorCode code) {
        refusals.count(code);
    }

    /** Logs an unexpected failure, and returns what the sender is told of it. Its text may hold data, so only its type is told. */
    public HeadraceException fault(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        LOG.error("Source '{}' failed unexpectedly while it served a sender", id, cause);
        return new HeadraceException(
                ErrorCode.INTERNAL_ERROR,
                "Source '" + id + "' failed unexpectedly (" + cause.getClass().getSimpleName()
                        + "), and its log has the cause. Send again whatever was not acknowledged.");
    }

    /** Why the connection just accepted cannot be served, or null. */
    @Nullable
    HeadraceException connectionRefusal() {
        if (server.connections.size() <= limits().connections()) {
            return null;
        }
        return new HeadraceException(
                ErrorCode.TOO_MANY_CONNECTIONS,
                "The server has limits.connections (" + limits().connections()
                        + ") open. Retry shortly, or raise the limit.");
    }
}
