package io.headrace.plugins.http;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Value;
import io.headrace.kit.PercentEncoding;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Flow;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Makes an endpoint's requests, only ever to the hosts that it allows. For one thread. */
public final class Caller {
    private static final int MAX_REDIRECTS = 5;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /** A request without its body. The names of its headers are in lower case. */
    public record RequestHead(URI url, Map<String, String> headers) {
        RequestHead with(String name, String value) {
            Map<String, String> more = new TreeMap<>(headers);
            more.putIfAbsent(name, value);
            return new RequestHead(url, more);
        }
    }

    private final HttpEndpoint endpoint;
    private final HttpEndpoint.Method method;
    private final UrlTemplate url;
    private final Hosts hosts;
    private final Map<String, Evaluator> headers = new TreeMap<>();
    private @Nullable HttpClient client;

    public Caller(HttpEndpoint endpoint, boolean hasBody) {
        this.endpoint = endpoint;
        this.method = endpoint.methodFor(hasBody);
        this.url = new UrlTemplate(endpoint.url());
        this.hosts = Hosts.of(url, endpoint.allowHosts());
        endpoint.headers().forEach((name, value) -> headers.put(name.toLowerCase(Locale.ROOT), value.compile()));
    }

    /** Throws a {@link RecordFault} if the record makes no request that is allowed. */
    RequestHead requestFor(FlowRecord record) {
        Map<String, String> values = new TreeMap<>();
        headers.forEach((name, header) -> {
            Value value = header.evaluate(record);
            if (!value.isNull()) {
                values.put(name, PercentEncoding.forHeader(value.stringAsWritten()));
            }
        });
        if (endpoint.user() != null) {
            values.put("authorization", Remote.basicLogin(endpoint.user(), endpoint.password()));
        }
        values.putIfAbsent("user-agent", "Headrace");
        return new RequestHead(hosts.check(url.evaluate(record)), values);
    }

    /** Makes the same checks as {@link #requestFor}, and gives the URL without the parts that may be secret. */
    URI shownUrl(FlowRecord record) {
        var unused = requestFor(record);
        return url.masked(record);
    }

    /** Returns once the answer's head is there. Only a GET follows redirects. */
    public HttpAnswer send(RequestHead request, byte @Nullable [] body) throws IOException {
        long deadline = System.nanoTime() + endpoint.timeout().toNanos();
        URI at = request.url();
        for (int redirects = 0; ; redirects++) {
            HttpAnswer answer = sendOnce(hosts.check(at), request.headers(), body, deadline);
            Optional<String> location = answer.header("location");
            if (method != HttpEndpoint.Method.GET
                    || !REDIRECTS.contains(answer.status())
                    || location.isEmpty()
                    || redirects == MAX_REDIRECTS) {
                return answer;
            }
            answer.close();
            at = UrlTemplate.resolve(at, location.get());
        }
    }

    private HttpAnswer sendOnce(URI at, Map<String, String> values, byte @Nullable [] body, long deadline)
            throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(at)
                .timeout(endpoint.timeout())
                .method(
                        method.name(),
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofByteArray(body));
        values.forEach(request::header);
        if (client == null) {
            client = HttpClients.of(endpoint);
        }
        String host = Hosts.nameOf(at);
        try {
            HttpResponse<Flow.Publisher<List<ByteBuffer>>> response =
                    client.send(request.build(), HttpResponse.BodyHandlers.ofPublisher());
            Chunks chunks = new Chunks(host);
            response.body().subscribe(chunks);
            return new HttpAnswer(at, response.statusCode(), response.headers(), chunks, deadline);
        } catch (HttpConnectTimeoutException e) {
            throw new HttpConnectTimeoutException(
                    host + " did not take the connection in time. Check the url, or raise timeout.");
        } catch (HttpTimeoutException e) {
            throw HttpAnswer.tooSlow(at);
        } catch (ConnectException e) {
            throw new IOException(host + " cannot be reached. Check the url, and that the server is up.", e);
        } catch (SSLException e) {
            throw new IOException(
                    "TLS with " + host + " failed: " + e.getMessage()
                            + ". Check the url's scheme and host, or name the server's authority in ca.",
                    e);
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException(host + " gave no sound answer: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
