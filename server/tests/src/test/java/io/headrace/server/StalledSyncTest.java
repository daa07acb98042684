package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What senders and readers see while the disk holds a sync up. */
class StalledSyncTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @BeforeEach
    void stall() throws IOException {
        server.start().disk.stall();
    }

    @Test
    void nothingIsAcknowledgedOrVisibleUntilTheSyncEnds() throws Exception {
        try (Line line = server.connect("http").write(Line.request("s", "1"))) {
            server.disk.awaitStalled();
            assertThat(server.values("")).isEmpty();
            assertThat(server.get("/v1/status").json().get("streams")).isEmpty();
            assertThat(line.hasInput()).isFalse();

            server.disk.release();
            assertThat(line.answer().get("last").asInt()).isEqualTo(1);
            assertThat(server.values("")).containsExactly("1");
        }
    }

    /** After a run of quick syncs, a small machine's event loop makes the sync itself. */
    @Test
    void aDiskThatSticksAfterQuickSyncsHoldsUpNeitherAdminNorAStop() throws Exception {
        server.disk.release();
        for (int i = 0; i < 200; i++) {
            server.post("quick", "0");
        }
        server.disk.stall();
        try (Line line = server.connect("http").write(Line.request("s", "1"))) {
            server.disk.awaitStalled();
            assertThat(server.values("s")).isEmpty();
            assertThat(server.get("/health").status()).isEqualTo(200);
            assertThat(line.hasInput()).isFalse();
            assertTimeoutPreemptively(Duration.ofMinutes(1), server::stop);
        }
    }

    @Test
    void racingCopiesOfAKeyAreStoredOnceAndNoneIsAnsweredEarly() throws Exception {
        String request = Line.request("s", "1", "Idempotency-Key: k");
        try (Line first = server.connect("http").write(request);
                Line retry = server.connect("http")) {
            server.disk.awaitStalled();
            retry.write(request + request);
            assertThat(server.values("")).isEmpty();
            assertThat(retry.hasInput()).isFalse();

            server.disk.release();
            assertThat(first.answer()).isEqualTo(retry.answer()).isEqualTo(retry.answer());
        }
        assertThat(server.values("")).containsExactly("1");
    }

    @Test
    void aHandshakeDrainsAndFencesTheProducerBeforeIt() throws Exception {
        String handshake = "HEADRACE 1 stream=s producer=p\n";
        try (Line old = server.connect("tcp");
                Line successor = server.connect("tcp")) {
            assertThat(old.write(handshake).readLine()).isEqualTo("ready 0");
            old.write("1\n2\n");
            server.disk.awaitStalled();
            successor.write(handshake);
            assertThat(server.values("")).isEmpty();
            assertThat(successor.hasInput()).isFalse();

            server.disk.release();
            assertThat(successor.readLine()).isEqualTo("ready 2");
            assertThat(old.write("\"late\"\n").readUntil("error")).contains("PRODUCER_FENCED");
            assertThat(successor.write("3\n").readLine()).isEqualTo("ok 3 3");
        }
        assertThat(server.values("")).containsExactly("1", "2", "3");
    }

    @Test
    void moreRequestsThanTheRingHoldsWaitTheirTurnInOrder() throws Exception {
        List<Line> lines = new ArrayList<>();
        for (int sender = 0; sender < 12; sender++) {
            String stream = "s" + sender;
            lines.add(server.connect("http")
                    .write(IntStream.range(0, 300)
                            .mapToObj(i -> Line.request(stream, "" + i))
                            .collect(Collectors.joining())));
        }
        server.disk.awaitStalled();
        awaitEverythingRead();
        server.disk.release();

        for (int sender = 0; sender < lines.size(); sender++) {
            try (Line line = lines.get(sender)) {
                assertThat(line.finish())
                        .filteredOn(text -> text.startsWith("HTTP/1.1 200"))
                        .hasSize(300);
            }
            assertThat(server.values("s" + sender))
                    .isEqualTo(
                            IntStream.range(0, 300).mapToObj(Integer::toString).toList());
        }
    }

    @Test
    void aStopAnswersTheRequestsThatAreUnderWay() throws Exception {
        try (Line line = server.connect("http").write(Line.request("s", "1"))) {
            server.disk.awaitStalled();
            FutureTask<Void> stop = new FutureTask<>(() -> {
                server.stop();
                return null;
            });
            new Thread(stop).start();
            await().until(() -> server.get("/ready").status() == 503);
            assertThat(server.get("/health").status()).isEqualTo(200);

            server.disk.release();
            assertThat(line.finish()).contains("HTTP/1.1 200 OK");
            stop.get();
        }
    }

    @Test
    void noLaterLineIsStoredOrAcknowledgedOnceOneOfItsConnectionIsRefused() throws Exception {
        server.disk.release();
        server.start("limits: {streams: 1}").disk.stall();
        try (Line other = server.connect("tcp").write("0\n");
                Line line = server.connect("tcp")) {
            server.disk.awaitStalled();
            line.write("HEADRACE 1 stream=second\n1\n").readLine();
            awaitEverythingRead(); // So that the next line is a commit of its own.
            line.write("bad\n");
            awaitEverythingRead();
            server.disk.release();
            assertThat(line.rest()).singleElement().asString().startsWith("error TOO_MANY_STREAMS");
            assertThat(other.finish()).isEmpty();
        }
        assertThat(server.values("")).containsExactly("0");
    }

    /**
     * Waits until the event loops have read what has been sent so far. New connections go to the loops by turns, and a
     * loop reads its older connections before it answers a new one. A refusal needs no sync.
     */
    private void awaitEverythingRead() throws IOException {
        for (int loop = 0; loop < Runtime.getRuntime().availableProcessors(); loop++) {
            try (Line probe = server.connect("http")) {
                probe.write("GET /nowhere HTTP/1.1\r\nHost: localhost\r\n\r\n").readUntil("HTTP/1.1 404");
            }
        }
    }
}
