package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.core.metrics.Sampler;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StepTimesTest {
    private final Probe probe = new Probe();

    @RegisterExtension
    final LocalServer server = new LocalServer().withStage(probe);

    @Test
    void aWaitIsChargedToItsOwnStageAndNotToThoseAroundIt() throws IOException {
        Duration wait = Duration.ofMillis(400);
        probe.gate = new CompletableFuture<>();
        server.start("""
                flows: {f: {from: in, targets: [{type: discard}], stages: [
                  {id: before, type: filter, keep: true}, {id: slow, type: probe, shared: true}, {id: after, type: filter, keep: true}]}}
                """);
        server.post("in", "{}");
        await().during(wait).until(() -> probe.held.get() == 1);
        probe.gate.complete(null);
        server.awaitDelivered("f");

        JsonNode figures = server.get("/console/api/graph").json().get("figures");
        long slowNanos = figures.get("stage/f/slow").get(3).asLong();
        assertThat(slowNanos).isGreaterThanOrEqualTo(wait.toNanos());
        assertThat(figures.get("stage/f/before").get(3).asLong()).isBetween(1L, slowNanos - 1);
        assertThat(figures.get("stage/f/after").get(3).asLong()).isBetween(1L, slowNanos - 1);
    }

    @Test
    void fewRecordsOfABatchAreTimedAndTheyStandForAll() {
        Sampler sampler = new Sampler();
        sampler.beginBatch(1280);

        int[] weights = IntStream.range(0, 1280)
                .map(i -> sampler.nextWeight())
                .filter(weight -> weight > 0)
                .toArray();

        assertThat(weights).hasSize(10).containsOnly(128);
    }
}
