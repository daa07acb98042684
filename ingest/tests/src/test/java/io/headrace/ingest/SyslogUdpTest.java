package io.headrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Daemon;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SyslogUdpTest {
    private static final String SOURCE = "sources: {log: {type: syslog, listen: 0, udp: true}}";
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void loggerSendsBothFormatsOverUdpBesideTcp() throws IOException {
        server.start(SOURCE);
        Daemon client = new Daemon();
        for (String options : List.of("-d --rfc5424", "-d --rfc3164", "-T")) {
            client.run(("logger -n 127.0.0.1 -P " + port() + " -t till " + options + " paid").split(" ", -1));
        }

        await().until(() -> server.values("log").size() == 3);
        assertThat(server.values("log"))
                .allMatch(value -> value.contains("\"appName\":\"till\"") && value.contains("\"message\":\"paid\""));
        assertThat(server.records("log"))
                .allMatch(record -> record.toString().contains("\"remoteHost\":\"127.0.0.1\""));
        assertThat(dropped()).isZero();
    }

    @Test
    void rsyslogForwardsOverUdp() throws IOException {
        server.start(SOURCE);
        Daemon rsyslog = new Daemon();
        Path socket = rsyslog.folder.resolve("in.sock");
        Path config = rsyslog.write("rsyslog.conf", """
                module(load="imuxsock" SysSock.Use="off")
                input(type="imuxsock" Socket="%s")
                if $programname == "till" then action(type="omfwd" target="127.0.0.1" port="%d" protocol="udp")
                """.formatted(socket, port()));
        Process forwarder = rsyslog.launch(
                Daemon.program("rsyslogd"), "-n", "-f", config.toString(), "-i", rsyslog.folder + "/pid");
        try {
            await().until(() -> Files.exists(socket));
            Daemon.program("logger");
            rsyslog.run("sh", "-c", "seq 1 100 | logger -u in.sock -t till");

            await().until(() -> server.values("log").size() == 100);
            assertThat(server.records("log"))
                    .map(record -> record.at("/value/message").asInt())
                    .containsExactlyElementsOf(
                            IntStream.rangeClosed(1, 100).boxed().toList());
        } finally {
            forwarder.destroy();
        }
    }

    @Test
    void aDatagramIsOneMessageAndOneThatIsNotSyslogIsAnErrorRecord() throws IOException {
        server.start(SOURCE);
        send(1, "<13>first\nsecond\n");
        send(1, "");
        send(1, "plain words");
        send(1, "<13>" + "x".repeat(9000));

        await().until(() -> server.values("log").size() == 2);
        assertThat(server.records("log"))
                .map(record -> record.at("/value/message").asText())
                .containsExactly("first\nsecond", "x".repeat(9000));
        assertThat(server.values("errors.log")).singleElement().asString().contains("plain words");
        assertThat(dropped()).isZero();
    }

    @Test
    void aSourceTakesNoUdpUnlessItAsksForIt() throws IOException {
        server.start("sources: {log: {type: syslog, listen: 0}}");
        try (DatagramSocket free = new DatagramSocket(port(), LOOPBACK)) {
            assertThat(free.isBound()).isTrue();
        }
        assertThat(server.get("/v1/status").json().has("droppedDatagrams")).isFalse();
    }

    @Test
    void aPortThatIsTakenForUdpOrTlsBesideUdpStopsTheStart() throws IOException {
        server.start(SOURCE);
        int port = port();
        server.stop();
        try (DatagramSocket taken = new DatagramSocket(port, LOOPBACK)) {
            assertThatThrownBy(() -> server.start(SOURCE.replace("listen: 0", "listen: " + taken.getLocalPort())))
                    .hasMessageContaining("Listener 'log' cannot bind 127.0.0.1:" + port + " for UDP");
        }
        assertThatThrownBy(() -> server.start(SOURCE.replace("udp:", "tls: {cert: a, key: b}, udp:")))
                .hasMessageContaining("udp would let senders bypass tls");
    }

    @Test
    void oversizedDatagramsAndThoseThatMeetAFullJournalAreCounted() throws IOException {
        server.start(SOURCE, "limits: {requestBytes: 1KiB}");
        send(1, "<13>" + "x".repeat(1020));
        send(2, "<13>" + "x".repeat(1021));
        await().until(() -> dropped("oversized") == 2 && server.values("log").size() == 1);

        server.disk.leaveFree(20 << 20);
        await().until(() -> server.metric("headrace_journal_disk_full") == 1);
        send(3, "<13>lost");
        await().until(() -> dropped("journalFull") == 3);

        JsonNode status = server.get("/v1/status").json().at("/droppedDatagrams/log");
        assertThat(status.get("oversized").asInt()).isEqualTo(2);
        assertThat(status.get("journalFull").asInt()).isEqualTo(3);
        assertThat(dropped()).isEqualTo(5);
    }

    @Test
    void aDatagramThatFindsTheByteBudgetUsedUpIsCounted() throws IOException {
        server.start(
                "sources: {log: {type: syslog, listen: 0, udp: true}, http: {type: http}}",
                "limits: {requestBytes: 128KiB, inFlightBytes: 1MiB}");
        List<Line> slow = new ArrayList<>();
        try {
            await().until(() -> {
                for (int i = 0; i < 260; i++) {
                    slow.add(server.connect("http").write(Line.head("slow", 4096) + " "));
                }
                send(1, "<13>" + "x".repeat(8000));
                return dropped("overloaded") > 0;
            });
        } finally {
            CloseHelper.closeAll(slow);
        }
        await().until(() -> server.metric("headrace_in_flight_bytes") == 0);
        send(1, "<13>again");
        await().until(() -> server.values("log").toString().contains("again"));
    }

    /** Whether the kernel or Headrace drops them depends on whether the event loop itself runs the sync. */
    @Test
    void everyDatagramOfAFloodDuringAStalledSyncIsStoredOrCounted() throws Exception {
        assumeTrue(KernelDrops.areKnown(), "Only Linux counts a socket's drops.");
        server.start(
                SOURCE.replace("udp:", "udpBufferBytes: 64KiB, udp:"),
                "limits: {requestBytes: 128KiB, inFlightBytes: 1MiB}");
        server.disk.stall();
        send(1, "<13>first");
        server.disk.awaitStalled();
        send(4999, "<13>" + "x".repeat(200));
        server.disk.release();

        await().untilAsserted(() ->
                assertThat(server.values("log").size() + dropped()).isEqualTo(5000));
        assertThat(dropped("receiveBuffer") + dropped("overloaded"))
                .isPositive()
                .isEqualTo(dropped());
    }

    @Test
    void aStopStoresTheDatagramsThatHaveArrived() throws Exception {
        server.start(SOURCE).disk.stall();
        send(1, "<13>first");
        server.disk.awaitStalled();
        send(100, "<13>later");
        server.disk.release();
        server.start(SOURCE);

        assertThat(server.values("log")).hasSize(101);
    }

    private int port() {
        return server.address("log").port();
    }

    private void send(int times, String message) throws IOException {
        byte[] bytes = message.getBytes(UTF_8);
        try (DatagramSocket socket = new DatagramSocket(0, LOOPBACK)) {
            for (int i = 0; i < times; i++) {
                socket.send(new DatagramPacket(bytes, bytes.length, LOOPBACK, port()));
            }
        }
    }

    private long dropped(String reason) throws IOException {
        return server.metric("headrace_source_dropped_datagrams_total{source=\"log\",reason=\"" + reason + "\"}");
    }

    private long dropped() throws IOException {
        long total = 0;
        for (JsonNode count : server.get("/v1/status").json().at("/droppedDatagrams/log")) {
            total += count.asLong();
        }
        return total;
    }
}
