package io.headrace.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.journal.Holds;
import io.headrace.core.journal.JournalStore;
import io.headrace.core.journal.SteadyClock;
import io.headrace.core.metrics.Metrics;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs retention in the background, so that deleting files never delays an acknowledgement. */
final class Sweeper {
    /** At full speed a few hundred megabytes arrive in a second, so the journal overshoots by little. */
    private static final long INTERVAL_MILLIS = 200;

    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

    private final JournalStore.Pruner retention;
    private final Holds holds;
    private final SteadyClock clock;
    private volatile String trouble = "";

    Sweeper(JournalStore.Pruner retention, Holds holds, SteadyClock clock, Metrics metrics) {
        this.retention = retention;
        this.holds = holds;
        this.clock = clock;
        metrics.total(
                "headrace_journal_removed_bytes_total", "Bytes that retention has removed.", retention::removedBytes);
        metrics.gauge(
                "headrace_journal_retention_held",
                "1 while a flow or a group keeps the journal over its limits.",
                () -> retention.heldBy().isEmpty() ? 0 : 1);
        metrics.gauge(
                "headrace_journal_errors_expiring",
                "Flows whose open error records retention is about to remove.",
                () -> retention.warnings().size());
    }

    void start(ScheduledExecutorService thread) {
        var unused = thread.scheduleWithFixedDelay(this::sweep, 0, INTERVAL_MILLIS, MILLISECONDS);
    }

    synchronized void sweep() {
        try {
            retention.sweep(holds, clock);
            trouble = "";
        } catch (IOException | RuntimeException | Error e) {
            String next = "Retention cannot remove a segment: " + IoErrors.describe(e);
            if (!next.equals(trouble)) {
                LOG.error("{}", next);
            }
            trouble = next;
        }
    }

    /** Why the journal is over its retention limits, or an empty string. */
    String warning() {
        List<String> flows = retention.heldBy();
        return flows.isEmpty() || !trouble.isEmpty()
                ? trouble
                : flows.get(0).startsWith(Holds.GROUP)
                        ? "Retention is waiting for " + String.join(", ", flows)
                                + ". If that lasts, start the group's consumers, or run 'headrace group release'."
                        : "Retention is waiting for flow " + String.join(", ", flows)
                                + ". If that lasts, mend or resume the flow, set its maxLag, or remove and forget it.";
    }

    /** Which flows are about to lose open error records, or an empty string. */
    String errorsWarning() {
        return String.join(" ", retention.warnings());
    }
}
