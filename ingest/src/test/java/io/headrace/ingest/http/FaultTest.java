package io.headrace.ingest.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.sequencer.IngestRing;
import io.headrace.core.targets.Replies;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.ingest.Intake;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.Listeners;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.Tokens;
import io.headrace.ingest.protocol.Protocol;
import io.headrace.ingest.protocol.ProtocolCall;
import io.headrace.ingest.protocol.Response;
import io.headrace.ingest.tcp.TcpSource;
import io.headrace.kit.config.Address;
import io.headrace.kit.config.Settings;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a sender is told when the code that serves it throws an {@link Error}. */
class FaultTest {
    private static final TcpSource.Config CONFIG = Settings.of(TcpSource.Config.class, Map.of("listen", "127.0.0.1:0"));

    private final Listeners listeners = new Listeners(new Intake(
            new IngestRing(),
            new BufferPool(64 << 20),
            Settings.defaults(Limits.class),
            new Metrics(),
            "journal",
            Set.of(),
            Tokens.NONE,
            () -> false,
            () -> false,
            new Replies(),
            () -> null));

    /** Fails at the step that its path names. */
    private record Faulty(String path) implements Protocol {
        @Override
        public String stream() {
            return "s";
        }

        @Override
        public void checkHead(HttpRequest head) {
            if (path.equals("/head")) {
                throw new NoClassDefFoundError("private");
            }
        }

        @Override
        public boolean isQuick() {
            return !path.equals("/worker");
        }

        @Override
        public Reply read(ProtocolCall call) {
            if (path.equals("/refusal")) {
                throw new HeadraceException(ErrorCode.PROTOCOL_INVALID, "No.");
            }
            throw new NoClassDefFoundError("private");
        }

        @Override
        public Response refusal(HeadraceException problem, Response usual) {
            if (path.equals("/refusal")) {
                throw new NoClassDefFoundError("private");
            }
            return usual;
        }
    }

    /** Fails at the input {@code boom}. */
    private static final class Trap extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            if (bytes.toString(UTF_8).startsWith("boom")) {
                bytes.release();
                throw new StackOverflowError();
            }
            context.fireChannelRead(message);
        }
    }

    /** A listener with a {@link Trap} ahead of its own handlers. */
    private static final class Trapped extends Described<TcpSource.Config> implements ListenerType<TcpSource.Config> {
        private final Function<SourceContext, Acceptor> real;

        Trapped(Function<SourceContext, Acceptor> real) {
            super("trapped", TcpSource.Config.class, "");
            this.real = real;
        }

        @Override
        public Acceptor create(SourceContext source, TcpSource.Config config) {
            Acceptor acceptor = real.apply(source);
            return (channel, lane) -> {
                channel.pipeline().addLast(new Trap());
                acceptor.accept(channel, lane);
            };
        }
    }

    @AfterEach
    void stop() {
        listeners.disconnect();
        listeners.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/head", "/loop", "/worker", "/refusal"})
    void anHttpSenderGetsA500AfterItsEarlierAnswers(String path) throws IOException {
        try (Socket socket = connectByHttp()) {
            write(
                    socket,
                    "GET /none HTTP/1.1\r\n\r\nPOST " + path
                            + " HTTP/1.1\r\nConnection: close\r\nContent-Length: 1\r\n\r\n1");

            assertThat(rest(socket))
                    .startsWith("HTTP/1.1 404")
                    .containsSubsequence("HTTP/1.1 500", "INTERNAL_ERROR", "NoClassDefFoundError")
                    .doesNotContain("private");
        }
    }

    @Test
    void aFaultBeforeTheRequestIsDecodedIsAnsweredToo() throws IOException {
        try (Socket socket = connectByHttp()) {
            write(socket, "boom");

            assertThat(rest(socket)).startsWith("HTTP/1.1 500").contains("Connection: close");
        }
    }

    @Test
    void aStoredRequestWhoseReplyFailsStillHasAnAnswer() {
        Error error = new StackOverflowError();
        for (Protocol.Reply reply : List.<Protocol.Reply>of(stored -> CompletableFuture.failedFuture(error), stored -> {
            throw error;
        })) {
            AtomicInteger flushes = new AtomicInteger();
            Exchange exchange = new Exchange(Runnable::run, flushes::incrementAndGet);
            exchange.reply = reply;
            exchange.onSettled();

            assertThat(flushes).hasValue(1);
            assertThat(exchange.hasAnswer()).isTrue();
            assertThat(exchange.replyFailure).hasCause(error);
        }
    }

    @Test
    void anAcknowledgedTcpSenderIsTold() throws IOException {
        try (Socket socket = connect(source -> new TcpSource().create(source, CONFIG))) {
            write(socket, "HEADRACE 1\n");
            assertThat(socket.getInputStream().readNBytes(8)).asString(UTF_8).isEqualTo("ready 0\n");
            write(socket, "boom\n");

            assertThat(rest(socket)).startsWith("error INTERNAL_ERROR").contains("StackOverflowError");
        }
    }

    @Test
    void aPlainTcpSenderIsResetSinceACleanCloseWouldAcknowledgeIt() throws IOException {
        try (Socket socket = connect(source -> new TcpSource().create(source, CONFIG))) {
            write(socket, "boom\n");

            assertThatThrownBy(() -> rest(socket)).isInstanceOf(SocketException.class);
        }
    }

    private Socket connectByHttp() throws IOException {
        return connect(source -> HttpSource.acceptor(
                source,
                new BodyReader(
                        source, false, Map.of(), (head, path) -> path.equals("/none") ? null : new Faulty(path))));
    }

    private Socket connect(Function<SourceContext, ListenerType.Acceptor> acceptor) throws IOException {
        Address address = listeners.open("s", new Trapped(acceptor), CONFIG);
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), address.port());
        socket.setSoTimeout(60_000);
        return socket;
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    private static String rest(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
}
