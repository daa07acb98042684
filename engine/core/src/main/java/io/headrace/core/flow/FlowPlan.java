package io.headrace.core.flow;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.Route;
import java.util.concurrent.atomic.AtomicBoolean;

/** What one run of a flow needs: its config, its stored state and the server's services. */
record FlowPlan(
        FlowConfig config,
        FlowState state,
        Route route,
        Services services,
        FlowReport report,
        CrashMarks marks,
        AtomicBoolean stopping) {
    FlowPlan(FlowConfig config, FlowState state, Services services, FlowReport report, CrashMarks marks) {
        this(
                config,
                state,
                config.route(state.id(), state.generation(), services.clock().instant()),
                services,
                report,
                marks,
                new AtomicBoolean());
    }

    Target target(TargetConfig target) {
        return target.create(new FlowTargetContext(this, target.name()));
    }

    History history() {
        return services.history();
    }

    FlowJournal journal() {
        return services.journal();
    }

    long nanoTime() {
        return services.nanoTime().getAsLong();
    }
}
