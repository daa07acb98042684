package io.headrace.server.admin;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowGraph;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.metrics.StepMetric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The totals of one node of the console's graph. A node's key is its kind and its names, as in {@code stage/land/price}. */
record Figures(long records, long emitted, long errors, long nanos) {
    static final Figures NONE = counting(0);

    static Figures counting(long records) {
        return new Figures(records, records, 0, 0);
    }

    static Figures ofSource(Metrics metrics, String id) {
        long stored = metrics.count("headrace_source_records_total", "source", id);
        return new Figures(stored, stored, metrics.sum("headrace_source_refusals_total", "source", id), 0);
    }

    /** A flow's steps in their order, and then the flow itself, whose records are those that its targets took. */
    static Map<String, Figures> ofFlow(Metrics metrics, String id, FlowConfig flow) {
        Map<String, Figures> all = new LinkedHashMap<>();
        FlowLanes lanes = new FlowLanes(flow);
        for (var stage : flow.stages()) {
            all.put(
                    key(id, FlowGraph.NodeKind.STAGE, stage.name()),
                    new Figures(
                            StepMetric.STAGE_RECORDS.read(metrics, id, stage.name()),
                            StepMetric.STAGE_EMITTED.read(metrics, id, stage.name()),
                            StepMetric.STAGE_ERRORS.read(metrics, id, stage.name()),
                            StepMetric.STAGE_NANOS.read(metrics, id, stage.name())));
            for (String lane : lanes.namesOf(lanes.bitsMadeBy(stage))) {
                all.put(
                        key(id, FlowGraph.NodeKind.LANE, lane),
                        counting(StepMetric.LANE_RECORDS.read(metrics, id, lane)));
            }
        }
        long delivered = 0;
        for (var target : flow.targets()) {
            long records = StepMetric.TARGET_RECORDS.read(metrics, id, target.name());
            delivered += records;
            all.put(
                    key(id, FlowGraph.NodeKind.TARGET, target.name()),
                    new Figures(
                            records,
                            records,
                            StepMetric.TARGET_ERRORS.read(metrics, id, target.name()),
                            StepMetric.TARGET_NANOS.read(metrics, id, target.name())));
        }
        all.put(
                key(id, FlowGraph.INPUT),
                new Figures(
                        delivered,
                        delivered,
                        all.values().stream().mapToLong(Figures::errors).sum(),
                        all.values().stream().mapToLong(Figures::nanos).sum()));
        return all;
    }

    static String key(String flow, FlowGraph.Node node) {
        return key(flow, node.kind(), node.name());
    }

    static String key(String flow, FlowGraph.NodeKind kind, String name) {
        return kind == FlowGraph.NodeKind.INPUT
                ? "flow/" + flow
                : kind.name().toLowerCase(Locale.ROOT) + "/" + flow + "/" + name;
    }

    List<Long> asList() {
        return List.of(records, emitted, errors, nanos);
    }
}
