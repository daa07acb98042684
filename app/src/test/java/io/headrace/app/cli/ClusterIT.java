package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.plugins.kafka.Kafka;
import io.headrace.testkit.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two nodes ship to Kafka and three workers run one flow, while they and the broker are killed. */
@DisabledIfEnvironmentVariable(named = "CI", matches = ".+", disabledReason = "It does not fit in CI's half hour.")
class ClusterIT {
    @RegisterExtension
    static final Kafka kafka = new Kafka();

    private static final int NODES = 2;
    private static final int WORKERS = 3;
    private static final int KEYS = 5;
    private static final int KILLS = Integer.getInteger("headrace.kills", 2);

    @RegisterExtension
    final Shell shell = new Shell();

    private final List<Child> processes = new CopyOnWriteArrayList<>();
    private volatile boolean sending = true;

    @Test
    void eachAcknowledgedRecordComesOutOnceInOrderWithItsHeaders() throws Exception {
        kafka.create("orders", 6, Map.of());
        kafka.create("priced", 4, Map.of());
        shell.write("node.yaml", kafka.fill("""
                sources: {http: {type: http, listen: 0}}
                flows: {ship: {from: orders, targets: [{type: kafka, BROKERS, topic: orders, key: "${record:value('/key')}"}]}}"""));
        shell.write("worker.yaml", kafka.fill("""
                flows:
                  price:
                    from: {kafka: {BROKERS, topics: orders}}
                    stages: [{type: expression, fields: {/twice: "${record:value('/n') * 2}"}}]
                    targets: [{type: kafka, BROKERS, topic: priced}]"""));
        for (int i = 0; i < NODES + WORKERS; i++) {
            processes.add(start(i));
        }
        List<CompletableFuture<Integer>> senders = IntStream.range(0, NODES)
                .mapToObj(node -> CompletableFuture.supplyAsync(() -> send(node), task -> new Thread(task).start()))
                .toList();
        try {
            await().atMost(Duration.ofMinutes(3))
                    .until(() -> !kafka.read("priced").isEmpty());
            wreak(new Random(Long.getLong("headrace.seed", 1)));
        } finally {
            sending = false;
        }
        List<Integer> acknowledged =
                senders.stream().map(CompletableFuture::join).toList();

        int total = acknowledged.stream().mapToInt(Integer::intValue).sum();
        for (Child node : processes.subList(0, NODES)) {
            await().atMost(Duration.ofMinutes(3))
                    .until(() -> node.flow("ship"), status -> status.get("lag").asLong() == 0);
        }
        for (String topic : List.of("orders", "priced")) {
            await("all " + total + " records in the topic " + topic)
                    .atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofSeconds(2))
                    .until(() -> kafka.read(topic).size(), count -> count >= total);
        }
        for (Child worker : processes.subList(NODES, NODES + WORKERS)) {
            worker.terminate();
        }
        processes.subList(NODES, NODES + WORKERS).forEach(worker -> worker.expect(0));
        check(acknowledged);
    }

    /** Nodes and workers take turns. The broker goes halfway. */
    private void wreak(Random random) throws Exception {
        for (int kill = 0; kill < KILLS; kill++) {
            Thread.sleep(500 + random.nextInt(2500)); // The seed picks the moment of the kill.
            if (kill == KILLS / 2) {
                kafka.crashAndRestart();
            } else {
                int victim = kill % 2 == 0 ? random.nextInt(NODES) : NODES + random.nextInt(WORKERS);
                processes.get(victim).kill();
                processes.set(victim, start(victim));
            }
        }
    }

    private void check(List<Integer> acknowledged) throws IOException {
        Map<String, List<Integer>> seen = new TreeMap<>();
        Map<String, List<Integer>> expected = new TreeMap<>();
        List<String> journals = new ArrayList<>();
        for (int node = 0; node < NODES; node++) {
            journals.add(processes
                    .get(node)
                    .get("/v1/status")
                    .json()
                    .at("/journal/id")
                    .asText());
            for (int n = 1; n <= acknowledged.get(node); n++) {
                expected.computeIfAbsent(node + " k" + n % KEYS, unused -> new ArrayList<>())
                        .add(n);
            }
        }
        for (ConsumerRecord<byte[], byte[]> message : kafka.read("priced")) {
            Map<String, String> headers = Kafka.headers(message);
            int node = Integer.parseInt(headers.get("x-node"));
            int n = Json.parse(new String(message.value(), UTF_8)).get("twice").asInt() / 2;
            assertThat(headers.get("headrace.journal")).isEqualTo(journals.get(node));
            assertThat(Long.parseLong(headers.get("Q_H_CHANGE_SEQ").substring(16)))
                    .isEqualTo(n);
            seen.computeIfAbsent(node + " " + new String(message.key(), UTF_8), unused -> new ArrayList<>())
                    .add(n);
        }
        assertThat(seen).isEqualTo(expected);
    }

    /** Returns how many records were acknowledged. Every request is repeated until it is. It sends 20 requests a second at most. */
    private int send(int node) {
        int count = 0;
        for (boolean isSettled = true; sending || !isSettled; LockSupport.parkNanos(50_000_000)) {
            String body = IntStream.rangeClosed(count + 1, count + 10)
                    .mapToObj(n -> "{\"n\":" + n + ",\"key\":\"k" + n % KEYS + "\"}")
                    .collect(Collectors.joining());
            try {
                isSettled = processes
                                .get(node)
                                .post("orders", body, "Idempotency-Key", "" + count, "X-Node", "" + node)
                                .status()
                        == 200;
            } catch (IOException killed) {
                isSettled = false;
            }
            count += isSettled ? 10 : 0;
        }
        return count;
    }

    private Child start(int number) throws IOException {
        return shell.headrace(
                        "run", number < NODES ? "node.yaml" : "worker.yaml", "--data", "data" + number, "--admin", "0")
                .awaitReady();
    }
}
