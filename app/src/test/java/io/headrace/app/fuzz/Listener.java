package io.headrace.app.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.io.Disk;
import io.headrace.rig.Project;
import io.headrace.server.Server;
import io.headrace.server.config.ConfigLoader;
import io.headrace.testkit.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;

/** A real server with one listener, which is sent inputs over loopback. */
final class Listener implements AutoCloseable {
    private final Path folder = Subject.scratch();
    private final Server server;
    private long checkedSeq;

    /** {@code source} is the keys of the listener's config. */
    Listener(String source) {
        try {
            Path config = Files.writeString(folder.resolve("config.yaml"), """
                    admin: {listen: 0}
                    journal: {retain: {bytes: 32MiB}}
                    limits: {requestBytes: 2KiB, nesting: 16, streams: 1000000, producers: 1000000}
                    sources: {in: {listen: 0, %s}}
                    """.formatted(source));
            server = Server.start(ConfigLoader.load(config, Map.of(), null), new Disk(), InstantSource.system());
            server.startFlows();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends the input in two writes, and returns the answers. Only an unexpected failure resets a sender, and then this throws. */
    String exchange(byte[] input) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), server.addresses().get("in").port())) {
            socket.setSoTimeout(20_000);
            socket.setTcpNoDelay(true);
            socket.setSoLinger(true, 0); // Or closed connections would use up the ports.
            socket.getOutputStream().write(input, 0, input.length / 2);
            socket.getOutputStream().write(input, input.length / 2, input.length - input.length / 2);
            socket.shutdownOutput();
            String answers = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
            assertThat(server.failure()).isNotDone();
            return answers;
        }
    }

    /** Requires that what has been stored since the last call replays as JSON. */
    void checkStored() throws IOException {
        try (InputStream in = URI.create(
                        "http://" + server.addresses().get("admin") + "/v1/records?after=" + checkedSeq)
                .toURL()
                .openStream()) {
            for (JsonNode record : Json.lines(new String(in.readAllBytes(), UTF_8))) {
                checkedSeq = record.get("seq").asLong();
                assertThat(record.has("value")).isTrue();
            }
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        Project.delete(folder);
    }
}
