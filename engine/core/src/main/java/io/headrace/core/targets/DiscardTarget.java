package io.headrace.core.targets;

import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Takes records and writes nothing but its position. */
public final class DiscardTarget extends Described<DiscardTarget.Config> implements TargetType<DiscardTarget.Config> {
    /** Nobody waits for these commits, and each costs a sync of the journal. */
    private static final Duration INTERVAL = Duration.ofMillis(250);

    /** The config of a {@code discard} target. */
    public record Config() {}

    public DiscardTarget() {
        super("discard", Config.class, "Takes records and writes nothing.");
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new Target.Paced() {
            @Override
            public @Nullable Progress stored() {
                return context.committed();
            }

            @Override
            public void write(FlowRecord record) {}

            @Override
            public void commit(Progress through, boolean last) throws IOException {
                context.commit(through);
            }

            @Override
            public Duration commitInterval() {
                return INTERVAL;
            }
        };
    }
}
