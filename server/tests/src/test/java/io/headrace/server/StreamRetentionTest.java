package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StreamRetentionTest {
    private static final String STREAMS = "streams: {'debug.*': {retain: {age: 1s}}}";
    private static final String FLOW =
            "flows: {f: {from: [orders, debug.a], %s targets: [{id: t, type: stream, stream: copy}]}}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aNewFlowBeginsAtWhatEachStreamHasLeftAndIsNotRewoundIntoTheRest() throws IOException {
        server.start(STREAMS);
        postBoth();
        awaitExpiry();
        assertThat(server.get("/v1/records?from=1").outcome()).isEqualTo("410 RANGE_REMOVED");
        assertThat(server.get("/v1/errors?from=1").outcome()).isEqualTo("200");

        server.start(STREAMS, FLOW.formatted("")).awaitValues("copy", "1");
        assertThat(server.control("f/rewind?to=2").body()).contains("RANGE_REMOVED", "debug.a");
        assertThat(server.control("f/rewind?to=earliest&replace=true&dryRun=true")
                        .json()
                        .get("from")
                        .asInt())
                .isEqualTo(3);
        server.control("f/rewind?to=earliest");
        server.awaitValues("copy", "1", "1");
    }

    @Test
    void aPausedFlowHoldsItsOwnStreamsOnlyAndCountsWhatWaits() throws IOException {
        server.start(STREAMS, FLOW.formatted("")).control("f/pause");
        server.post("debug.b", "[7,8,9]");
        postBoth();
        await().until(() ->
                server.values("debug.b").isEmpty() && server.metric("headrace_journal_retention_held") == 1);

        await().until(() -> server.flow("f").get("waitingRecords").asInt() == 2);
        assertThat(server.flow("f").get("lag").asInt()).isEqualTo(5);
        assertThat(server.flow("f").get("oldestWaitingMillis").asInt()).isGreaterThanOrEqualTo(1000);
        assertThat(server.metric("headrace_flow_waiting_records{flow=\"f\"}")).isEqualTo(2);

        server.control("f/resume");
        server.awaitValues("copy", "1", "2");
        awaitExpiry();
        assertThat(server.flow("f").get("waitingRecords").asInt()).isZero();
    }

    @Test
    void aFlowThatComesToNeedAnExpiredStreamStopsUntilMaxLagLetsItReportTheGap() throws IOException {
        server.start(STREAMS, FLOW.formatted("").replace(", debug.a", "")).awaitDelivered("f");
        server.settle("f");
        server.control("f/pause");
        postBoth();
        awaitExpiry();

        server.start(STREAMS, FLOW.formatted("")).control("f/resume");
        assertThat(server.awaitState("f", "stopped")).contains("stream 'debug.a'", "maxLag");

        server.start(STREAMS, FLOW.formatted("maxLag: 1h,")).awaitValues("copy", "1");
        server.start(STREAMS, FLOW.formatted("maxLag: 1h,")).settle("f");
        assertThat(server.values("events.f"))
                .containsExactly("{\"target\":\"t\",\"stream\":\"debug.a\",\"first-seq\":1,\"last-seq\":2}");
    }

    @Test
    void openErrorRecordsThatExpireByStreamAreNamed() throws IOException {
        server.start(
                        "streams: {'errors.*': {retain: {age: 1s}}}",
                        "flows: {f: {from: s, targets: [{type: stream, stream: t, requiredFields: /id}]}}")
                .post("s", "{}");
        server.awaitValues("events.f", "{\"record-count\":1,\"first-seq\":2,\"last-seq\":2,\"seqs\":[2]}");
        await().until(() -> server.values("errors.f").isEmpty());
        assertThat(server.values("s")).containsExactly("{}");
    }

    @Test
    void aRunWithOnceRemovesWhatHasExpired() throws IOException {
        server.startHeld(STREAMS);
        postBoth();
        await().until(() ->
                server.drain() && server.startHeld(STREAMS).values("debug.a").isEmpty());
        assertThat(server.values("orders")).containsExactly("1");
    }

    private void postBoth() throws IOException {
        server.post("orders", "1");
        server.post("debug.a", "2");
    }

    private void awaitExpiry() {
        await().until(() -> server.values("debug.a").isEmpty());
    }
}
