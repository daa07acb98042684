package io.headrace.core.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.metrics.Metrics;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private final FlowReport report = new FlowReport("f", List.of(), new Metrics());
    private final AtomicLong nanos = new AtomicLong();

    @TempDir
    Path data;

    @Test
    void aFlowIsStuckOnlyWhileOneRecordHasTakenOverTheLimit() {
        try (FlowWatchdog watchdog = new FlowWatchdog(List.of(report), nanos::get);
                Activity activity = new Activity(report, new CrashMarks(data, "f").of(1))) {
            for (long seq = 6; seq <= 7; seq++) {
                activity.begin(() -> "stage 'slow'", seq);
                watchdog.look();
                nanos.addAndGet(FlowWatchdog.STUCK_AFTER.toNanos());
                watchdog.look();
                assertThat(status()).containsEntry("state", "running");
            }

            nanos.incrementAndGet();
            watchdog.look();
            assertThat(status()).containsEntry("state", "stuck");
            assertThat(status().get("reason")).asString().startsWith("stage 'slow' has been working on sequence 7");

            activity.end();
            watchdog.look();
            assertThat(status()).containsEntry("state", "running").doesNotContainKey("reason");
        }
    }

    @Test
    void aFlowThatWasGivenUpStaysStoppedWhenItsLastWriteReturns() {
        report.enter(FlowReport.FlowPhase.STOPPED, "it was too slow to stop");

        report.enterUnlessStopped(FlowReport.FlowPhase.RETRYING, "the write failed");
        report.recovered();
        report.noteStuck("");

        assertThat(status()).containsEntry("state", "stopped").containsEntry("reason", "it was too slow to stop");
    }

    private Map<String, Object> status() {
        return report.document(1, 0);
    }
}
