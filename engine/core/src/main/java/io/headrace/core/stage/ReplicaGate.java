package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.TargetConfig;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Evaluator;
import org.jspecify.annotations.Nullable;

/** A replica's lanes and {@code when}, as they apply to former rows. For one thread. */
public final class ReplicaGate {
    public final Target.Replica.Passage passage;
    public final boolean picksChanges;
    private final @Nullable Evaluator when;
    private final boolean isByRow;
    private final long lanes;

    public ReplicaGate(FlowConfig flow, TargetConfig target) {
        Condition condition = target.when();
        this.passage = Selections.passage(flow, target);
        this.picksChanges = Selections.picksChanges(flow, target);
        this.when = condition == null ? null : condition.compile();
        this.lanes = new FlowLanes(flow).bitsOf(target.lane());
        this.isByRow = !Selections.byRow(flow, target).isEmpty();
    }

    /** Whether the target may have this former row. A condition on values cannot judge a row that is known only in part. */
    public boolean admits(FlowRecord former, Target.Replica.Match match) {
        try {
            return Gate.isInLanes(lanes, former)
                    && (when == null || (isByRow && match != Target.Replica.Match.PASSED) || when.test(former));
        } catch (RecordFault neverDelivered) {
            return false;
        }
    }
}
