package io.headrace.core.config;

import io.headrace.engine.Names;
import io.headrace.engine.flow.Lane;
import io.headrace.engine.flow.StageType;
import io.headrace.kit.Suggestions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A flow's lanes, as the bits of {@link FlowRecord#lanes}. Safe for any thread. */
public final class FlowLanes {
    /** The bit of a record that has been set aside, so that steps without a lane pass it by. */
    public static final long ASIDE = Long.MIN_VALUE;

    private static final int MAX_LANES = Long.SIZE - 1;

    private final FlowConfig flow;
    private final List<String> names = new ArrayList<>();

    /** The exits, and the lanes that branch from them. */
    private long asideLanes;

    public FlowLanes(FlowConfig flow) {
        this.flow = flow;
        for (StageConfig stage : flow.stages()) {
            StageType.Lanes made = stage.lanes();
            madeBy(stage).filter(name -> !names.contains(name)).forEach(names::add);
            asideLanes |= bitsOf(made.exits()) | (within(stage.lane()) < 0 ? bitsOf(made.branches()) : 0);
        }
    }

    /** The bits of those of these lanes that exist. */
    public long bitsOf(List<String> lanes) {
        return lanes.stream()
                .mapToInt(names::indexOf)
                .filter(index -> index >= 0)
                .mapToLong(index -> 1L << index)
                .reduce(0, (a, b) -> a | b);
    }

    /** The bits of the lanes that a stage declares. */
    public long bitsMadeBy(StageConfig stage) {
        return bitsOf(madeBy(stage).toList());
    }

    /** What a record in just these lanes has as its {@link FlowRecord#lanes}. */
    public long within(List<String> lanes) {
        long bits = bitsOf(lanes);
        return bits != 0 && (bits & ~asideLanes) == 0 ? bits | ASIDE : bits;
    }

    public List<String> namesOf(long bits) {
        return names.stream()
                .filter(name -> (bitsOf(List.of(name)) & bits) != 0)
                .toList();
    }

    /** One of the lanes that a stage has declared. */
    public Lane lane(StageConfig stage, String name) {
        long bit = bitsOf(List.of(name));
        if (stage.lanes().exits().contains(name)) {
            return record -> record.inLanes(bit | ASIDE);
        }
        if (!stage.lanes().branches().contains(name)) {
            throw new IllegalArgumentException(
                    "Stage '" + stage.name() + "' has not declared the lane " + Names.quote(name) + ".");
        }
        return record -> record.inLanes(record.lanes() | bit);
    }

    /** What is wrong with the flow's lanes, by the key below the flow. */
    public Map<String, String> problems() {
        Map<String, String> problems = new LinkedHashMap<>();
        Set<String> known = new LinkedHashSet<>();
        for (int i = 0; i < flow.stages().size(); i++) {
            StageConfig stage = flow.stages().get(i);
            String key = "stages[" + i + "]";
            requireKnown(stage, known, key, problems);
            madeBy(stage).forEach(name -> {
                if (!Names.isValid(name)) {
                    problems.put(key, Names.quote(name) + " is not a name for a lane. " + Names.RULE);
                } else if (!known.add(name)) {
                    problems.put(
                            key,
                            "this flow already has a lane called " + Names.quote(name)
                                    + ". Give each lane its own name. A step can name several.");
                } else if (stage.lanes().exits().contains(name) && !isTaken(name)) {
                    problems.put(
                            key,
                            "no stage or target has 'lane: " + name
                                    + "', so that lane's records would be lost. Add a target for the lane.");
                }
            });
        }
        for (int i = 0; i < flow.targets().size(); i++) {
            requireKnown(flow.targets().get(i), known, "targets[" + i + "]", problems);
        }
        if (names.size() > MAX_LANES) {
            problems.put("stages", "a flow has at most " + MAX_LANES + " lanes. Join two flows with a stream target.");
        }
        return problems;
    }

    private boolean isTaken(String lane) {
        return flow.targets().isEmpty()
                || Stream.<StepConfig>concat(flow.stages().stream(), flow.targets().stream())
                        .anyMatch(step -> step.lane().contains(lane));
    }

    private static void requireKnown(StepConfig step, Set<String> known, String key, Map<String, String> problems) {
        step.lane().stream()
                .filter(name -> !known.contains(name))
                .forEach(name -> problems.put(
                        key + ".lane",
                        "no earlier stage makes a lane called " + Names.quote(name) + ". "
                                + (known.isEmpty()
                                        ? "Add a route stage before this step."
                                        : Suggestions.advice(name, known))));
    }

    private static Stream<String> madeBy(StageConfig stage) {
        return Stream.concat(stage.lanes().branches().stream(), stage.lanes().exits().stream());
    }
}
