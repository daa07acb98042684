package io.headrace.importer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lays a graph of stages out as one flow, whose steps are in a line and choose their records by lane.
 *
 * <p>Each StreamSets lane is carried by a set of Headrace lanes. A merge joins the sets, and a selector or a fan-out
 * replaces a set with new lanes. A replaced lane is never named again, although its records still bear it.
 */
final class FlowLanes {
    /**
     * A stream that feeds a StreamSets lane.
     *
     * @param creator the id of the step whose events are wanted, or null for all records of the stream
     */
    record Input(String lane, String stream, @Nullable String creator) {
        String condition(boolean namesStream) {
            String ofStream = "record:stream() == '" + stream + "'";
            return "${"
                    + (creator == null
                            ? ofStream
                            : (namesStream ? ofStream + " && " : "") + "record:creator() == '" + creator + "'")
                    + "}";
        }
    }

    private record Edge(String lane, Draft reader) {}

    /** Stands for the records that are in no lane yet. */
    private static final String ALL = "";

    private final FlowDraft flow;
    private final List<Draft> drafts;
    private final Draft.Shared shared;
    private final Map<Edge, Set<String>> carriers = new HashMap<>();

    /** The lanes that now hold records, between them all of the flow's. */
    private final Set<String> live = new LinkedHashSet<>(Set.of(ALL));

    /** The lanes of repeats, which a step gets only by naming them. */
    private final Set<String> setAside = new HashSet<>();

    private final Map<Step, Set<String>> targets = new LinkedHashMap<>();

    /** @param drafts the flow's stages, each after those that feed it */
    FlowLanes(FlowDraft flow, List<Draft> drafts, Draft.Shared shared) {
        this.flow = flow;
        this.drafts = drafts;
        this.shared = shared;
    }

    void lay(List<Input> eventInputs) {
        List<Input> inputs = new ArrayList<>();
        drafts.forEach(draft ->
                draft.steps(Step.Role.SOURCE).forEach(source -> inputs.add(new Input(source.id(), source.id(), null))));
        inputs.addAll(eventInputs);
        Map<String, Set<String>> entries = enter(inputs);
        eventInputs.forEach(input -> feed(input.lane(), entries.getOrDefault(input.lane(), Set.of()), flow.id()));
        for (Draft draft : drafts) {
            Set<String> lanes = new LinkedHashSet<>();
            draft.steps(Step.Role.SOURCE).forEach(source -> lanes.addAll(entries.getOrDefault(source.id(), Set.of())));
            draft.stage()
                    .inputLanes()
                    .forEach(lane -> lanes.addAll(carriers.getOrDefault(new Edge(lane, draft), Set.of())));
            place(draft, lanes);
        }
        // Targets come last, so only now is it known whether one takes every lane.
        targets.forEach((target, lanes) -> flow.steps().add(restrict(target, lanes)));
    }

    /** Gives each input a lane, if there are several. Returns the lanes by each input's StreamSets lane. */
    private Map<String, Set<String>> enter(List<Input> inputs) {
        inputs.stream().map(Input::stream).distinct().forEach(flow.from()::add);
        Map<String, Set<String>> entries = new HashMap<>();
        if (inputs.stream().anyMatch(input -> input.creator() != null) || inputs.size() > 1) {
            if (inputs.size() == 1) {
                flow.steps()
                        .add(new Step(
                                        Step.Role.STAGE,
                                        shared.stepIds()
                                                .claim("only " + inputs.get(0).creator()),
                                        "filter")
                                .put("keep", inputs.get(0).condition(false)));
            } else {
                Map<String, String> conditions = new LinkedHashMap<>();
                for (Input input : inputs) {
                    String lane = shared.laneIds().claim(requireNonNullElse(input.creator(), input.stream()));
                    conditions.put(lane, input.condition(true));
                    entries.put(input.lane(), Set.of(lane));
                }
                flow.steps()
                        .add(new Step(Step.Role.STAGE, shared.stepIds().claim("by origin"), "route")
                                .put("lanes", conditions));
                live.addAll(conditions.keySet()); // ALL stays, for the events that no input wants.
            }
        }
        inputs.forEach(input -> entries.putIfAbsent(input.lane(), Set.of(ALL)));
        return entries;
    }

    private void place(Draft draft, Set<String> lanes) {
        for (Step stage : draft.steps(Step.Role.STAGE)) {
            flow.steps().add(stage.keys().containsKey("lane") ? stage : restrict(stage, lanes));
            if (stage.keys().get("repeats") instanceof String repeats) {
                setAside.add(repeats);
            }
        }
        draft.steps(Step.Role.TARGET).forEach(target -> addTarget(target, lanes, draft));
        if (!draft.lanes().isEmpty()) {
            live.removeAll(lanes);
            live.addAll(draft.lanes().values());
        }
        for (String output : draft.stage().outputLanes()) {
            String own = draft.lanes().get(output);
            feed(output, own == null ? lanes : Set.of(own), draft.stage().label());
        }
    }

    /** A flow has one response target, which takes the lanes of all the stages that answer. */
    private void addTarget(Step target, Set<String> lanes, Draft draft) {
        Step earlier = targets.keySet().stream()
                .filter(each -> each.isOfType("response") && target.isOfType("response"))
                .findFirst()
                .orElse(null);
        if (earlier == null) {
            targets.put(target, new LinkedHashSet<>(lanes));
            return;
        }
        requireNonNull(targets.get(earlier)).addAll(lanes);
        if (!earlier.keys().equals(target.keys())) {
            flow.remarks()
                    .undecided("One response target stands for several stages, so the conditions of "
                            + Names.quote(draft.stage().label())
                            + " were not carried over. Put them on a stage in its lane.");
        }
    }

    /** Hands a lane's records to its readers. A reader that edits records needs a copy, while targets can share one. */
    private void feed(String lane, Set<String> lanes, String writer) {
        List<Draft> readers = drafts.stream()
                .filter(each -> each.stage().inputLanes().contains(lane))
                .toList();
        if (readers.size() <= 1 || readers.stream().allMatch(FlowLanes::onlyDelivers)) {
            readers.forEach(reader -> carriers.put(new Edge(lane, reader), lanes));
            return;
        }
        Map<String, String> copies = new LinkedHashMap<>();
        for (Draft reader : readers) {
            String copy = shared.laneIds().claim(reader.stage().label());
            copies.put(copy, "${true}");
            carriers.put(new Edge(lane, reader), Set.of(copy));
        }
        flow.steps()
                .add(restrict(new Step(Step.Role.STAGE, shared.stepIds().claim(writer + " copies"), "route"), lanes)
                        .put("lanes", copies));
        live.removeAll(lanes);
        live.addAll(copies.keySet());
    }

    private static boolean onlyDelivers(Draft draft) {
        return draft.stage().outputLanes().isEmpty()
                && draft.steps(Step.Role.STAGE).isEmpty();
    }

    /** Names the step's lanes, unless it takes all the records that a step without lanes would get. */
    private Step restrict(Step step, Set<String> lanes) {
        boolean takesAll = lanes.containsAll(live) && Collections.disjoint(lanes, setAside);
        if (!takesAll && !lanes.contains(ALL)) {
            step.put("lane", lanes.size() == 1 ? lanes.iterator().next() : List.copyOf(lanes));
        }
        return step;
    }
}
