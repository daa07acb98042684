package io.headrace.conformance.rates;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.LocalServer;
import java.util.List;

/** A target delivers a backlog from the journal, and a bare loop delivers the same records from memory. */
abstract class TargetTrial extends Trial {
    /** How much a bare loop writes to a file at once. The {@code stream} and {@code stdout} targets commit at this size. */
    static final int WRITE_BYTES = 256 << 10;

    private static final int RECORDS_PER_REQUEST = 10_000;

    private final List<byte[]> requests;

    TargetTrial(int count) {
        super(count);
        requests = Orders.lines(count, RECORDS_PER_REQUEST);
    }

    /** The target's config, with the server's own address. */
    abstract String keys();

    /** Delivers every record, and returns once the system has confirmed the last. The log is for the loop's position. */
    abstract void write(SyncedLog log) throws Exception;

    /** Returns the records that have arrived in this turn, and removes them from the system. */
    abstract List<String> take() throws Exception;

    /** The same after Headrace's turn, for a trial that needs the server or a sample of what it sent. */
    List<String> takeFromHeadrace(LocalServer server) throws Exception {
        return take();
    }

    /** The pause returns once the flow has committed and has finished its files, so no timer is waited for. */
    @Override
    final double headraceSeconds(LocalServer server) throws Exception {
        server.startHeld("flows: {f: {from: backlog, targets: [{id: t, " + keys() + "}]}}");
        for (byte[] request : requests) {
            assertThat(server.post("backlog", request).outcome()).isEqualTo("200");
        }
        double seconds = seconds(() -> {
            server.startFlows();
            awaitCount(server, "headrace_flow_records_total{flow=\"f\",target=\"t\"}");
            assertThat(server.control("f/pause").status()).isEqualTo(200);
        });
        assertThat(server.flow("f").get("deliveredSeq").asLong())
                .as("committed")
                .isGreaterThanOrEqualTo(count);
        Orders.check(takeFromHeadrace(server).stream(), count);
        return seconds;
    }

    @Override
    final double bareSeconds(SyncedLog log) throws Exception {
        double seconds = seconds(() -> write(log));
        Orders.check(take().stream(), count);
        return seconds;
    }
}
