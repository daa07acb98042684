package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.OnError;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Says what each of a flow's targets would do with a record, without connecting to anything. For one thread. */
public final class DryTargets {
    /** Is told one of three things about each target. */
    public interface Outcomes {
        /** {@code destination} has the facts that the target's type gives, such as a table and an operation. */
        void taken(TargetConfig target, FlowRecord record, Map<String, Object> destination);

        void refused(TargetConfig target, FlowRecord record, RecordFault fault);

        default void skipped(TargetConfig target, FlowRecord record) {}
    }

    private record DryTarget(TargetConfig config, Gate gate, Function<FlowRecord, Map<String, Object>> destination) {}

    private final List<DryTarget> targets;

    public DryTargets(FlowConfig flow) {
        FlowLanes lanes = new FlowLanes(flow);
        this.targets = flow.targets().stream()
                .map(target -> new DryTarget(target, new Gate(lanes, target), target.destination()))
                .toList();
    }

    /** What the flow would do about a failure. {@code failed} is the record that a target refused, or the input that a stage did. */
    public OnError outcomeOf(StepConfig step, RecordFault fault, FlowRecord failed) {
        boolean reachesTable = step instanceof TargetConfig target
                ? target.appliesChanges()
                : targets.stream().anyMatch(each -> each.config().appliesChanges());
        return step.outcomeOf(fault, reachesTable && failed.attributes().get(Operation.ATTRIBUTE, new Value()));
    }

    /** Takes a record that has left the last stage. */
    public void offer(FlowRecord record, Outcomes outcomes) {
        for (DryTarget target : targets) {
            Map<String, Object> destination;
            try {
                destination =
                        target.gate().admits(record) ? target.destination().apply(record) : null;
            } catch (Outage notTheRecords) {
                throw notTheRecords;
            } catch (RuntimeException | StackOverflowError e) {
                outcomes.refused(target.config(), record, RecordFault.of(e));
                continue;
            }
            if (destination == null) {
                outcomes.skipped(target.config(), record);
            } else {
                outcomes.taken(target.config(), record, destination);
            }
        }
    }
}
