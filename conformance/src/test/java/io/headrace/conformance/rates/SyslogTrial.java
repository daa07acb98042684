package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.kit.Threads;
import io.headrace.testkit.LocalServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

/** The {@code syslog} source beside a loop that copies a socket to its log. One connection sends RFC 5424 lines of 250 bytes. */
final class SyslogTrial extends Trial {
    private static final String HEADER = "<134>1 2026-12-25T09:30:00.123Z till-7 shop 4211 sale - ";

    private final byte[] lines;

    SyslogTrial(int count) {
        super(count);
        lines = Orders.first(count).stream()
                .map(order -> (HEADER + order.replace('"', ' ')).substring(0, Orders.BYTES) + "\n")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    @Override
    double headraceSeconds(LocalServer server) throws Exception {
        server.start("sources: {s: {type: syslog, listen: 0}}");
        double seconds = seconds(() -> {
            send(server.address("s").port());
            awaitCount(server, SourceTrial.STORED);
        });
        Orders.check(server.values("s").stream(), count);
        return seconds;
    }

    @Override
    double bareSeconds(SyncedLog log) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            FutureTask<Void> receiving = new FutureTask<>(() -> {
                try (Socket sender = listener.accept()) {
                    new BufferedInputStream(sender.getInputStream(), 256 << 10).transferTo(log);
                }
                log.sync();
                return null;
            });
            Threads.daemon("bare", receiving).start();
            double seconds = seconds(() -> {
                send(listener.getLocalPort());
                receiving.get();
            });
            Orders.check(log.lines().stream(), count);
            return seconds;
        }
    }

    private void send(int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write(lines);
        }
    }
}
