package io.headrace.bench;

import io.headrace.engine.io.Documents;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.HdrHistogram.Histogram;

/** One subject's figures over all rounds. */
final class SubjectTally {
    private final List<Double> rates = new ArrayList<>();
    private final Histogram latencyMicros = new Histogram(3);
    private long checked;
    private long lost;
    private long unexpected;
    private long allocatedBytes;
    private long allocatingRecords;

    void addCheck(Run.RunResult run, LossCheck check) {
        checked += run.records();
        lost += check.lost();
        unexpected += check.unexpected();
    }

    void addThroughput(Run.RunResult run, OptionalLong allocated) {
        rates.add(run.recordsPerSecond());
        if (allocated.isPresent()) {
            allocatedBytes += allocated.getAsLong();
            allocatingRecords += run.records();
        }
    }

    void addLatency(Run.RunResult run) {
        latencyMicros.add(run.latencyMicros());
    }

    boolean isSound() {
        return lost == 0 && unexpected == 0;
    }

    double medianRate() {
        List<Double> sorted = rates.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    Map<String, Object> document() {
        Map<String, Object> document = Documents.object(
                "recordsPerSecond", Math.round(medianRate()),
                "slowestRound", Math.round(Collections.min(rates)),
                "fastestRound", Math.round(Collections.max(rates)),
                "p50Micros", latencyMicros.getValueAtPercentile(50),
                "p90Micros", latencyMicros.getValueAtPercentile(90),
                "p99Micros", latencyMicros.getValueAtPercentile(99),
                "p999Micros", latencyMicros.getValueAtPercentile(99.9),
                "maxMicros", latencyMicros.getMaxValue(),
                "acknowledged", checked,
                "lost", lost,
                "unexpected", unexpected);
        if (latencyMicros.getTotalCount() == 0) {
            document.keySet().removeIf(name -> name.endsWith("Micros"));
        }
        if (allocatingRecords > 0) {
            document.put("allocatedBytesPerRecord", Math.round(10.0 * allocatedBytes / allocatingRecords) / 10.0);
        }
        return document;
    }
}
