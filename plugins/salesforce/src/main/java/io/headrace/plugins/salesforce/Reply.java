package io.headrace.plugins.salesforce;

import io.headrace.engine.HeadraceException;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** An answer from the login host or the instance. */
record Reply(HttpResponse<byte[]> response) {
    /** Salesforce gives a query two minutes. */
    static final Duration QUERY_TIMEOUT = Duration.ofMinutes(2).plus(Remote.TIMEOUT);

    /** Salesforce's answers are a few levels deep. */
    private static final int MAX_DEPTH = 64;

    /** Java 17 cannot close a client, so all sources and their retries share one. No client follows a redirect. */
    private static final Map<Authorities, HttpClient> CLIENTS = new ConcurrentHashMap<>();

    /** Sends the request. The timeout covers the answer's body too. */
    static Reply to(HttpRequest request, Authorities trusted, Duration timeout) throws IOException {
        HttpClient client = CLIENTS.computeIfAbsent(
                trusted,
                authorities -> HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .followRedirects(HttpClient.Redirect.NEVER)
                        .connectTimeout(Remote.TIMEOUT)
                        .sslContext(authorities.context())
                        .build());
        CompletableFuture<HttpResponse<byte[]>> answer =
                client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
        try {
            return new Remote(nameOf(request.uri()), failure -> null)
                    .call(() -> new Reply(answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS)));
        } finally {
            answer.cancel(true);
        }
    }

    static String nameOf(URI server) {
        return "Salesforce at " + server.getScheme() + "://" + server.getRawAuthority();
    }

    int status() {
        return response.statusCode();
    }

    boolean isOk() {
        return status() / 100 == 2;
    }

    /** The header's value, or an empty string. */
    String header(String name) {
        return response.headers().firstValue(name).orElse("");
    }

    JsonSpan json() throws IOException {
        try {
            return JsonSpan.parse(response.body(), new JsonScanner(MAX_DEPTH));
        } catch (HeadraceException e) {
            throw new IOException(nameOf(response.uri())
                    + ": its answer is not JSON. Check that url is the org's My Domain address.");
        }
    }

    /** Salesforce's code for the failure, or an empty string. */
    String errorCode() {
        return failure().get("errorCode").text() + failure().get("error").text();
    }

    /** The failure in Salesforce's words, on one line. */
    String complaint() {
        String words = failure().get("message").text()
                + failure().get("error_description").text();
        return errorCode().isEmpty()
                ? "HTTP " + status()
                : errorCode() + ": " + words.strip().replaceAll("\\s+", " ");
    }

    /** The REST API answers with a list of failures, and OAuth with one. */
    private JsonSpan failure() {
        try {
            JsonSpan body = json();
            List<JsonSpan> failures = new ArrayList<>();
            body.forEachElement(failures::add);
            return failures.isEmpty() ? body : failures.get(0);
        } catch (IOException notJson) {
            return JsonSpan.of("null");
        }
    }
}
