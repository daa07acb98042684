package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowGraph;
import io.headrace.core.config.FlowGraph.NodeKind;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.state.StageStates;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs stored records through the stages before an edge of a flow, without side effects, and hands on those that cross the edge. */
public final class EdgeTap implements Chain.RecordSink, AutoCloseable {
    private final FlowConfig flow;
    private final FlowGraph.Edge edge;
    private final FlowLanes lanes;
    private final List<Gate> gates;
    private final Consumer<FlowRecord> out;
    private final FlowRecord record;
    private final Chain chain;
    private final StateDriver driver;

    /** How many stages come before the edge. */
    private final int before;

    /** The edge is one of {@link FlowGraph#edgesOf} this flow. Any state starts empty. */
    public EdgeTap(FlowConfig flow, FlowGraph.Edge edge, Route route, Limits limits, Consumer<FlowRecord> out) {
        FlowLanes all = new FlowLanes(flow);
        this.flow = flow;
        this.edge = edge;
        this.lanes = all;
        this.out = out;
        this.gates = Stream.<StepConfig>concat(flow.stages().stream(), flow.targets().stream())
                .map(step -> new Gate(all, step))
                .toList();
        this.before = stagesThrough(edge.from());
        this.record = new FlowRecord(route);
        this.chain = new Chain(
                flow,
                new StageRun(0, before, 0, false),
                route,
                limits,
                this,
                flow.isStateful() ? new StageStates(flow) : null);
        this.driver = chain.driver();
    }

    public void run(RecordView input) {
        driver.begin(input.seq(), input.receivedAt().micros());
        chain.run(record.load(input));
        driver.end();
    }

    /** Closes the windows that are open after the last record. */
    public void finish() {
        driver.closeWindows();
    }

    @Override
    public void accept(FlowRecord result) {
        if (before == 0 && goesOnOverEdge(result)) {
            out.accept(result);
        }
    }

    @Override
    public void observe(StepConfig stage, FlowRecord result) {
        if (result.lastStage() != before - 1) {
            return;
        }
        long made = result.lanes() & lanes.bitsMadeBy(flow.stages().get(before - 1));
        boolean crosses;
        if (edge.to().kind() == NodeKind.LANE) {
            crosses = (made & bitOf(edge.to())) != 0;
        } else {
            boolean leaves = edge.from().kind() == NodeKind.LANE ? (made & bitOf(edge.from())) != 0 : made == 0;
            crosses = leaves && goesOnOverEdge(result);
        }
        if (crosses) {
            out.accept(result);
        }
    }

    /** A record that fails before the edge does not cross it. */
    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {}

    @Override
    public void close() {
        chain.close();
    }

    /** A record goes to the next stage that takes it, or else to every target that does. */
    private boolean goesOnOverEdge(FlowRecord result) {
        int stages = flow.stages().size();
        for (int i = before; i < stages; i++) {
            if (reaches(i, result)) {
                return edge.to()
                        .equals(new FlowGraph.Node(
                                NodeKind.STAGE, flow.stages().get(i).name()));
            }
        }
        for (int i = 0; i < flow.targets().size(); i++) {
            if (edge.to()
                    .equals(new FlowGraph.Node(
                            NodeKind.TARGET, flow.targets().get(i).name()))) {
                return reaches(stages + i, result);
            }
        }
        return false;
    }

    private boolean reaches(int step, FlowRecord result) {
        try {
            return gates.get(step).admits(result);
        } catch (RecordFault failsThere) {
            return true;
        }
    }

    private int stagesThrough(FlowGraph.Node node) {
        for (int i = 0; i < flow.stages().size(); i++) {
            StageConfig stage = flow.stages().get(i);
            if (node.kind() == NodeKind.LANE
                    ? (lanes.bitsMadeBy(stage) & bitOf(node)) != 0
                    : node.kind() == NodeKind.STAGE && stage.name().equals(node.name())) {
                return i + 1;
            }
        }
        return 0;
    }

    private long bitOf(FlowGraph.Node lane) {
        return lanes.bitsOf(List.of(lane.name()));
    }
}
