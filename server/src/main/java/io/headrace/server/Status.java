package io.headrace.server;

import io.headrace.core.Engine;
import io.headrace.core.journal.JournalStore;
import io.headrace.core.metrics.Metrics;
import io.headrace.engine.io.Documents;
import io.headrace.ingest.Transport;
import io.headrace.kit.config.Address;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What {@code /v1/status} says, and the gauges that show the same things. */
final class Status {
    private final ServerConfig config;
    private final Engine engine;
    private final Supplier<String> reloadWarning;
    private final Instant startedAt;

    Status(ServerConfig config, Engine engine, Supplier<String> reloadWarning) {
        this.reloadWarning = reloadWarning;
        Metrics metrics = engine.metrics;
        this.config = config;
        this.engine = engine;
        this.startedAt = engine.clock.instant().truncatedTo(ChronoUnit.SECONDS);
        metrics.gauge("headrace_journal_durable_seq", "The last sequence on disk.", engine.reader()::durableSeq);
        metrics.gauge("headrace_journal_bytes", "Bytes in the journal's segments.", () -> extent().bytes());
        metrics.gauge("headrace_in_flight_bytes", "Memory lent to bodies in flight.", engine.pool::lentBytes);
        metrics.gauge(
                "headrace_journal_disk_full",
                "1 while senders are refused for lack of room.",
                () -> engine.journal.isFull() ? 1 : 0);
        metrics.gauge("headrace_journal_disk_free_bytes", "Free space on the journal's file system.", this::freeBytes);
        metrics.gauge(
                "process_start_time_seconds",
                "When the server started, in seconds since 1970.",
                startedAt::getEpochSecond);
        metrics.gauge(
                "headrace_build_info",
                "Always 1, with the version as its label.",
                () -> 1,
                "version",
                Version.number());
        JvmMetrics.register(metrics);
    }

    Map<String, Object> document(boolean ready, Map<String, Address> listeners, Map<String, Object> droppedDatagrams) {
        JournalStore.Extent extent = extent();
        Map<String, Object> warnings = engine.warnings();
        Optional.of(reloadWarning.get())
                .filter(text -> !text.isEmpty())
                .ifPresent(text -> warnings.put("config", text));
        Map<String, Object> document = Documents.object(
                "version",
                Version.number(),
                "ready",
                ready,
                "startedAt",
                startedAt,
                "transport",
                Transport.name(),
                "listeners",
                listeners,
                "journal",
                Documents.object(
                        "id",
                        engine.journal.id(),
                        "folder",
                        config.data().toAbsolutePath(),
                        "durability",
                        config.journal().durability().name().toLowerCase(Locale.ROOT),
                        "firstSeq",
                        extent.firstSeq(),
                        "durableSeq",
                        engine.reader().durableSeq(),
                        "segments",
                        extent.segments(),
                        "bytes",
                        extent.bytes(),
                        "freeBytes",
                        freeBytes()),
                "warnings",
                warnings,
                "sources",
                sources(),
                "streams",
                engine.ledger.streamTotals(),
                "flows",
                engine.flows().status());
        Optional.of(engine.consumers().groups.status(false))
                .filter(groups -> !groups.isEmpty())
                .ifPresent(groups -> document.put("groups", groups));
        if (!droppedDatagrams.isEmpty()) {
            document.put("droppedDatagrams", droppedDatagrams);
        }
        return document;
    }

    private Map<String, Object> sources() {
        Map<String, Object> sources = new LinkedHashMap<>();
        engine.pollers.forEach((id, source) -> sources.put(id, source.status()));
        return sources;
    }

    private long freeBytes() {
        return config.data().toFile().getUsableSpace();
    }

    private JournalStore.Extent extent() {
        try {
            return engine.journal.extent();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
