package io.headrace.testkit.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a stage's context does in a real flow. */
class StageContextTest {
    private static final String SEEN = "tally_seen_total{flow=\"f\",stage=\"count\"}";
    private static final String FLOW =
            "flows: {f: {from: in, stages: [{id: count, type: tally}], targets: [{type: mailbox, name: context}]}}";

    @RegisterExtension
    final LocalServer server = new LocalServer().withStage(new Tally());

    private final Mailbox mailbox = new Mailbox("context");

    @Test
    void theClockIsTheServersAndTheCounterShowsInTheMetrics() throws IOException {
        server.start(FLOW).post("in", "1 2 3");
        server.awaitDelivered("f");
        assertThat(Instant.parse(mailbox.messages.get(0).attributes().get("seenAt")))
                .isCloseTo(Instant.now(), within(2, ChronoUnit.MINUTES));
        assertThat(server.get("/metrics").body()).contains("# HELP tally_seen_total Records seen.", SEEN + " 3\n");
    }

    @Test
    void anEventIsStoredOnceAlthoughItsRecordIsTriedAgain() throws IOException {
        server.start(FLOW).post("in", "1");
        server.awaitDelivered("f");
        mailbox.isDown = true;
        server.post("in", "2");
        server.awaitState("f", "retrying");
        mailbox.isDown = false;
        server.awaitDelivered("f");
        assertThat(server.metric(SEEN)).as("the second record was tried again").isGreaterThan(2);

        server.start(FLOW).post("in", "3");
        server.awaitValues("events.f", "{\"json\":\"1\"}", "{\"json\":\"2\"}", "{\"json\":\"3\"}");
        assertThat(server.records("events.f").get(0).get("attributes").toString())
                .contains("\"sdc.event.type\":\"seen\"", "\"sdc.event.version\":\"2\"");
    }
}
