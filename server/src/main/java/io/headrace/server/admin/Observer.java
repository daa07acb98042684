package io.headrace.server.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.Engine;
import io.headrace.core.source.Poller;
import io.headrace.kit.Threads;
import io.headrace.server.config.ServerConfig;
import io.headrace.storage.StreamUsage;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** What the Graph and System views need to have kept between requests. It fills the charts whether or not a page is open. */
public final class Observer implements AutoCloseable {
    final StreamUsage usage;
    final StreamWriters writers;

    private final Engine engine;
    private final Supplier<ServerConfig> config;
    private final ChartHistory history;
    private final ScheduledExecutorService timer = Threads.timer("charts");

    public Observer(Engine engine, Supplier<ServerConfig> config) {
        ServerConfig first = config.get();
        this.engine = engine;
        this.config = config;
        this.usage = new StreamUsage(first.data(), first.journal(), first.retainedStreams(), engine.ledger::growth);
        this.writers = new StreamWriters(engine.reader(), engine.consumers().ranges);
        this.history = new ChartHistory(engine.clock.millis(), totals());
        long step = ChartHistory.STEP.toMillis();
        var unused = timer.scheduleWithFixedDelay(
                () -> history.add(engine.clock.millis(), totals()), step, step, MILLISECONDS);
    }

    /** How many records each stream has had. */
    Map<String, Long> streams() {
        return engine.ledger.streamTotals();
    }

    /** Empty for a source that listens, which has no state of its own. */
    Map<String, Object> sourceStatus(String id) {
        Poller poller = engine.pollers.get(id);
        return poller == null ? Map.of() : poller.status();
    }

    Map<String, Object> charts(String node) {
        return history.document(node, engine.clock.millis(), totals().getOrDefault(node, Figures.NONE));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private Map<String, Figures> totals() {
        ServerConfig now = config.get();
        Map<String, Figures> totals = new HashMap<>();
        now.sources().keySet().forEach(id -> totals.put("source/" + id, Figures.ofSource(engine.metrics, id)));
        streams().forEach((name, records) -> totals.put("stream/" + name, Figures.counting(records)));
        now.flows().forEach((id, flow) -> totals.putAll(Figures.ofFlow(engine.metrics, id, flow)));
        return totals;
    }
}
