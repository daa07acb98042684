package io.headrace.importer;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Cuts a pipeline's graph into flows. Stages that data lanes connect form one flow. An event lane becomes an event
 * stream, so the stages behind it form another.
 */
final class FlowGraph {
    private final List<Draft> drafts;
    private final Draft.Shared shared;
    private final Map<Draft, FlowDraft> flowOf = new HashMap<>();

    /** @param drafts the drafts of the pipeline's stages */
    FlowGraph(List<Draft> drafts, Draft.Shared shared) {
        this.drafts = inOrder(drafts);
        this.shared = shared;
    }

    /** The flows, of which the first reads the origin. */
    List<FlowDraft> flows() {
        List<FlowDraft> flows = new ArrayList<>();
        for (Draft draft : drafts) {
            if (!flowOf.containsKey(draft)) {
                FlowDraft flow = flows.isEmpty()
                        ? new FlowDraft(
                                shared.topIds().claim(shared.pipeline().title()),
                                shared.pipeline().description())
                        : new FlowDraft(shared.topIds().claim(firstEventWriter(draft) + " events"), "");
                spread(draft, flow);
                flows.add(flow);
            }
        }
        for (FlowDraft flow : flows) {
            List<Draft> own = drafts.stream()
                    .filter(each -> flow.equals(flowOf.get(each)))
                    .toList();
            new FlowLanes(flow, own, shared).lay(eventInputs(flow, own));
        }
        return flows;
    }

    /** Puts every stage that data lanes connect with this one in the flow. So do the readers of one event lane. */
    private void spread(Draft draft, FlowDraft flow) {
        if (flowOf.putIfAbsent(draft, flow) == null) {
            Set<String> lanes = dataLanes(draft);
            drafts.stream()
                    .filter(other -> !Collections.disjoint(lanes, dataLanes(other)))
                    .forEach(other -> spread(other, flow));
        }
    }

    private static Set<String> dataLanes(Draft draft) {
        Set<String> lanes = new HashSet<>(draft.stage().inputLanes());
        lanes.addAll(draft.stage().outputLanes());
        return lanes;
    }

    private String firstEventWriter(Draft reader) {
        return drafts.stream()
                .filter(each -> !Collections.disjoint(
                        each.stage().eventLanes(), reader.stage().inputLanes()))
                .findFirst()
                .orElse(reader)
                .stage()
                .label();
    }

    /** The event lanes that the flow's stages read. */
    private List<FlowLanes.Input> eventInputs(FlowDraft flow, List<Draft> own) {
        List<FlowLanes.Input> inputs = new ArrayList<>();
        for (Draft writer : drafts) {
            for (String lane : writer.stage().eventLanes()) {
                if (writer.steps().isEmpty()
                        || own.stream()
                                .noneMatch(each -> each.stage().inputLanes().contains(lane))) {
                    continue;
                }
                List<Step> sources = writer.steps(Step.Role.SOURCE);
                FlowDraft writersFlow = requireNonNull(flowOf.get(writer));
                if (!sources.isEmpty()) {
                    inputs.add(new FlowLanes.Input(
                            lane, Names.eventStream(sources.get(0).id()), null));
                } else if (writersFlow.equals(flow)) {
                    writer.undecided("A flow cannot read its own events. Copy the steps that take them to a flow from "
                            + Names.eventStream(flow.id()) + ".");
                } else {
                    inputs.add(new FlowLanes.Input(
                            lane,
                            Names.eventStream(writersFlow.id()),
                            writer.steps().get(writer.steps().size() - 1).id()));
                }
                writer.note(
                        "Events go to a flow of their own, which does not wait for the records that came before an event.");
            }
        }
        return inputs;
    }

    /** Each stage after those that feed it. A stage whose input no stage can feed, as in a cycle, is reported. */
    private static List<Draft> inOrder(List<Draft> drafts) {
        List<Draft> waiting = new ArrayList<>(drafts);
        List<Draft> ordered = new ArrayList<>();
        Set<String> fed = new HashSet<>();
        while (!waiting.isEmpty()) {
            Draft next = waiting.stream()
                    .filter(each -> fed.containsAll(each.stage().inputLanes()))
                    .findFirst()
                    .orElse(waiting.get(0));
            boolean isSource = !next.steps(Step.Role.SOURCE).isEmpty();
            if (!fed.containsAll(next.stage().inputLanes())
                    || (next.stage().inputLanes().isEmpty() && !isSource)) {
                next.undecided(
                        "The stage's input is not connected in the export. Connect it in StreamSets, or set its 'lane' here.");
            }
            waiting.remove(next);
            ordered.add(next);
            fed.addAll(next.stage().outputLanes());
            fed.addAll(next.stage().eventLanes());
        }
        return ordered;
    }
}
