package io.headrace.core.source;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.config.Component;
import io.headrace.core.flow.Audit;
import io.headrace.core.flow.Services;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.Backoff;
import io.headrace.kit.IoErrors;
import io.headrace.kit.RetryLater;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one source that fetches its own records, and starts it afresh after any failure. Safe for any thread. */
public final class Poller {
    /** The longest pause is also how late a source may notice that its server is back. */
    private static final Backoff BACKOFF = Backoff.ofMillis(100, 2000);

    /** Some sources fail only after a poll or two, so the pauses start afresh only once a source has worked this long. */
    private static final long RECOVERED_NANOS = SECONDS.toNanos(1);

    private static final Logger LOG = LoggerFactory.getLogger(Poller.class);

    private final String id;
    private final Component<?> source;
    private final Services services;
    private final Thread thread;
    private final @Nullable CaptureView capture;
    private @Nullable Poller predecessor;
    private long retries;
    private Duration retryPause = Duration.ZERO;
    private volatile boolean stopping;
    private volatile String reason = "";
    private volatile String warning = "";

    /** {@code source} is of a {@link PollingType}. */
    public Poller(String id, Component<?> source, Services services) {
        this.id = id;
        this.source = source;
        this.services = services;
        this.thread = Threads.daemon("source-" + id, this::serve);
        services.metrics()
                .gauge(
                        "headrace_source_stalled",
                        "1 while the source is retrying.",
                        () -> reason.isEmpty() ? 0 : 1,
                        "source",
                        id);
        this.capture = ((PollingType<?>) source.type()).capturesTables() ? viewStoredTables() : null;
    }

    /** The source as an audit uses it, if it captures tables. */
    public Optional<Audit.AuditedSource> audited() {
        return Optional.ofNullable(capture);
    }

    public void start() {
        thread.start();
    }

    /** Stops the earlier poller of the same source, and starts once that one has ended, however long it takes. */
    public void takeOverFrom(Poller earlier) {
        predecessor = earlier;
        earlier.stop(Duration.ZERO);
        start();
    }

    /** Reads to the present end on the calling thread, and returns whether it got there. */
    public boolean drain() {
        return attempt(true) && !stopping;
    }

    public void stop(Duration patience) {
        stopping = true;
        LockSupport.unpark(thread);
        Threads.join(thread, patience);
    }

    public Map<String, Object> status() {
        Map<String, Object> status = Documents.object(
                "state", reason.isEmpty() ? "running" : "retrying", "reason", reason, "warning", warning);
        status.values().removeIf(""::equals);
        if (capture != null) {
            status.putAll(capture.status());
        }
        return status;
    }

    boolean isServing() {
        return thread.isAlive();
    }

    String reason() {
        return reason;
    }

    PollingType.Source create(Inlet inlet) throws IOException {
        return create((PollingType<?>) source.type(), inlet);
    }

    private CaptureView viewStoredTables() {
        try (JournalInlet inlet = new JournalInlet(id, services, () -> true, this::warn);
                PollingType.Source idle = create(inlet)) {
            return new CaptureView(id, this, services, (PollingType.Capturing) idle);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns whether there may be more. */
    private boolean poll(PollingType.Source running) throws IOException {
        boolean hasMore = running.poll();
        if (capture != null && services.tables().hasRequests(id)) {
            services.tables().handOver(id, (PollingType.Capturing) running);
            return true;
        }
        return hasMore;
    }

    private void serve() {
        while (predecessor != null && !Threads.join(predecessor.thread, Duration.ofMinutes(1))) {
            warn("it is waiting for its earlier config to stop.");
        }
        predecessor = null;
        while (!attempt(false) && !stopping) {
            Threads.pause(retryPause.toNanos(), () -> stopping);
        }
    }

    private boolean attempt(boolean isFinite) {
        try (JournalInlet inlet = new JournalInlet(id, services, () -> stopping, this::warn);
                PollingType.Source running = create(inlet)) {
            if (capture != null) {
                capture.watch((PollingType.Capturing) running);
            }
            long startedNanos = System.nanoTime();
            while (!stopping && (poll(running) || !isFinite)) {
                String obstacle = running.obstacle();
                if (!obstacle.isEmpty() && isFinite) {
                    throw new IOException(obstacle);
                } else if (!obstacle.isEmpty()) {
                    stall(obstacle, null);
                } else if (!reason.isEmpty() && running.hasTried()) {
                    LOG.info("Source '{}' is running", id);
                    reason = "";
                }
                if (reason.isEmpty() && System.nanoTime() - startedNanos > RECOVERED_NANOS) {
                    retries = 0;
                }
                LockSupport.parkNanos(running.pause().toNanos());
            }
            return true;
        } catch (IOException | RuntimeException | Error e) {
            retryPause = e instanceof RetryLater later ? later.pause() : BACKOFF.pause(retries++);
            stall(IoErrors.describe(e), e instanceof IOException || e instanceof HeadraceException ? null : e);
            return false;
        }
    }

    private void stall(String why, @Nullable Throwable bug) {
        if (!why.equals(reason)) {
            LOG.error("Source '{}' cannot go on for now: {}", id, why, bug);
        }
        reason = why;
    }

    private <C> PollingType.Source create(PollingType<C> type, Inlet inlet) throws IOException {
        return type.create(type.configType().cast(source.config()), inlet);
    }

    private void warn(String message) {
        if (!message.equals(warning) && !message.isEmpty()) {
            LOG.warn("Source '{}': {}", id, message);
        }
        warning = message;
    }
}
