package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.engine.flow.Target;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Condition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Sorts a flow's conditions by what they read. A row that stops meeting a condition on its own values must leave a
 * replica. A condition on the operation is different: it keeps changes from the replica on purpose.
 */
public final class Selections {
    private static final Pattern READS_ROW = Pattern.compile("record:(value|exists|type|fieldAttribute|d[A-Z])");

    private static final Pattern READS_CHANGE = Pattern.compile(
            "_H_OPERATION|_H_CHANGE_SEQ|_H_STREAM_POSITION|_H_TRANSACTION_ID|OPERATION_INDICATOR|\\.operation|record:before");

    private Selections() {}

    /** The conditions of the stages that select rows by their values, by stage. */
    static Map<StageConfig, String> byRow(List<StageConfig> stages) {
        Map<StageConfig, String> found = new HashMap<>();
        for (int i = 0; i < stages.size(); i++) {
            String condition = stages.get(i).selection().orElse("");
            if (isByRow(condition, stages.subList(0, i))) {
                found.put(stages.get(i), condition);
            }
        }
        return found;
    }

    /** The target's {@code when} if that selects rows by their values, or else an empty string. */
    static String byRow(FlowConfig flow, TargetConfig target) {
        return isByRow(when(target), flow.stages()) ? when(target) : "";
    }

    public static Target.Replica.Passage passage(FlowConfig flow, TargetConfig target) {
        if (flow.stages().stream().anyMatch(stage -> stage.selection().isEmpty())) {
            return Target.Replica.Passage.MAPPED;
        }
        List<String> onRows = flow.stages().stream()
                .flatMap(stage -> Stream.of(stage.selection().orElseThrow(), when(stage)))
                .filter(READS_ROW.asPredicate())
                .toList();
        return onRows.isEmpty() && !READS_ROW.matcher(when(target)).find()
                ? Target.Replica.Passage.WHOLE
                : Target.Replica.Passage.SELECTED;
    }

    /** Whether a condition picks among changes, so that it may keep a load's rows or its truncate from the target. */
    static boolean picksChanges(FlowConfig flow, TargetConfig target) {
        return Stream.concat(
                        flow.stages().stream()
                                .flatMap(stage -> stage.selection().map(condition -> condition + when(stage)).stream()),
                        Stream.of(when(target)))
                .anyMatch(READS_CHANGE.asPredicate());
    }

    /** Whether the condition names a column that the change's source has and did not send. */
    static boolean needsUnsent(String condition, Set<String> unsent) {
        return unsent.stream().anyMatch(column -> condition.contains("'" + FieldPath.ROOT.child(column) + "'"));
    }

    /** An earlier stage that reads the operation may have put it in a field. */
    private static boolean isByRow(String condition, List<StageConfig> earlier) {
        return READS_ROW.matcher(condition).find()
                && !READS_CHANGE.matcher(condition).find()
                && earlier.stream()
                        .filter(stage -> stage.selection().isEmpty())
                        .noneMatch(stage -> READS_CHANGE
                                .matcher(stage.component().config() + when(stage))
                                .find());
    }

    private static String when(StepConfig step) {
        Condition when = step.when();
        return when == null ? "" : when.expression().toString();
    }
}
