package io.headrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.kit.config.Address;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Talks to a server's listeners with the JDK's HTTP client and plain sockets. */
public class Client {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** An HTTP answer. */
    public record Reply(int status, String body, java.net.http.HttpHeaders headers) {
        public JsonNode json() {
            return Json.parse(body);
        }

        /** The status and the problem's code, such as {@code 400 JSON_SYNTAX}. */
        public String outcome() {
            return status == 200 ? "200" : status + " " + json().get("code").asText();
        }
    }

    /** What requests carry as their bearer token, if it is not empty. */
    public volatile String token = "";

    protected volatile Map<String, Address> addresses = Map.of();

    public Address address(String listener) {
        return requireNonNull(
                addresses.get(listener), () -> "No listener is named " + listener + ". Was the server started?");
    }

    public String url(String listener) {
        return "http://" + address(listener);
    }

    /** Sends records to a stream over HTTP. The headers are names and values by turns. */
    public Reply post(String stream, String body, String... headers) throws IOException {
        return post(stream, body.getBytes(UTF_8), headers);
    }

    public Reply post(String stream, byte[] body, String... headers) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url("http") + "/v1/records/" + stream))
                .POST(HttpRequest.BodyPublishers.ofByteArray(body));
        return send(headers.length == 0 ? request : request.headers(headers));
    }

    /** Any request to any listener. */
    public Reply call(String listener, String method, String path, byte[] body, String... headers) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url(listener) + path))
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        return send(headers.length == 0 ? request : request.headers(headers));
    }

    /** Posts to a path of the {@code http} source. */
    public Reply postTo(String path, String body, String... headers) throws IOException {
        return call("http", "POST", path, body.getBytes(UTF_8), headers);
    }

    /** Waits until a stream holds exactly these JSON values. */
    public void awaitValues(String stream, String... expected) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(values(stream)).containsExactly(expected));
    }

    /** Waits for a source to give a reason for stalling, and returns it. */
    public String awaitStalled(String source) {
        return await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .until(
                        () -> get("/v1/status")
                                .json()
                                .get("sources")
                                .get(source)
                                .path("reason")
                                .asText(),
                        reason -> !reason.isEmpty());
    }

    public Reply get(String adminPath) throws IOException {
        return send(HttpRequest.newBuilder(URI.create(url("admin") + adminPath)));
    }

    /** A stream's records with their attributes, as replay prints them. */
    public List<JsonNode> records(String stream) throws IOException {
        return Json.lines(get("/v1/records/" + stream).body());
    }

    /** A stream's values, each as JSON text. */
    public List<String> values(String stream) throws IOException {
        return get("/v1/records/" + stream + "?values=true").body().lines().toList();
    }

    /** The value of one series of {@code /metrics}, named with its labels, or 0 if there is none. */
    public long metric(String series) throws IOException {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToLong(line -> Long.parseLong(line.substring(series.length() + 1)))
                .sum();
    }

    /** Posts to a path below {@code /v1/flows/}. */
    public Reply control(String path) throws IOException {
        return send(HttpRequest.newBuilder(URI.create(url("admin") + "/v1/flows/" + path))
                .POST(HttpRequest.BodyPublishers.noBody()));
    }

    /** A flow's part of {@code /v1/status}. */
    public JsonNode flow(String id) throws IOException {
        return get("/v1/status").json().get("flows").get(id);
    }

    /** Waits for a flow to be in a state, and returns the reason that it gives. */
    public String awaitState(String id, String state) {
        return await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> flow(id), status -> status.get("state").asText().equals(state))
                .path("reason")
                .asText();
    }

    /** Waits until a flow has delivered every record that it reads. */
    public void awaitDelivered(String id) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> flow(id), status -> status.get("lag").asLong() == 0);
    }

    /** Waits for a flow to deliver everything, and has it finish its files. */
    public void settle(String id) throws IOException {
        awaitDelivered(id);
        control(id + "/pause");
        control(id + "/resume");
    }

    /** The codes of a flow's open error records. */
    public List<String> errorCodes(String id) throws IOException {
        return Json.lines(get("/v1/errors?id=" + id).body()).stream()
                .map(error -> error.at("/internal/errorCode").asText())
                .toList();
    }

    public Line connect(String listener) throws IOException {
        return new Line(address(listener));
    }

    private Reply send(HttpRequest.Builder request) throws IOException {
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        try {
            HttpResponse<String> response =
                    HTTP.send(request.timeout(Duration.ofSeconds(60)).build(), HttpResponse.BodyHandlers.ofString());
            return new Reply(response.statusCode(), response.body(), response.headers());
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
