package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.kit.Threads;
import io.headrace.testkit.LocalServer;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/**
 * The {@code rest-service} source with the {@code response} target, beside a loop that syncs each request's body and sends it back. One
 * connection sends a record at a time, and waits for its answer.
 */
final class RestServiceTrial extends Trial {
    private static final int BLANK_LINE = 0x0d0a0d0a;
    private static final String LENGTH = "Content-Length: " + Orders.BYTES + "\r\n\r\n";

    RestServiceTrial(int count) {
        super(count);
    }

    @Override
    double headraceSeconds(LocalServer server) throws Exception {
        server.start(
                "sources: {s: {type: rest-service, listen: 0}}", "flows: {f: {from: s, targets: [{type: response}]}}");
        double seconds = ask(server.address("s").port());
        Orders.check(server.values("s").stream(), count);
        return seconds;
    }

    @Override
    double bareSeconds(SyncedLog log) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            FutureTask<Void> serving = new FutureTask<>(() -> serve(listener, log));
            Threads.daemon("bare", serving).start();
            double seconds = ask(listener.getLocalPort());
            serving.get();
            Orders.check(log.lines().stream(), count);
            return seconds;
        }
    }

    private Void serve(ServerSocket listener, SyncedLog log) throws IOException {
        try (Socket client = listener.accept()) {
            client.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(client.getInputStream());
            for (int i = 0; i < count; i++) {
                String order = readBody(in);
                log.add(order.getBytes(UTF_8));
                log.sync();
                client.getOutputStream().write(("HTTP/1.1 200 OK\r\n" + LENGTH + order).getBytes(UTF_8));
            }
        }
        return null;
    }

    private double ask(int port) throws Exception {
        List<String> orders = Orders.first(count);
        List<String> answers = new ArrayList<>();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(60_000);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            double seconds = seconds(() -> {
                for (String order : orders) {
                    socket.getOutputStream()
                            .write(("POST /orders HTTP/1.1\r\nHost: localhost\r\n" + LENGTH + order).getBytes(UTF_8));
                    answers.add(readBody(in));
                }
            });
            assertThat(answers).isEqualTo(orders);
            return seconds;
        }
    }

    /** Skips a message's head, and reads the order that follows it. */
    private static String readBody(InputStream in) throws IOException {
        for (int lastFour = 0; lastFour != BLANK_LINE; ) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            lastFour = (lastFour << 8) | next;
        }
        return new String(in.readNBytes(Orders.BYTES), UTF_8);
    }
}
