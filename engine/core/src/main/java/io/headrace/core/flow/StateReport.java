package io.headrace.core.flow;

import io.headrace.core.metrics.Metrics;
import io.headrace.core.state.StageStates;
import io.headrace.engine.io.Documents;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How the state of a flow's stages is doing. Safe for any thread. */
final class StateReport {
    private static final Logger LOG = LoggerFactory.getLogger(StateReport.class);

    /** The state needs the journal after this sequence. It is 0 while that is not known. */
    volatile long snapshotSeq;

    /** The last input that the stages have had. */
    volatile long appliedSeq;

    /** A snapshot is waiting for the targets to commit through this sequence. */
    volatile long awaitedSeq;

    /** For a run that has reached its end: the journal's time at which a timer is due, and the timers that are set. */
    volatile long tickMicros = Long.MAX_VALUE;

    volatile List<StageStates.OpenTimers> open = List.of();
    private final String flow;
    private volatile long bytes;
    private volatile long entries;

    StateReport(String flow) {
        this.flow = flow;
    }

    void export(Metrics metrics) {
        metrics.gauge(
                "headrace_state_bytes",
                "The size of the last snapshot of the flow's state.",
                () -> bytes,
                "flow",
                flow);
        metrics.gauge(
                "headrace_state_entries",
                "About how many entries and timers that snapshot has.",
                () -> entries,
                "flow",
                flow);
        metrics.gauge(
                "headrace_state_snapshot_seq",
                "The sequence after which a restart reads the journal again.",
                () -> snapshotSeq,
                "flow",
                flow);
    }

    void opened(StateHistory.StateStart start, boolean isOfOtherConfig, long deliveredSeq) {
        appliedSeq = start.afterSeq();
        awaitedSeq = 0;
        if (isOfOtherConfig) {
            LOG.warn(
                    "Flow '{}' has changed, and its state cannot be rebuilt, because it has windows or retention has removed records. Its stages keep what they remember.",
                    flow);
        } else if (start.snapshot() == null && start.afterSeq() < deliveredSeq) {
            LOG.info("Flow '{}' rebuilds its state from sequences {} to {}", flow, start.afterSeq() + 1, deliveredSeq);
        }
    }

    void measured(long newBytes, long newEntries) {
        bytes = newBytes;
        entries = newEntries;
    }

    void ended(long nextTickMicros, List<StageStates.OpenTimers> timers) {
        tickMicros = nextTickMicros;
        open = timers;
    }

    void logOpen() {
        open.forEach(timers -> LOG.warn("Flow '{}': {}", flow, timers));
    }

    Map<String, Object> document() {
        return Documents.object(
                "bytes", bytes, "entries", entries, "snapshotSeq", snapshotSeq, "appliedSeq", appliedSeq);
    }
}
