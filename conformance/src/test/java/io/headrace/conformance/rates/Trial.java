package io.headrace.conformance.rates;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** One connector and its bare client. A turn of either moves the same records, and fails unless each of them arrived once. */
abstract class Trial implements AutoCloseable {
    private static final long LEAST_PAUSE_NANOS = MILLISECONDS.toNanos(3);
    private static final long MOST_PAUSE_NANOS = MILLISECONDS.toNanos(40);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** The part of a turn that is timed. */
    interface Work {
        void run() throws Exception;
    }

    final int count;

    Trial(int count) {
        this.count = count;
    }

    /** Takes Headrace's turn, on a server that has an empty folder and is not yet started. It comes before the bare client's turn. */
    abstract double headraceSeconds(LocalServer server) throws Exception;

    /** Takes the bare client's turn, with an empty log. */
    abstract double bareSeconds(SyncedLog log) throws Exception;

    @Override
    public void close() throws IOException {}

    static double seconds(Work work) throws Exception {
        System.gc(); // So that the garbage of the set-up is not collected within the turn.
        long started = System.nanoTime();
        work.run();
        return (System.nanoTime() - started) / 1e9;
    }

    /**
     * Waits until a counter of {@code /metrics} has counted every record. Asking takes processor time from the server, so each pause
     * is a quarter of the time that seems to be left.
     */
    final void awaitCount(LocalServer server, String series) throws IOException {
        long started = System.nanoTime();
        for (long counted = 0; counted < count; counted = server.metric(series)) {
            long elapsedNanos = System.nanoTime() - started;
            if (elapsedNanos > PATIENCE.toNanos()) {
                throw new IOException(series + " is only " + counted + ": "
                        + server.get("/v1/status").body());
            }
            long leftNanos = counted == 0 ? elapsedNanos : elapsedNanos * (count - counted) / counted;
            LockSupport.parkNanos(Math.max(LEAST_PAUSE_NANOS, Math.min(MOST_PAUSE_NANOS, leftNanos / 4)));
        }
    }
}
