package io.headrace.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.server.config.ConfigLoader;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FinishTest {
    private static final String END = "  end: {from: last, targets: [{type: finish}]}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aRecordFinishesOneRunOnlyEvenAfterARewind() throws Exception {
        server.startHeld("flows:", END, "  copy: {from: in, targets: [{type: stream, stream: out}]}")
                .post("in", "1 2");
        server.post("last", "{}");
        try (Server first = serve()) {
            assertThat(first.finished().get(30, SECONDS)).isTrue();
        }
        server.start("flows:", END, "  copy: {from: in, targets: [{type: discard}]}");
        assertThat(server.values("out")).containsExactly("1", "2");
        assertThat(server.control("end/rewind?to=earliest").status()).isEqualTo(200);
        server.awaitDelivered("end");
        server.post("in", "3");
        server.awaitDelivered("copy");
        assertThat(server.post("in", "4").status()).isEqualTo(200);
    }

    @Test
    void aFlowThatCannotDrainFailsTheRun() throws Exception {
        server.startHeld(
                        "flows:",
                        END,
                        "  f: {from: in, targets: [{type: discard, requiredFields: [/id], onError: stop}]}")
                .post("in", "{}");
        server.post("last", "{}");
        try (Server running = serve()) {
            assertThat(running.finished().get(30, SECONDS)).isFalse();
        }
    }

    @Test
    void aBatchRunTakesTheRecordAndGoesOn() throws IOException {
        server.startHeld("flows:", END).post("last", "{}");
        assertThat(server.drain()).isTrue();
    }

    private Server serve() throws IOException {
        server.stop();
        Server running =
                Server.start(ConfigLoader.loadWith(server.config(), List.of()), server.disk, InstantSource.system());
        running.startFlows();
        return running;
    }
}
