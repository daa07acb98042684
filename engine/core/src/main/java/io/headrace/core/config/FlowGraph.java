package io.headrace.core.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The ways that records can take through a flow, from its input over stages and lanes to its targets. */
public final class FlowGraph {
    /** The kinds of {@link Node}. */
    public enum NodeKind {
        INPUT,
        STAGE,
        LANE,
        TARGET
    }

    /** A place in a flow. */
    public record Node(NodeKind kind, String name) {}

    /** Records can go straight from one place to the other. */
    public record Edge(Node from, Node to) {}

    public static final Node INPUT = new Node(NodeKind.INPUT, "");

    /** Routes in a row multiply the combinations of lanes. Beyond this many, those of one node are taken together. */
    private static final int MOST_TAILS = 1024;

    /** Records that have left a node in these lanes, and have yet to meet a step that takes them. */
    private record Tail(Node node, long lanes) {}

    private final FlowLanes lanes;
    private final Set<Edge> edges = new LinkedHashSet<>();
    private Set<Tail> tails = Set.of(new Tail(INPUT, 0));

    private FlowGraph(FlowConfig flow) {
        this.lanes = new FlowLanes(flow);
        flow.stages().forEach(this::addStage);
        for (TargetConfig target : flow.targets()) {
            tails.stream()
                    .filter(tail -> takes(target, tail))
                    .forEach(tail -> edges.add(new Edge(tail.node(), new Node(NodeKind.TARGET, target.name()))));
        }
    }

    public static List<Edge> edgesOf(FlowConfig flow) {
        return List.copyOf(new FlowGraph(flow).edges);
    }

    private void addStage(StageConfig stage) {
        Node node = new Node(NodeKind.STAGE, stage.name());
        List<Tail> next = new ArrayList<>();
        for (Tail tail : tails) {
            if (takes(stage, tail)) {
                edges.add(new Edge(tail.node(), node));
                if (stage.lanes().branches().isEmpty()) {
                    next.add(new Tail(node, tail.lanes()));
                }
                stage.lanes().branches().forEach(lane -> next.add(branch(node, lane, tail.lanes())));
                stage.lanes().exits().forEach(lane -> next.add(branch(node, lane, FlowLanes.ASIDE)));
            }
            if (!takes(stage, tail) || stage.when() != null) {
                next.add(tail);
            }
        }
        tails = new LinkedHashSet<>(next);
        if (tails.size() > MOST_TAILS) {
            Map<Node, Long> merged = new LinkedHashMap<>();
            next.forEach(tail -> merged.merge(tail.node(), tail.lanes(), (a, b) -> a | b));
            tails.clear();
            merged.forEach((each, bits) -> tails.add(new Tail(each, bits)));
        }
    }

    private Tail branch(Node stage, String lane, long otherBits) {
        Node node = new Node(NodeKind.LANE, lane);
        edges.add(new Edge(stage, node));
        return new Tail(node, otherBits | lanes.bitsOf(List.of(lane)));
    }

    private boolean takes(StepConfig step, Tail tail) {
        long bits = lanes.bitsOf(step.lane());
        return bits == 0 ? (tail.lanes() & FlowLanes.ASIDE) == 0 : (tail.lanes() & bits) != 0;
    }
}
