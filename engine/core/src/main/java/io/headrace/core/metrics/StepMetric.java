package io.headrace.core.metrics;

import java.util.concurrent.atomic.LongAdder;

/** The counters of a flow's stages, lanes and targets. */
public enum StepMetric {
    STAGE_RECORDS("headrace_stage_records_total", "stage", "Records that a stage has taken, retries left out."),
    STAGE_EMITTED("headrace_stage_emitted_total", "stage", "Records that a stage has passed on, retries left out."),
    STAGE_ERRORS("headrace_stage_errors_total", "stage", "Records that failed at a stage."),
    STAGE_NANOS("headrace_stage_seconds_total", "stage", "Time spent in a stage, estimated from a sample."),
    LANE_RECORDS("headrace_lane_records_total", "lane", "Records sent down a lane, retries left out."),
    TARGET_RECORDS("headrace_target_records_total", "target", "Records handed to a target, retries left out."),
    TARGET_ERRORS("headrace_target_errors_total", "target", "Records that failed at a target."),
    TARGET_NANOS("headrace_target_seconds_total", "target", "Time spent in a target, estimated from a sample.");

    private final String metric;
    private final String label;
    private final String help;

    StepMetric(String metric, String label, String help) {
        this.metric = metric;
        this.label = label;
        this.help = help;
    }

    /** Finds or makes a step's counter. */
    public LongAdder counter(Metrics metrics, String flow, String step) {
        return this == STAGE_NANOS || this == TARGET_NANOS
                ? metrics.nanos(metric, help, "flow", flow, label, step)
                : metrics.counter(metric, help, "flow", flow, label, step);
    }

    public long read(Metrics metrics, String flow, String step) {
        return metrics.count(metric, "flow", flow, label, step);
    }
}
