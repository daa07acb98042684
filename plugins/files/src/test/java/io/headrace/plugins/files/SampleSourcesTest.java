package io.headrace.plugins.files;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.server.Server;
import io.headrace.server.config.ConfigLoader;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SampleSourcesTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void inlineTextIsStoredOnceAndAgainOnlyWhenItChanges() throws IOException {
        String config = "sources: {in: {type: inline, format: csv, stream: s, text: \"id,x\\n1,${%s}\\nbad\\n\"}}";
        runOnce(config.formatted("é"));
        runOnce(config.formatted("é"));
        runOnce(config.formatted("b"));
        assertThat(server.values("s"))
                .containsExactly("{\"id\":\"1\",\"x\":\"${é}\"}", "{\"id\":\"1\",\"x\":\"${b}\"}");
        assertThat(server.values("errors.in")).containsExactly("{\"text\":\"bad\"}", "{\"text\":\"bad\"}");
        assertThat(server.values("events.in"))
                .map(event -> event.replaceAll("\\D", ""))
                .containsExactly("11", "00", "11");
    }

    @Test
    void inlineTextWithAnIntervalRepeatsButOnlyOnceInABatchRun() throws IOException {
        runOnce("sources: {in: {type: inline, text: '1 {', interval: 5ms}}");
        assertThat(server.values("in")).containsExactly("1");
        assertThat(server.values("errors.in")).hasSize(1);
        server.startFlows();
        await().until(() -> server.values("in").size() > 3);
    }

    @Test
    void aGeneratorsCountSequenceAndSeedHoldAcrossRestarts() throws IOException {
        String config =
                "sources: {a: {type: generator, %1$s, batchSize: 2, %2$s}, b: {type: generator, %1$s, count: 5}}";
        String keys =
                "seed: 7, interval: 1ms, attributes: {k: v}, fields: {n: sequence, s: string, i: integer, l: long,"
                        + " f: float, d: double, m: decimal, b: boolean, day: date, t: time, at: datetime, z: zoned_datetime, y: byte_array, u: uuid}";
        runOnce(config.formatted(keys, "stream: a"));
        assertThat(server.values("a")).hasSize(2);
        runOnce(config.formatted(keys, "count: 5"));
        assertThat(server.values("a")).isEqualTo(server.values("b")).doesNotHaveDuplicates();
        assertThat(server.records("a"))
                .map(record -> record.at("/value/n").asInt())
                .containsExactly(0, 1, 2, 3, 4);
        assertThat(server.records("a").get(0).at("/attributes/k").asText()).isEqualTo("v");
        assertThat(server.values("events.b"))
                .map(event -> event.replaceAll("\\D", ""))
                .containsExactly("50", "00");
    }

    @Test
    void aFinishTargetEndsEachRunWithAllRecordsInOneFinishedFile() throws Exception {
        server.startHeld(
                "sources: {g: {type: generator, count: 3000, interval: 1ms, fields: {n: sequence}}}",
                "flows:",
                "  land: {from: copy, targets: [{type: files, root: out}, {type: discard}]}",
                "  pass: {from: g, targets: [{type: stream, stream: copy}]}",
                "  end: {from: events.g, targets: [{type: finish, when: \"${record:eventType() == 'no-more-data'}\"}]}");
        server.stop();
        for (int run = 0; run < 2; run++) {
            try (Server running = Server.start(
                    ConfigLoader.loadWith(server.config(), List.of()), server.disk, InstantSource.system())) {
                running.startFlows();
                assertThat(running.finished().get(30, SECONDS)).isTrue();
                try (Stream<Path> files = Files.walk(server.folder().resolve("out"))) {
                    List<Path> landed = files.filter(file -> file.toString().endsWith(".json"))
                            .toList();
                    assertThat(landed).singleElement().asString().doesNotContain("_tmp_");
                    assertThat(Files.readAllLines(landed.get(0))).hasSize(3000);
                }
            }
        }
    }

    /** Does what {@code run --once} does, and then starts a server that only shows the journal. */
    private void runOnce(String config) throws IOException {
        assertThat(server.startHeld(config).drain()).isTrue();
        server.startHeld(config);
    }
}
