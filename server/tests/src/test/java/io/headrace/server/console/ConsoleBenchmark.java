package io.headrace.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Measures ingest into 200 flows with no page, the Graph and the Overview open by turns. It runs only when it is named. */
class ConsoleBenchmark {
    @RegisterExtension
    static final Chromium browser = new Chromium();

    private static final int FLOWS = 200;
    private static final int SENDERS = 8;
    private static final int RECORDS = 500;
    private static final int ROUNDS = Integer.getInteger("rounds", 21);
    private static final long WARM_UP_MILLIS = 60_000;
    private static final long SETTLE_MILLIS = 1000;

    /** Two of the views' refreshes. */
    private static final long TURN_MILLIS = 4000;

    private static final String NONE = "none";
    private static final String FLOW = """
            f%d: {from: in%<d, maxLag: 128MiB, targets: [{type: discard}], stages: [
              {type: expression, fields: {/gross: "${record:value('/net') * 1.25}"}},
              {type: filter, keep: "${record:value('/net') > 10}"}]}""".replace("\n", "");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private final LongAdder acknowledged = new LongAdder();
    private volatile boolean isOver;

    @Test
    @Timeout(600)
    void measure() throws Exception {
        server.start(
                "journal: {retain: {bytes: 256MiB}, compression: none}",
                IntStream.range(0, FLOWS).mapToObj(FLOW::formatted).collect(Collectors.joining(", ", "flows: {", "}")));
        Map<String, List<Double>> rates = new LinkedHashMap<>();
        List<String> views = new ArrayList<>(List.of(NONE, "graph", "overview"));
        views.forEach(view -> rates.put(view, new ArrayList<>()));
        ExecutorService threads = Executors.newFixedThreadPool(SENDERS);
        try {
            List<Future<Long>> senders = IntStream.range(0, SENDERS)
                    .mapToObj(i -> threads.submit(() -> send(i)))
                    .toList();
            Thread.sleep(WARM_UP_MILLIS);
            for (int round = 0; round < ROUNDS; round++) {
                for (String view : views) {
                    double rate = rateWith(view);
                    rates.computeIfAbsent(view, unused -> new ArrayList<>()).add(rate);
                }
                Collections.rotate(views, 1);
            }
            isOver = true;
            for (Future<Long> sender : senders) {
                assertThat(sender.get()).isPositive();
            }
        } finally {
            isOver = true;
            threads.shutdown();
        }
        List<Double> alone = rates.getOrDefault(NONE, List.of());
        rates.forEach((view, all) -> System.out.printf(
                "Console %-8s %,10.0f records/s  %.3fx  rounds: %s%n",
                view,
                median(all),
                median(IntStream.range(0, ROUNDS)
                        .mapToObj(i -> all.get(i) / alone.get(i))
                        .toList()),
                all.stream().map(Math::round).toList()));
    }

    private double rateWith(String view) throws InterruptedException {
        browser.driver.get("about:blank");
        if (!view.equals(NONE)) {
            browser.driver.get(server.url("admin") + "/#" + view);
            browser.awaitText("main", "f1");
        }
        Thread.sleep(SETTLE_MILLIS);
        long before = acknowledged.sum();
        long startNanos = System.nanoTime();
        Thread.sleep(TURN_MILLIS);
        double rate = (acknowledged.sum() - before) * 1e9 / (System.nanoTime() - startNanos);
        assertThat(browser.text("#trouble:not([hidden])")).isEmpty();
        return rate;
    }

    /** Sends to each of its streams in turn, and returns how many requests that made. */
    private long send(int sender) throws IOException {
        byte[] body = IntStream.range(0, RECORDS)
                .mapToObj(
                        "{\"id\":%d,\"region\":\"north\",\"net\":%<d,\"note\":\"an order of the usual size\"}\n"
                                ::formatted)
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        long requests = 0;
        for (; !isOver; requests++) {
            assertThat(server.post("in" + (sender + requests * SENDERS) % FLOWS, body)
                            .status())
                    .isBetween(200, 299);
            acknowledged.add(RECORDS);
        }
        return requests;
    }

    private static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }
}
