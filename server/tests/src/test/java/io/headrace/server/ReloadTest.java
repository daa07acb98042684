package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Output;
import io.headrace.testkit.Client;
import io.headrace.testkit.Json;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReloadTest {
    private static final String LISTENERS = "admin: {listen: 0}\n";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    /** One connection sends throughout, while the flow's stage changes at every reload. */
    @Test
    void fiftyReloadsUnderLoadLoseAndRepeatNothing() throws Exception {
        String flow =
                "flows: {f: {from: s, stages: [{type: expression, fields: {/v: %d}}], targets: [{type: files, root: out}, {type: stream, stream: copy}]}}";
        server.start(flow.formatted(0));
        AtomicBoolean sending = new AtomicBoolean(true);
        FutureTask<Integer> sender = new FutureTask<>(() -> {
            try (Line line = server.connect("http")) {
                int count = 0;
                while (sending.get()) {
                    line.write(Line.request("s", "{\"n\":" + ++count + "} {\"n\":" + ++count + "}"));
                    assertThat(line.answer().get("count").asInt()).isEqualTo(2);
                }
                return count;
            }
        });
        new Thread(sender).start();
        try {
            for (int version = 1; version <= 50; version++) {
                long seq = server.metric("headrace_journal_durable_seq");
                await().pollInterval(Duration.ofMillis(5))
                        .until(() -> sender.isDone()
                                || server.flow("f").at("/targets/stream").asLong() > seq);
                assertThat(reload(flow.formatted(version)).json().at("/flows/f").asText())
                        .isEqualTo("changed");
            }
        } finally {
            sending.set(false);
        }
        int count = sender.get();
        server.settle("f");

        List<String> landed = Output.lines(server.folder().resolve("out"));
        assertThat(landed.stream()
                        .map(line -> Json.parse(line).get("n").asInt())
                        .toList())
                .isEqualTo(IntStream.rangeClosed(1, count).boxed().toList());
        assertThat(landed.stream()
                        .map(line -> Json.parse(line).get("v").asInt())
                        .toList())
                .isSorted()
                .contains(0, 25, 49);
        assertThat(server.values("copy")).isEqualTo(landed);
    }

    @Test
    void aBadConfigOrOneThatNeedsARestartIsRefusedAndTheOldOneRunsOn() throws IOException {
        String flow = "flows: {f: {from: s, targets: [{type: stream, stream: t}]}}";
        server.start(flow);

        assertThat(reload(flow.replace("from", "form")).json().get("detail").asText())
                .contains("config.yaml:2", "form");
        Client.Reply refused = reload("limits: {nesting: 9}\n" + flow.replace("stream: t", "stream: u"));
        assertThat(refused.outcome()).isEqualTo("422 CONFIG_REFUSED");
        assertThat(server.get("/v1/status").json().at("/warnings/config").asText())
                .contains("only with a restart: limits");
        assertThat(server.metric("headrace_config_last_reload_successful")).isZero();
        server.post("s", "1");
        server.awaitValues("t", "1");

        assertThat(reload("# Only a comment is new.\n" + flow).json().toString())
                .isEqualTo("{\"flows\":{},\"sources\":{},\"tokens\":false}");
        assertThat(server.metric("headrace_config_last_reload_successful")).isOne();
    }

    @Test
    void onlyWhatHasChangedIsTouchedAndFlowsKeepTheirPositions() throws IOException {
        String config = "runtime: {V: %s}\nflows:\n  same: {from: s, targets: [{type: files, root: out}]}\n"
                + "  %s: {from: s, %s stages: [{type: expression, fields: {/: \"${runtime:conf('V')}\"}}], targets: [{type: stream, stream: t}]}";
        server.start(config.formatted("a", "f", "")).post("s", "1");
        server.awaitValues("t", "\"a\"");
        server.awaitDelivered("same");

        assertThat(reload(config.formatted("b", "f", "")).json().get("flows").toString())
                .isEqualTo("{\"f\":\"changed\"}");
        server.post("s", "2");
        server.awaitValues("t", "\"a\"", "\"b\"");
        assertThat(reload(config.formatted("c", "g", "")).json().get("flows").toString())
                .isEqualTo("{\"f\":\"removed\",\"g\":\"added\"}");
        assertThat(server.awaitState("g", "stopped")).contains("renamedFrom: f");
        reload(config.formatted("c", "g", "renamedFrom: f,"));
        server.post("s", "3");

        server.awaitValues("t", "\"a\"", "\"b\"", "\"c\"");
        assertThat(server.get("/metrics").body()).doesNotContain("flow=\"f\"");
        assertThat(Output.files(server.folder().resolve("out")))
                .as("the other flow's file is still open")
                .isEmpty();
    }

    @Test
    void sourcesTokensAndObeyedAttributesFollow() throws IOException {
        String tokens = "tokens: {t: {secret: %s, scopes: [write, admin]}}\n";
        String source = "sources: {d: {type: directory, path: in, settle: 1ms, stream: %s}}\n";
        server.token = "a".repeat(24);
        server.start(tokens.formatted(server.token)).post("s", "0", "X-Cut", "1");
        Files.writeString(Files.createDirectory(server.folder().resolve("in")).resolve("1.json"), "1");

        reload(tokens.formatted(server.token) + source.formatted("first"));
        server.awaitValues("first", "1");
        assertThat(reload(tokens.formatted(server.token)
                                + source.formatted("first").replace("{d:", "{e:"))
                        .body())
                .contains("'e' looks like 'd' renamed");
        reload(tokens.formatted("b".repeat(24)) + source.formatted("second")
                + "flows: {f: {from: s, targets: [{type: files, root: out, rollAttribute: x-cut}]}}");
        assertThat(server.post("s", "0").status()).isEqualTo(401);
        server.token = "b".repeat(24);
        Files.writeString(server.folder().resolve("in/2.json"), "2");
        server.awaitValues("second", "2");

        server.post("s", "0", "X-Cut", "1");
        assertThat(server.records("s"))
                .extracting(record -> record.get("attributes").has("x-cut"))
                .containsExactly(true, false);
    }

    private Client.Reply reload(String config) throws IOException {
        Files.writeString(server.config(), LISTENERS + config);
        return server.call("admin", "POST", "/v1/reload", new byte[0]);
    }
}
