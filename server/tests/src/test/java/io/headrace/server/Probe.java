package io.headrace.server;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A stage as a user would write one, which a test can hold up. It fails a record that reaches it on a second thread. */
final class Probe extends Described<Probe.Config> implements StageType<Probe.Config> {
    public record Config(
            @Setting(doc = "How many copies it asks for.", fallback = "0")
            int copies,

            @Setting(doc = "Whether it claims only to compute.", fallback = "false")
            boolean shared,

            @Setting(doc = "Whether it writes an event for each record.", fallback = "false")
            boolean events) {}

    final AtomicInteger held = new AtomicInteger();
    volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    Probe() {
        super("probe", Config.class, "Waits at a gate.");
    }

    @Override
    public Needs needs(Config config) {
        return new Needs(config.copies(), config.events());
    }

    @Override
    public boolean onlyComputes(Config config) {
        return config.shared();
    }

    @Override
    public Stage create(Config config, Route route) {
        Thread maker = Thread.currentThread();
        return new Stage() {
            private StageContext context;

            @Override
            public void open(StageContext given) {
                context = given;
            }

            @Override
            public void onRecord(FlowRecord record, Output out) {
                if (!config.shared() && !maker.equals(Thread.currentThread())) {
                    throw new IllegalStateException("This copy was made on " + maker);
                }
                if (!gate.isDone()) {
                    held.incrementAndGet();
                    gate.join();
                }
                if (config.events()) {
                    context.event("seen", 1, Map.of("at", record.position() + record.part()));
                }
                out.emit(record);
            }
        };
    }
}
