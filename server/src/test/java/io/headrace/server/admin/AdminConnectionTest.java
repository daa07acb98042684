package io.headrace.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.ingest.Transport;
import io.headrace.kit.config.Address;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A request that never reaches a worker is answered all the same. */
class AdminConnectionTest {
    private final EventLoopGroup loop = Transport.newLoops("admin", 1);

    @AfterEach
    void stop() {
        loop.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly();
    }

    @Test
    void anErrorOnTheEventLoopIsA500() throws IOException {
        assertThat(ask(task -> {
                    throw new OutOfMemoryError("unable to create native thread");
                }))
                .startsWith("HTTP/1.1 500")
                .contains("INTERNAL_ERROR");
    }

    @Test
    void aLackOfWorkersIsA503() throws IOException {
        assertThat(ask(task -> {
                    throw new RejectedExecutionException();
                }))
                .startsWith("HTTP/1.1 503")
                .contains("retry-after: 1", "OVERLOADED");
    }

    private String ask(Executor workers) throws IOException {
        Address free = Address.parse("127.0.0.1:0");
        Channel listener = Transport.listen(
                loop,
                "admin",
                free,
                null,
                channel -> channel.pipeline()
                        .addLast(
                                new HttpServerCodec(),
                                new HttpObjectAggregator(1024),
                                new AdminConnection(channel, null, workers, Duration.ofMinutes(1))));
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(),
                Transport.boundAddress(listener, free).port())) {
            socket.getOutputStream().write("GET /health HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
