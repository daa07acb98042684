package io.headrace.core.stage;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.StageConfig;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.metrics.Sampler;
import io.headrace.core.metrics.StepMetric;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** What a chain's stages have done, in plain fields that are added to the metrics once for each batch. For one thread at a time. */
public final class ChainTally {
    /** A stage's cells are at these offsets. The lanes' cells follow those of the stages. */
    private static final int TAKEN = 0;

    private static final int EMITTED = 1;
    private static final int NANOS = 2;
    private static final int STAGE_CELLS = 3;

    private record Export(int cell, LongAdder counter) {}

    private final List<StageConfig> stages;
    private final FlowLanes lanes;
    private final long[] madeLanes;
    private final long[] cells;
    private final Sampler sampler = new Sampler();
    private final List<Export> exports = new ArrayList<>();

    /** 0 while the input in hand is one that an earlier attempt has counted, and otherwise 1. */
    private int increment = 1;

    private int weight;
    private int timedStage;
    private long sinceNanos;

    ChainTally(FlowConfig flow, StageRun run, FlowLanes lanes) {
        this.stages = flow.stages().subList(run.from(), run.to());
        this.lanes = lanes;
        this.madeLanes = stages.stream().mapToLong(lanes::bitsMadeBy).toArray();
        int laneCells = 0;
        for (long bits : madeLanes) {
            laneCells = Math.max(laneCells, Long.SIZE - Long.numberOfLeadingZeros(bits));
        }
        this.cells = new long[stages.size() * STAGE_CELLS + laneCells];
    }

    /** Names the metrics that {@link #publish} adds to. */
    public void exportTo(Metrics metrics, String flow) {
        for (int i = 0; i < stages.size(); i++) {
            String name = stages.get(i).name();
            exports.add(new Export(i * STAGE_CELLS + TAKEN, StepMetric.STAGE_RECORDS.counter(metrics, flow, name)));
            exports.add(new Export(i * STAGE_CELLS + EMITTED, StepMetric.STAGE_EMITTED.counter(metrics, flow, name)));
            exports.add(new Export(i * STAGE_CELLS + NANOS, StepMetric.STAGE_NANOS.counter(metrics, flow, name)));
            for (String lane : lanes.namesOf(madeLanes[i])) {
                exports.add(new Export(
                        laneCell(lanes.bitsOf(List.of(lane))), StepMetric.LANE_RECORDS.counter(metrics, flow, lane)));
            }
        }
    }

    public void beginBatch(int inputs) {
        sampler.beginBatch(inputs);
    }

    /** A retried input takes time like any other, but its records are not counted again. */
    public void beginInput(boolean isRetried) {
        increment = isRetried ? 0 : 1;
        weight = sampler.nextWeight();
        timedStage = stages.size();
    }

    public void publish() {
        for (int i = 0; i < exports.size(); i++) {
            Export export = exports.get(i);
            if (cells[export.cell()] != 0) {
                export.counter().add(cells[export.cell()]);
                cells[export.cell()] = 0;
            }
        }
    }

    void taken(int stage) {
        cells[stage * STAGE_CELLS + TAKEN] += increment;
    }

    void emitted(int stage, long recordLanes) {
        cells[stage * STAGE_CELLS + EMITTED] += increment;
        for (long bits = recordLanes & madeLanes[stage]; bits != 0; bits &= bits - 1) {
            cells[laneCell(bits)] += increment;
        }
    }

    /** The time from now on is this stage's. The index after the last stage stands for none. */
    void switchTo(int stage) {
        if (weight != 0) {
            charge(stage);
        }
    }

    private void charge(int next) {
        long now = System.nanoTime();
        if (timedStage < madeLanes.length) {
            cells[timedStage * STAGE_CELLS + NANOS] += (now - sinceNanos) * weight;
        }
        timedStage = next;
        sinceNanos = now;
    }

    private int laneCell(long bits) {
        return madeLanes.length * STAGE_CELLS + Long.numberOfTrailingZeros(bits);
    }
}
