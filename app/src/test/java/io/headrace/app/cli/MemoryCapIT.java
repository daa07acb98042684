package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.testkit.Line;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every kind of bad client at once, against a server with 256 MiB of heap and 256 MiB of direct memory. */
class MemoryCapIT {
    @RegisterExtension
    final Shell shell = new Shell();

    private final List<SocketChannel> sockets = new ArrayList<>();
    private final Map<SocketChannel, ByteBuffer> unsent = new LinkedHashMap<>();
    private Child server;

    @AfterEach
    void hangUp() {
        CloseHelper.quietCloseAll(sockets);
    }

    @Test
    void aWellBehavedClientIsServedThroughout() throws Exception {
        server = shell.sh(
                        "JAVA_OPTS='-Xmx256m -XX:MaxDirectMemorySize=256m' exec headrace run --http 0 --tcp 0 --admin 0")
                .awaitReady();
        for (int i = 0; i < 20; i++) {
            server.post("history", ("\"" + "x".repeat(1000) + "\"\n").repeat(1000));
        }
        for (int i = 0; i < 5000; i++) {
            connect(i % 2 == 0 ? "http" : "tcp");
        }
        checkServed();

        List<SocketChannel> trickling =
                new ArrayList<>(open(100, "http", Line.head("slow", 30 << 20) + " ".repeat(2 << 20)));
        trickling.addAll(open(50, "tcp", " ".repeat(2 << 20)));
        trickling.addAll(open(50, "http", "POST /v1/records/slow HTTP/1.1\r\n" + "a:\r\n".repeat(50_000) + "b:"));
        open(100, "http", "POST / HTTP/1.1\r\n\r\n".repeat(100_000));
        open(50, "tcp", "HEADRACE 1\n" + "x\n".repeat(2000));
        open(150, "admin", "GET /v1/records HTTP/1.1\r\n\r\n");
        for (int round = 0; round < 20; round++) {
            pushAll();
            trickling.forEach(socket -> push(socket, ByteBuffer.wrap(new byte[] {' '})));
            checkServed();
        }

        ByteArrayOutputStream bomb = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bomb)) {
            gzip.write(new byte[100 << 20]);
        }
        assertThat(answerTo(Line.head("s", 33 << 20))).isEqualTo("REQUEST_TOO_LARGE");
        assertThat(answerTo(Line.request("s", "[".repeat(100_000)))).isIn("JSON_TOO_DEEP", "OVERLOADED");
        assertThat(answerTo(Line.request("s", "1", "a: " + "x".repeat(300_000))))
                .isIn("ATTRIBUTES_TOO_LARGE", "OVERLOADED");
        assertThat(server.post("s", bomb.toByteArray()).outcome()).isIn("413 REQUEST_TOO_LARGE", "503 OVERLOADED");
        assertThat(server.post("s", new byte[40 << 20]).outcome()).isEqualTo("413 REQUEST_TOO_LARGE");
        checkServed();

        await().atMost(Duration.ofMinutes(1))
                .until(() -> server.post("good", "{\"id\":1}\n".repeat(50_000)).status() == 200);
        assertThat(server.err()).doesNotContain("OutOfMemory", "ERROR");
    }

    private void checkServed() throws IOException {
        assertThat(server.post("good", "{\"id\":1}").outcome()).isEqualTo("200");
        try (Line line = server.connect("tcp")) {
            assertThat(line.write("HEADRACE 1\n1\n").finish()).last().asString().startsWith("ok 1 ");
        }
        assertThat(server.get("/ready").outcome()).isEqualTo("200");
    }

    private String answerTo(String request) throws IOException {
        try (Line line = server.connect("http")) {
            return line.write(request).answer().get("code").asText();
        }
    }

    /** Opens clients that each send this as far as the server takes it, and never read. */
    private List<SocketChannel> open(int count, String listener, String text) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocateDirect(text.length())
                .put(text.getBytes(ISO_8859_1))
                .flip();
        List<SocketChannel> opened = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            opened.add(connect(listener));
            unsent.put(opened.get(i), bytes.duplicate());
        }
        pushAll();
        return opened;
    }

    private SocketChannel connect(String listener) throws IOException {
        SocketChannel socket = SocketChannel.open().setOption(StandardSocketOptions.SO_RCVBUF, 4096);
        sockets.add(socket);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), server.address(listener).port()));
        socket.configureBlocking(false);
        return socket;
    }

    private void pushAll() {
        unsent.forEach(MemoryCapIT::push);
    }

    private static void push(SocketChannel socket, ByteBuffer bytes) {
        try {
            socket.write(bytes);
        } catch (IOException cutOff) {
            bytes.position(bytes.limit());
        }
    }
}
