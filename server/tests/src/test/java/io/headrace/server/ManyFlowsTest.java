package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.engine.HeapShare;
import io.headrace.rig.Output;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flows share threads, one reader and one memory budget, and none of them holds up another. */
class ManyFlowsTest {
    private static final String AT_HEAD = "headrace_flows_at_head";
    private static final String MEMORY = "headrace_flows_memory_bytes";
    private static final String FILTER = "{type: filter, keep: true}";
    private static final String PAD = "x".repeat(1000);

    private final Probe probe = new Probe();

    @RegisterExtension
    final LocalServer server = new LocalServer().withStage(probe);

    @AfterEach
    void openTheGate() {
        probe.gate.complete(null);
    }

    @Test
    void idleFlowsHoldNoThreadOrMemoryAndPassOtherStreamsWithoutAWrite() throws IOException {
        server.start(flows(200, i -> copy(i, "in" + i, FILTER)));
        await().until(() -> server.metric(AT_HEAD) == 200);
        long syncs = server.metric("headrace_journal_syncs_total");

        server.post("other", "1 2 3");

        server.awaitDelivered("f199");
        assertThat(server.flow("f0").at("/targets/stream").asLong()).isEqualTo(3);
        assertThat(server.metric("headrace_journal_syncs_total")).isEqualTo(syncs + 1);
        assertThat(server.metric(MEMORY)).isZero();
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("headrace-flow"))
                .hasSizeLessThan(200);
        server.post("in7", "7");
        server.awaitValues("out7", "7");
    }

    @Test
    void anIdleFlowNeitherHoldsUpRetentionNorIsTakenToLag() throws IOException {
        server.start(
                "journal: {retain: {bytes: 128KiB}, compression: none}",
                "flows: {f0: " + copy(0, "in0", "") + ",",
                "f1: {from: in1, maxLag: 1, targets: [{type: files, root: out}]}}");
        await().until(() -> server.metric(AT_HEAD) == 2);

        for (int i = 0; i < 10; i++) {
            server.post("other", records(0, 40));
        }

        await().until(() ->
                server.get("/v1/status").json().at("/journal/firstSeq").asLong() > 200);
        await().until(() -> server.metric("headrace_journal_bytes") <= 128 << 10);
        server.disk.failOutputAt(1, 1); // The flow starts again from its stored position.
        server.post("in1", "1");
        server.settle("f1");
        assertThat(server.disk.outputFailures()).isOne();
        assertThat(Output.lines(server.folder().resolve("out"))).containsExactly("1");
        assertThat(server.flow("f1").has("warning")).isFalse();
    }

    @ParameterizedTest(name = "on shared threads: {0}")
    @ValueSource(booleans = {true, false})
    void flowsThatBlockFallBehindAloneAndThenRejoin(boolean isShared) throws IOException {
        probe.gate = new CompletableFuture<>();
        server.start(flows(5, i -> copy(i, "in", i == 0 ? FILTER : "{type: probe, shared: " + isShared + "}")));
        await().until(() -> server.metric(AT_HEAD) == 5);

        for (int i = 0; i < 3000; i += 500) {
            server.post("in", records(i, i + 500));
        }

        server.awaitDelivered("f0");
        await().until(() -> server.metric(AT_HEAD) <= 1 && probe.held.get() >= 4);
        assertThat(server.flow("f1").get("deliveredSeq").asLong()).isZero();
        probe.gate.complete(null);
        for (int i = 0; i < 5; i++) {
            server.awaitDelivered("f" + i);
            assertThat(String.join("\n", server.values("out" + i)).equals(records(0, 3000)))
                    .isTrue();
        }
        await().until(() -> server.metric(AT_HEAD) == 5 && server.metric(MEMORY) == 0);
    }

    @Test
    void targetsThatBlockHoldUpNoOtherFlow() throws IOException {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        server.start(flows(
                41,
                i -> i == 0 ? copy(0, "late", FILTER) : "{from: in, targets: [{type: files, root: out" + i + "}]}"));
        await().until(() -> server.metric(AT_HEAD) == 41);
        server.disk.afterRename = from -> {
            probe.held.incrementAndGet();
            gate.join();
        };
        try {
            server.post("in", "1");
            await().until(() -> probe.held.get() == 40);

            server.post("late", "2");

            server.awaitValues("out0", "2");
        } finally {
            gate.complete(null);
        }
    }

    @Test
    void flowsThatBlockInALargeRequestHoldUpNoOtherFlowsSmallOrLargeRequests() throws IOException {
        probe.gate = new CompletableFuture<>();
        server.start(
                "limits: {flowBytes: 8MiB}",
                flows(13, i -> i == 0 ? copy(0, "other", FILTER) : copy(i, "in", "{type: probe, copies: 1}")));
        await().until(() -> server.metric(AT_HEAD) == 13);
        server.post("in", records(0, 3000));
        await().until(() -> probe.held.get() == 12);

        server.post("other", records(0, 1));
        server.post("other", records(1, 2000));

        server.awaitDelivered("f0");
        assertThat(server.values("out0")).hasSize(2000);
        assertThat(server.flow("f1").get("deliveredSeq").asLong()).isZero();
    }

    @Test
    void aConcurrentStageThatWaitsDoesNotTakeTheTurnAtLargeRecords() throws IOException {
        probe.gate = new CompletableFuture<>();
        server.start(flows(1, i -> copy(0, "in", "{type: probe, copies: 4}")));
        int bytes = Math.max(512 << 10, HeapShare.part(512)) + 1;

        server.post("in", ("\"" + "x".repeat(bytes) + "\"\n").repeat(4));

        await().until(() -> probe.held.get() == 4);
    }

    /** The budget has room for one reader and a few slots, so flows keep falling behind and waiting their turn. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2})
    void everyFlowGetsItsRecordsOnceAndInOrderUnderTheSmallestBudget(int seed) throws IOException {
        List<String> stages = List.of("", FILTER, "{type: probe, copies: 1}, " + FILTER, "{type: probe, copies: 3}");
        String config = "limits: {flowBytes: 1MiB}\n"
                + flows(
                        8,
                        i -> "{from: [s%d, s%d], stages: [%s], targets: [{type: files, root: out%d}]}"
                                .formatted(i % 3, i % 2, stages.get(i % 4), i));
        Random random = new Random(seed);
        Map<Integer, List<String>> expected = new HashMap<>();
        server.start(config);

        for (int request = 0, next = 0; request < 120; request++) {
            int stream = random.nextInt(4);
            int kind = random.nextInt(30);
            String body = kind == 0
                    ? "\"" + next++ + PAD.repeat(1200) + "\""
                    : records(next, next += 1 + random.nextInt(kind < 4 ? 1500 : 20));
            server.post("s" + stream, body);
            IntStream.range(0, 8)
                    .filter(i -> stream == i % 3 || stream == i % 2)
                    .forEach(i -> expected.computeIfAbsent(i, unused -> new ArrayList<>())
                            .addAll(body.lines().toList()));
            if (kind == 5) {
                server.start(config);
            } else if (kind < 10) {
                String flow = "f" + random.nextInt(8);
                server.control(flow + "/pause");
                server.control(flow + "/resume");
            }
        }

        for (int i = 0; i < 8; i++) {
            server.settle("f" + i);
            assertThat(Output.lines(server.folder().resolve("out" + i)).equals(expected.get(i)))
                    .as("flow %d", i)
                    .isTrue();
        }
        await().until(() -> server.metric(MEMORY) == 0);
    }

    @Test
    void aFlowPassesOtherStreamsAtAStartWithoutReadingThem() throws IOException {
        String config = flows(1, i -> copy(0, "in", ""));
        server.start(config).control("f0/pause");
        server.post("other", "\"to be damaged\"");
        server.start(config).post("other", "2");
        server.start(config);
        try (var files = Files.walk(server.data().resolve("journal"))) {
            Files.write(
                    files.filter(file -> file.toString().endsWith(".cq4"))
                            .sorted()
                            .findFirst()
                            .orElseThrow(),
                    new byte[0]);
        }

        server.control("f0/resume");

        server.awaitDelivered("f0");
        server.post("in", "3");
        await().until(() -> server.metric("headrace_flow_records_total{flow=\"f0\",target=\"stream\"}") == 1);
    }

    /** Each rewind stores the flow's ever longer state, in a commit without records. */
    @Test
    void aSegmentThatBeginsWithManyCommitsWithoutRecordsIsReadThrough() throws IOException {
        String config = flows(2, i -> copy(i, "in" + i, ""));
        server.start(config).post("other", "1 ".repeat(5000));
        server.start(config);
        await().until(() -> server.metric(AT_HEAD) == 2);

        while (server.metric("headrace_journal_written_bytes_total") < 1200 << 10) {
            assertThat(server.control("f1/rewind?to=latest").status()).isEqualTo(200);
        }
        server.post("in0", "1");

        server.awaitValues("out0", "1");
    }

    private static String flows(int count, IntFunction<String> flow) {
        return IntStream.range(0, count)
                .mapToObj(i -> "  f" + i + ": " + flow.apply(i))
                .collect(Collectors.joining("\n", "flows:\n", ""));
    }

    private static String copy(int number, String from, String stages) {
        return "{from: %s, stages: [%s], targets: [{type: stream, stream: out%d}]}".formatted(from, stages, number);
    }

    private static String records(int from, int to) {
        return IntStream.range(from, to).mapToObj(n -> "\"" + n + PAD + "\"").collect(Collectors.joining("\n"));
    }
}
