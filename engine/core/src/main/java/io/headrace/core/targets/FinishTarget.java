package io.headrace.core.targets;

import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.util.Map;

/** Asks the server to finish its run when a record arrives. */
public final class FinishTarget extends Described<FinishTarget.Config> implements TargetType<FinishTarget.Config> {
    /** The config of a {@code finish} target. */
    public record Config() {}

    public FinishTarget() {
        super(
                "finish",
                Config.class,
                "Ends the run when a record reaches it: the sources stop, every flow drains, and 'headrace run' exits.");
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new Finishing(context);
    }

    private static final class Finishing extends Buffering {
        private static final String SPENT = "finishedThrough";

        /** Records up to this position have had their effect. A rewind delivers them again, but leaves this as it is. */
        private long spentPosition;

        private long latestPosition;

        Finishing(TargetContext context) {
            super(context);
            StoredDocument noted = context.noted();
            spentPosition = noted != null && noted.has(SPENT) ? noted.whole(SPENT) : 0;
        }

        @Override
        public void write(FlowRecord record) {
            latestPosition = record.position();
        }

        /** The position is stored before the request, so that the next run does not meet the same record. */
        @Override
        public void commit(Progress through, boolean last) throws IOException {
            super.commit(through, last);
            if (latestPosition > spentPosition) {
                spentPosition = latestPosition;
                context.requestFinish();
                context.note(Map.of(SPENT, spentPosition));
            }
        }
    }
}
