package io.headrace.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.journal.JournalStore;
import io.headrace.core.metrics.Metrics;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the rewriting of closed segments, so that it keeps up with ordinary ingest and yields to ingest at full speed. */
final class Compaction {
    private static final long IDLE_NANOS = SECONDS.toNanos(1);
    private static final long RETRY_NANOS = MINUTES.toNanos(1);

    /** A run with {@code --once} rewrites for this long at most, and leaves the rest to later runs. */
    private static final long DRAIN_NANOS = SECONDS.toNanos(10);

    /** Ingest at this rate keeps about half a core busy. Rewriting keeps up with less than this on half of another. */
    private static final double BUSY_BYTES_PER_SECOND = 64 << 20;

    /** Beside busier ingest, each step is followed by a pause this many times as long. */
    private static final int YIELDING_PAUSE = 30;

    /** The longest pause beside lighter ingest while more segments are waiting, as after an upgrade. */
    private static final int CATCHING_UP_PAUSE = 15;

    /** The longest pause beside light ingest, while nothing else is waiting. It delays fewer than one request in a hundred. */
    private static final int LEISURELY_PAUSE = 200;

    /** The rate of ingest is measured over this long, since most steps see no request at all. */
    private static final long RATE_NANOS = MILLISECONDS.toNanos(100);

    /** With this many cores, one thread takes too small a share to slow ingest. */
    private static final int AMPLE_CORES = 8;

    private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);

    private final JournalStore.Compactor rewriter;
    private final LongSupplier writtenBytes;
    private double rate;
    private long lastBytes;
    private long lastNanos = System.nanoTime();
    private volatile String trouble = "";

    Compaction(JournalStore.Compactor rewriter, LongSupplier writtenBytes, Metrics metrics) {
        this.rewriter = rewriter;
        this.writtenBytes = writtenBytes;
        metrics.total(
                "headrace_journal_rewritten_segments_total",
                "Closed segments that have been compressed and indexed.",
                rewriter::rewritten);
    }

    void start(ScheduledExecutorService thread) {
        runAfter(IDLE_NANOS, thread);
    }

    /** Rewrites on the caller's thread, without pauses. */
    void drain() {
        long started = System.nanoTime();
        while (step() && System.nanoTime() - started < DRAIN_NANOS) {
            // Each step is short.
        }
    }

    /** Why segments are not being rewritten, or an empty string. */
    String warning() {
        return trouble;
    }

    private void runAfter(long nanos, ScheduledExecutorService thread) {
        try {
            var unused = thread.schedule(() -> runAfter(takeTurn(), thread), nanos, NANOSECONDS);
        } catch (RejectedExecutionException closing) {
            // The next start repeats the rewrite that was under way.
        }
    }

    /** Returns the time until the next turn. */
    private long takeTurn() {
        long started = System.nanoTime();
        long bytes = writtenBytes.getAsLong();
        rate = Math.max(
                rate, (bytes - lastBytes) * 1e9 / Math.max(RATE_NANOS, started - lastNanos)); // A burst counts at once.
        if (started - lastNanos >= RATE_NANOS) {
            rate = (bytes - lastBytes) * 1e9 / (started - lastNanos);
            lastBytes = bytes;
            lastNanos = started;
        }
        if (!step()) {
            return trouble.isEmpty() ? IDLE_NANOS : RETRY_NANOS;
        }
        if (rate == 0 || Runtime.getRuntime().availableProcessors() >= AMPLE_CORES) {
            return 0;
        }
        // Below the busy rate, the share of time that rewriting takes grows with ingest, up to a half.
        double pause = rate < BUSY_BYTES_PER_SECOND
                ? Math.min(
                        rewriter.isBehind() ? CATCHING_UP_PAUSE : LEISURELY_PAUSE, 2 * BUSY_BYTES_PER_SECOND / rate - 1)
                : YIELDING_PAUSE;
        return Math.min(IDLE_NANOS, (long) ((System.nanoTime() - started) * pause));
    }

    private synchronized boolean step() {
        try {
            boolean worked = rewriter.step();
            trouble = "";
            return worked;
        } catch (IOException | RuntimeException | Error e) {
            trouble = "A closed segment cannot be compressed, and stays as it is: " + IoErrors.describe(e);
            LOG.error("{}", trouble);
            return false;
        }
    }
}
