package io.headrace.plugins.http;

import io.headrace.kit.remote.Authorities;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The JDK's clients. They hold threads and connections and cannot be closed, so steps that can share one do. */
final class HttpClients {
    private record ClientKey(Authorities authorities, Duration timeout) {}

    private static final Map<ClientKey, HttpClient> MADE = new ConcurrentHashMap<>();

    private HttpClients() {}

    /** A mistake in the {@code ca} file is an {@link IllegalArgumentException}. */
    static HttpClient of(HttpEndpoint endpoint) {
        return MADE.computeIfAbsent(
                new ClientKey(Authorities.read(endpoint.ca()), endpoint.timeout()), HttpClients::make);
    }

    private static HttpClient make(ClientKey kind) {
        // Over plain connections, the offer of HTTP/2 confuses many servers.
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(kind.timeout())
                .sslContext(kind.authorities().context())
                .build();
    }
}
