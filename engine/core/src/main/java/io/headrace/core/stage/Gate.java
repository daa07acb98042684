package io.headrace.core.stage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.StepConfig;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Evaluator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A step's lanes, {@code when}, required fields and preconditions, compiled for one thread. */
public final class Gate {
    /** StreamSets' code for both kinds of check. Its finer codes appear in the message. */
    private static final String UNMET = "COMMON_0001";

    private final long lanes;
    private final @Nullable Evaluator when;
    private final List<FieldPath> required;
    private final List<Condition> conditions;
    private final List<Evaluator> preconditions;

    public Gate(FlowLanes lanes, StepConfig step) {
        this.lanes = lanes.bitsOf(step.lane());
        Condition condition = step.when();
        this.when = condition == null ? null : condition.compile();
        this.required = step.requiredFields();
        this.conditions = step.preconditions();
        this.preconditions = conditions.stream().map(Condition::compile).toList();
    }

    /** Whether the step applies to the record. If it does but the record fails a check, this throws a {@link RecordFault}. */
    public boolean admits(FlowRecord record) {
        if (!isInLanes(lanes, record) || (when != null && !when.test(record))) {
            return false;
        }
        String missing = "";
        for (int i = 0; i < required.size(); i++) {
            if (!record.fields().document().find(required.get(i))) {
                missing += (missing.isEmpty() ? "" : ", ") + required.get(i);
            }
        }
        String unmet =
                missing.isEmpty() ? "" : " CONTAINER_0050 - The record lacks the required fields " + missing + ".";
        for (int i = 0; i < preconditions.size(); i++) {
            try {
                if (!preconditions.get(i).test(record)) {
                    unmet += " CONTAINER_0051 - The record fails the precondition "
                            + conditions.get(i).expression() + ".";
                }
            } catch (RecordFault fault) {
                unmet += " CONTAINER_0052 - " + fault.getMessage();
            }
        }
        if (!unmet.isEmpty()) {
            throw new RecordFault(UNMET, unmet.strip());
        }
        return true;
    }

    /** Says why a step that did not admit this record left it out. */
    static String whySkipped(FlowLanes lanes, StepConfig step, FlowRecord record) {
        if (isInLanes(lanes.bitsOf(step.lane()), record)) {
            return "Its condition is false: " + requireNonNull(step.when()).expression();
        }
        return step.lane().isEmpty()
                ? "The record was set aside in the lane " + String.join(", ", lanes.namesOf(record.lanes())) + "."
                : "The record is not in the lane " + String.join(" or ", step.lane()) + ".";
    }

    /** Whether a step with these lanes, or with none, takes the record. */
    static boolean isInLanes(long lanes, FlowRecord record) {
        return lanes == 0 ? (record.lanes() & FlowLanes.ASIDE) == 0 : (record.lanes() & lanes) != 0;
    }
}
