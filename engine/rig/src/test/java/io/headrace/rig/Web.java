package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The JDK's HTTP server on loopback, answering as a test says, for a {@code RegisterExtension} field. */
public final class Web implements BeforeEachCallback, AfterEachCallback {
    /** A request as it arrived. */
    public record Request(String method, String target, Headers headers, String body) {}

    /** What to answer. The headers are names and values by turns. */
    public record Response(int status, String body, List<String> headers) {}

    /** What a test answers with. */
    public interface Handler {
        Response answer(Request request) throws Exception;
    }

    public final List<Request> requests = new CopyOnWriteArrayList<>();
    public final AtomicInteger answered = new AtomicInteger();
    public volatile Handler handler = request -> json(200, "{}");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private HttpServer server;

    public static Response json(int status, String body, String... headers) {
        return new Response(
                status,
                body,
                Stream.concat(Stream.of("Content-Type", "application/json"), Stream.of(headers))
                        .toList());
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        server.stop(0);
        threads.shutdownNow();
    }

    public String host() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** Puts its address in place of WEB. */
    public String fill(String config) {
        return config.replace("WEB", "http://" + host());
    }

    public List<String> targets() {
        return requests.stream().map(Request::target).toList();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            requests.add(request);
            Response response = handler.answer(request);
            for (int i = 0; i < response.headers().size(); i += 2) {
                exchange.getResponseHeaders()
                        .set(response.headers().get(i), response.headers().get(i + 1));
            }
            exchange.sendResponseHeaders(response.status(), 0);
            exchange.getResponseBody().write(response.body().getBytes(UTF_8));
        } catch (Exception e) {
            throw new IOException(e);
        }
        answered.incrementAndGet();
    }
}
