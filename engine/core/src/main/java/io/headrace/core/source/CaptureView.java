package io.headrace.core.source;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.flow.Audit;
import io.headrace.core.flow.Services;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** What the rest of the engine sees of a capturing source, across the source's restarts. Safe for any thread. */
final class CaptureView implements Audit.AuditedSource {
    /** A source looks at its database's position every second, so a shorter lag cannot be told from none. */
    private static final long RESOLUTION_SECONDS = 2;

    /** A database may show a commit this long before its log has it. */
    private static final Duration LOG_DELAY = Duration.ofSeconds(1);

    private static final long LOOK_NANOS = MILLISECONDS.toNanos(50);

    private final String id;
    private final Poller poller;
    private final Services services;
    private volatile PollingType.Capturing source;

    CaptureView(String id, Poller poller, Services services, PollingType.Capturing first) {
        this.id = id;
        this.poller = poller;
        this.services = services;
        this.source = first;
        services.tables().addSource(id, () -> source.tables());
        services.metrics()
                .gauge(
                        "headrace_source_seconds_behind",
                        "How far a CDC source is behind its database.",
                        this::secondsBehind,
                        "source",
                        id);
        services.metrics()
                .gauge(
                        "headrace_source_held_log_bytes",
                        "Log that the database keeps for a CDC source's replication slot.",
                        () -> Math.max(0, source.heldLogBytes()),
                        "source",
                        id);
    }

    void watch(PollingType.Capturing running) {
        source = running;
    }

    Map<String, Object> status() {
        Map<String, Object> status = Documents.object("secondsBehind", secondsBehind());
        if (source.heldLogBytes() >= 0) {
            status.put("heldLogBytes", source.heldLogBytes());
        }
        Map<String, Integer> states = new TreeMap<>();
        source.tables().forEach(table -> states.merge(table.state().word(), 1, Integer::sum));
        status.put("tables", states);
        return status;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String stream() {
        return source.stream();
    }

    @Override
    public void scan(Predicate<String> isWanted, boolean withRows, PollingType.Capturing.RowSink sink)
            throws IOException {
        try (JournalInlet inlet = new JournalInlet(id, services, () -> false, unused -> {});
                PollingType.Source reader = poller.create(inlet)) {
            ((PollingType.Capturing) reader).scan(isWanted, withRows, sink);
        }
    }

    @Override
    public void catchUp() throws IOException {
        Instant wanted = Instant.now().plus(LOG_DELAY);
        Threads.pause(LOG_DELAY.toNanos(), () -> false);
        boolean isReading = poller.isServing() || poller.drain();
        while (isReading && source.readThrough().isBefore(wanted)) {
            LockSupport.parkNanos(LOOK_NANOS);
            isReading = poller.isServing() && poller.reason().isEmpty();
        }
        if (!isReading) {
            throw new IOException("source '" + id + "' is not reading its database's log: " + poller.reason());
        }
    }

    private long secondsBehind() {
        long seconds = Duration.between(source.readThrough(), Instant.now()).toSeconds();
        return seconds < RESOLUTION_SECONDS ? 0 : seconds;
    }
}
