package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Neighbouring stages of a flow that a record passes through in one go, on one thread.
 *
 * @param from the index of the first stage
 * @param to the index after the last stage
 * @param copies how many copies the stages ask for, or 0 if any number will do
 * @param onlyComputes whether all of the stages can run on threads that other flows use too
 */
public record StageRun(int from, int to, int copies, boolean onlyComputes) {
    /** All of a flow's stages as one run. */
    public static StageRun whole(FlowConfig flow) {
        return of(flow, 0, flow.stages().size());
    }

    /**
     * The stages from the first stateful one through the last are one run, so that one snapshot holds all their state. Any other
     * stage that asks for a number of copies is a run by itself. The stages that are left form the runs between.
     */
    public static List<StageRun> split(FlowConfig flow) {
        List<StageConfig> stages = flow.stages();
        List<StageRun> runs = new ArrayList<>();
        int stateFrom = IntStream.of(flow.statefulStages()).min().orElse(0);
        int stateTo = IntStream.of(flow.statefulStages()).max().orElse(-1) + 1;
        for (int from = 0, to = 1; to <= stages.size(); to++) {
            boolean isInState = stateFrom < to && to < stateTo;
            if (!isInState
                    && (to == stages.size() || copiesOf(stages.get(to - 1)) > 0 || copiesOf(stages.get(to)) > 0)) {
                runs.add(of(flow, from, to));
                from = to;
            }
        }
        return runs;
    }

    private static StageRun of(FlowConfig flow, int from, int to) {
        List<StageConfig> stages = flow.stages().subList(from, to);
        int copies = stages.stream()
                .mapToInt(StageRun::copiesOf)
                .filter(count -> count > 0)
                .min()
                .orElse(0);
        return new StageRun(from, to, copies, stages.stream().allMatch(StageConfig::onlyComputes));
    }

    private static int copiesOf(StageConfig stage) {
        return stage.state().isPresent() ? 1 : stage.needs().threads();
    }

    public boolean isStateful(FlowConfig flow) {
        return IntStream.of(flow.statefulStages()).anyMatch(index -> from <= index && index < to);
    }
}
