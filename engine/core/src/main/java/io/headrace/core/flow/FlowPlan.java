package io.headrace.core.flow;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.state.StateFolder;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.Route;
import java.util.concurrent.CompletableFuture;

/** What one run of a flow needs: its config, its stored state and the server's services. Completing {@code stop} asks the run to end. */
record FlowPlan(
        FlowConfig config,
        FlowState state,
        Route route,
        Services services,
        FlowReport report,
        CrashMarks marks,
        CompletableFuture<Void> stop) {
    FlowPlan(FlowConfig config, FlowState state, Services services, FlowReport report, CrashMarks marks) {
        this(
                config,
                state,
                config.route(state.id(), state.generation(), services.clock().instant())
                        .withJournalId(services.history().id()),
                services,
                report,
                marks,
                new CompletableFuture<>());
    }

    Target target(TargetConfig target) {
        return target.create(new FlowTargetContext(this, target.name()));
    }

    /** Whether the flow's {@code from} names this stream. */
    boolean reads(String stream) {
        return config.reads(stream, state.id());
    }

    boolean delivers(String stream) {
        return state.delivers(stream, config);
    }

    StateFolder stateFolder() {
        return StateFolder.of(services.dataFolder(), state.key(), services.disk());
    }

    History history() {
        return services.history();
    }

    FlowResources resources() {
        return services.resources();
    }

    FlowJournal journal() {
        return services.journal();
    }

    long nanoTime() {
        return services.nanoTime().getAsLong();
    }
}
