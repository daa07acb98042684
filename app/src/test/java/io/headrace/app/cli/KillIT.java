package io.headrace.app.cli;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.testkit.Json;
import io.headrace.testkit.Line;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kills a server again and again under senders that retry until they are acknowledged. */
class KillIT {
    private static final int ROUNDS = Integer.getInteger("headrace.kills", 6);

    @RegisterExtension
    final Shell shell = new Shell();

    private final Map<String, AtomicInteger> acknowledged = new ConcurrentHashMap<>();
    private volatile Child server;
    private volatile boolean stopping;

    @Test
    void everyAcknowledgedRecordIsThereOnceInItsSendersOrder() throws Exception {
        shell.write("c.yaml", "journal: {segmentBytes: 1MiB}");
        server = shell.serve("c.yaml");
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<?>> senders = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            String name = "sender" + i;
            boolean overHttp = i < 4;
            acknowledged.put(name, new AtomicInteger());
            senders.add(threads.submit(() -> keepSending(name, overHttp)));
        }
        Random random = new Random(50);
        try {
            for (int round = 0; round < ROUNDS; round++) {
                Map<String, Integer> before = counts();
                await().atMost(Duration.ofMinutes(1))
                        .pollInterval(Duration.ofMillis(5))
                        .until(() -> counts().entrySet().stream()
                                .allMatch(each -> each.getValue() > before.get(each.getKey())));
                LockSupport.parkNanos(random.nextInt(100_000_000)); // The seed picks the moment of the kill.
                server.kill();
                server = shell.serve("c.yaml");
            }
        } finally {
            stopping = true;
            threads.shutdown();
        }
        for (Future<?> sender : senders) {
            sender.get(60, SECONDS);
        }
        server.terminate().expect(0);

        assertJournalMatches();
        shell.headrace("verify").expect(0);
    }

    private void assertJournalMatches() throws IOException {
        shell.sh("headrace replay >replayed").expect(0);
        Map<String, Integer> found = new HashMap<>();
        long seq = 0;
        String changeSeq = "";
        try (BufferedReader lines = Files.newBufferedReader(shell.path("replayed"))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                JsonNode record = Json.parse(line);
                assertThat(record.get("seq").asLong()).isEqualTo(++seq);
                assertThat(record.at("/change/Q_H_CHANGE_SEQ").asText()).isGreaterThan(changeSeq);
                changeSeq = record.at("/change/Q_H_CHANGE_SEQ").asText();
                assertThat(record.at("/value/n").asInt())
                        .isEqualTo(found.merge(record.get("stream").asText(), 1, Integer::sum));
            }
        }
        assertThat(found).isEqualTo(counts());
    }

    /** Ends only after a success, so that nothing is left in doubt. */
    private void keepSending(String name, boolean overHttp) {
        for (boolean settled = false; !(settled && stopping); ) {
            try {
                if (overHttp) {
                    post(name, acknowledged.get(name));
                } else {
                    produce(name, acknowledged.get(name));
                }
                settled = true;
            } catch (IOException killed) {
                settled = false;
                await("the next server")
                        .dontCatchUncaughtExceptions()
                        .atMost(Duration.ofMinutes(3))
                        .pollInterval(Duration.ofMillis(10))
                        .until(() -> server.isAlive() || stopping);
                if (stopping && !server.isAlive()) {
                    throw new UncheckedIOException(killed);
                }
            }
        }
    }

    private void post(String name, AtomicInteger done) throws IOException {
        int count = 1 + done.get() % 23;
        JsonNode answer = server.post(name, lines(done.get(), count), "Idempotency-Key", "" + done)
                .json();
        assertThat(answer.path("count").asInt()).as("%s", answer).isEqualTo(count);
        done.addAndGet(count);
    }

    private void produce(String name, AtomicInteger done) throws IOException {
        try (Line line = server.connect("tcp")) {
            int stored = Integer.parseInt(line.write("HEADRACE 1 stream=" + name + " producer=p\n")
                    .readUntil("ready ")
                    .substring(6));
            assertThat(stored).isGreaterThanOrEqualTo(done.get());
            done.set(stored);
            while (!stopping) {
                line.write(lines(done.get(), 10)).readUntil("ok " + (done.get() + 10) + " ");
                done.addAndGet(10);
            }
        }
    }

    private static String lines(int after, int count) {
        return IntStream.rangeClosed(after + 1, after + count)
                .mapToObj(n -> "{\"n\":" + n + ",\"pad\":\"" + "x".repeat(n % 300) + "\"}\n")
                .collect(Collectors.joining());
    }

    private Map<String, Integer> counts() {
        return acknowledged.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, each -> each.getValue().get()));
    }
}
