package io.headrace.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SlowClientTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    private final List<Line> lines = new ArrayList<>();

    @AfterEach
    void hangUp() {
        CloseHelper.closeAll(lines);
    }

    @Test
    void tricklingBodiesStayWithinTheBudgetWhileAGoodClientIsServed() throws IOException {
        server.start("limits: {requestBytes: 4MiB, inFlightBytes: 24MiB}");
        String most = Line.head("slow", 4 << 20) + " ".repeat(3 << 20);
        for (int i = 0; i < 40; i++) {
            connect("http").write(most);
            assertThat(server.post("good", "" + i).outcome()).isEqualTo("200");
            assertThat(server.metric("headrace_in_flight_bytes")).isLessThanOrEqualTo(24 << 20);
        }
        await().until(() ->
                server.post("good", "\"" + "x".repeat(2 << 20) + "\"").status() == 200);
        Line last = lines.get(10);
        assertThat(last.readLine()).contains("503");
        assertThat(last.readUntil("Retry-After")).isEqualTo("Retry-After: 1");
        assertThat(last.answer().get("detail").asText()).contains("limits.inFlightBytes");

        hangUp();
        await().until(() -> server.metric("headrace_in_flight_bytes") == 0);
    }

    @Test
    void manySmallerTricklingBodiesCannotShutOutABatch() throws IOException {
        server.start("limits: {requestBytes: 1MiB, inFlightBytes: 8MiB}");
        for (int size = 512 << 10; size >= 4096; size /= 4) {
            for (int i = 0; i < 20; i++) {
                connect("http").write(Line.head("slow", size) + " ".repeat(size - 1));
                connect("tcp").write(" ".repeat(size / 32));
            }
        }
        await().until(() -> server.metric("headrace_source_refusals_total{source=\"http\",code=\"OVERLOADED\"}") > 10);
        await().until(() -> server.post("good", "{\"id\":1}\n".repeat(10_000)).status() == 200);
    }

    @Test
    void aBodyOrLongLineThatTakesTooLongIsDroppedAndItsMemoryFreed() throws IOException {
        server.start("limits: {bodyTimeout: 300ms}");
        assertThat(connect("http")
                        .write(Line.head("s", 100) + "1")
                        .answer()
                        .get("code")
                        .asText())
                .isEqualTo("BODY_TIMEOUT");
        assertThat(connect("tcp").write("HEADRACE 1\n" + "1".repeat(100_000)).readUntil("error"))
                .contains("limits.bodyTimeout");
        await().until(() -> server.metric("headrace_in_flight_bytes") == 0);
        assertThat(server.values("")).isEmpty();
    }

    @Test
    void aClientThatReadsNoAnswersIsNotReadEither() throws Exception {
        server.start();
        Line deaf = connect("http");
        AtomicLong written = new AtomicLong();
        String requests = Line.request("s", "{").repeat(1000);
        FutureTask<Void> flood = new FutureTask<>(() -> {
            while (written.addAndGet(1000) < 5_000_000) {
                deaf.write(requests);
            }
            return null;
        });
        new Thread(flood).start();

        AtomicLong seen = new AtomicLong(-1);
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> seen.getAndSet(written.get()) == written.get());
        assertThat(flood).isNotDone();
        assertThat(server.post("good", "1").outcome()).isEqualTo("200");
    }

    @Test
    void oneConnectionTooManyIsToldWhichLimitItMet() throws IOException {
        server.start("limits: {connections: 1}");
        connect("tcp").write("HEADRACE 1\n").readLine();
        assertThat(connect("http").answer().get("detail").asText()).contains("limits.connections");
    }

    private Line connect(String listener) throws IOException {
        lines.add(server.connect(listener));
        return lines.get(lines.size() - 1);
    }
}
