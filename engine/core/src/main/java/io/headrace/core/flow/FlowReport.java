package io.headrace.core.flow;

import io.headrace.core.config.OnError;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.metrics.StepMetric;
import io.headrace.engine.io.Documents;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongUnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a flow is doing, for its status and metrics. Safe for any thread. */
final class FlowReport {
    private static final Logger LOG = LoggerFactory.getLogger(FlowReport.class);

    enum FlowPhase {
        RUNNING,
        PAUSED,
        /** Something outside the flow is failing. The flow resumes by itself. */
        RETRYING,
        /** A stage or target has not returned for a long time. The flow goes on by itself if it does. */
        STUCK,
        /** The flow cannot go on until an operator acts. */
        STOPPED,
        /** The flow waits for an erase to finish, and then goes on by itself. */
        ERASING,
        /** The flow has no targets. */
        IDLE
    }

    /** The steps of the flow that are running stages or targets. */
    final Set<Activity> activities = ConcurrentHashMap.newKeySet();

    /** Whether a target takes the notices in the sources' event streams. It counts as true until the targets are known. */
    volatile boolean readsNotices = true;

    final StateReport state;
    final CountedMarks counted = new CountedMarks();

    private final String id;
    private final Metrics metrics;
    private final Map<String, Long> reached = new ConcurrentSkipListMap<>();
    private final Map<String, Long> needsAfter = new ConcurrentHashMap<>();
    private final Map<String, Long> latencyMicros = new ConcurrentHashMap<>();
    private volatile FlowPhase phase = FlowPhase.RUNNING;
    private volatile String reason = "";
    private volatile String warning = "";

    /** How far a target has got that has a given sequence. A running flow is not told of other streams' records. */
    private volatile LongUnaryOperator quietThrough = LongUnaryOperator.identity();

    FlowReport(String id, List<TargetConfig> targets, Metrics metrics) {
        // A target counts as having delivered nothing until it is opened.
        targets.forEach(target -> reached.put(target.name(), 0L));
        this.id = id;
        this.state = new StateReport(id);
        this.metrics = metrics;
        // These series start at 0, so that Prometheus sees their first rise.
        List.of(OnError.values()).forEach(this::failed);
        targets.forEach(target -> skipped(target.name()));
        metrics.gauge(
                "headrace_flow_latency_seconds",
                "From the journal to the slowest target's last commit, for the oldest record in it.",
                () -> latencyMicros() / 1e6,
                "flow",
                id);
        metrics.gauge(
                "headrace_flow_stalled",
                "1 while the flow is retrying, stuck or stopped.",
                () -> isStalled() ? 1 : 0,
                "flow",
                id);
    }

    /** Notes how long the oldest record of a target's commit has taken since it was journaled. */
    void took(String target, long micros) {
        latencyMicros.put(target, Math.max(0, micros));
    }

    private long latencyMicros() {
        return latencyMicros.values().stream().mapToLong(Long::longValue).max().orElse(0);
    }

    LongAdder written(String target) {
        return metrics.counter(
                "headrace_flow_records_total",
                "Records handed to a target, retries included.",
                "flow",
                id,
                "target",
                target);
    }

    LongAdder counter(StepMetric metric, String step) {
        return metric.counter(metrics, id, step);
    }

    LongAdder failed(OnError outcome) {
        return metrics.counter(
                "headrace_flow_errors_total",
                "Records that failed, retries included.",
                "flow",
                id,
                "outcome",
                outcome.name().toLowerCase(Locale.ROOT));
    }

    /** For the end of a batch, where no one looks at the status. */
    void logFailed() {
        long kept = failed(OnError.KEEP).sum();
        if (kept > 0) {
            LOG.warn("Flow '{}' kept {} failed records. 'headrace errors list' shows them.", id, kept);
        }
    }

    /** Logs only changes, so that a long outage is one line. */
    synchronized void enter(FlowPhase next, String why) {
        if (next != phase || !why.equals(reason)) {
            LOG.atLevel(why.isEmpty() ? org.slf4j.event.Level.INFO : org.slf4j.event.Level.ERROR)
                    .log(
                            "Flow '{}' is {}{}",
                            id,
                            next.name().toLowerCase(Locale.ROOT),
                            why.isEmpty() ? "" : ": " + why);
            reason = why;
            phase = next;
        }
    }

    /**
     * A change of phase that the flow's own threads report. It cannot undo a stop: a flow that was given up for being too
     * slow to end must not look alive when its last write returns.
     */
    synchronized void enterUnlessStopped(FlowPhase next, String why) {
        if (phase != FlowPhase.STOPPED) {
            enter(next, why);
        }
    }

    /** Ends a phase of retrying. */
    void recovered() {
        if (phase == FlowPhase.RETRYING) {
            enterUnlessStopped(FlowPhase.RUNNING, "");
        }
    }

    /** Says why the flow is stuck, or with an empty reason that it is not. */
    synchronized void noteStuck(String why) {
        if (phase == FlowPhase.STUCK || (phase == FlowPhase.RUNNING && !why.isEmpty())) {
            enter(why.isEmpty() ? FlowPhase.RUNNING : FlowPhase.STUCK, why);
        }
    }

    void warn(String message) {
        LOG.error("Flow '{}': {}", id, message);
        warning = message;
    }

    /** Records that a target has every record up to this sequence. */
    void reached(String target, long seq) {
        reached.put(target, seq);
    }

    /** Records that a target has committed up to this sequence, so retention need not keep those records for it. */
    void committed(String target, long seq) {
        reached(target, seq);
        needsAfter.put(target, seq);
    }

    /** Records a rewind, so that retention keeps the records after this sequence for every target. */
    void goingBackTo(long seq) {
        needsAfter.replaceAll((target, old) -> Math.min(old, seq));
    }

    /** Whether a target may still need this sequence. True for a target whose position is not known yet. */
    boolean needs(String target, long seq) {
        return committedSeq(target) < seq;
    }

    /** The sequence through which a target needs nothing more, or 0 while that is not known. */
    long committedSeq(String target) {
        return needsAfter.getOrDefault(target, 0L);
    }

    LongAdder skipped(String target) {
        return metrics.counter(
                "headrace_flow_skipped_total",
                "Sequences that retention removed before a target had them.",
                "flow",
                id,
                "target",
                target);
    }

    void passQuietWith(LongUnaryOperator through) {
        quietThrough = through;
    }

    long deliveredSeq() {
        return reached.values().stream()
                .mapToLong(quietThrough::applyAsLong)
                .min()
                .orElse(0);
    }

    private boolean isStalled() {
        return phase == FlowPhase.RETRYING || phase == FlowPhase.STUCK || phase == FlowPhase.STOPPED;
    }

    FlowPhase phase() {
        return phase;
    }

    Map<String, Object> document(int generation, long lag) {
        Map<String, Long> targets = new TreeMap<>(reached);
        targets.replaceAll((target, seq) -> quietThrough.applyAsLong(seq));
        Map<String, Object> document = Documents.object(
                "state",
                phase.name().toLowerCase(Locale.ROOT),
                "reason",
                reason,
                "warning",
                warning,
                "generation",
                generation,
                "deliveredSeq",
                deliveredSeq(),
                "lag",
                lag,
                "targets",
                targets);
        document.values().removeIf(""::equals);
        if (!latencyMicros.isEmpty()) {
            document.put("latencyMillis", latencyMicros() / 1000);
        }
        return document;
    }
}
