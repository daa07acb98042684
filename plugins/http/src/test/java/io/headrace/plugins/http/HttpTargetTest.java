package io.headrace.plugins.http;

import static io.headrace.rig.Web.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Web;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HttpTargetTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @RegisterExtension
    final LocalServer other = new LocalServer();

    @RegisterExtension
    final Web web = new Web();

    @Test
    void aRefusedBatchIsHalvedUntilTheBadRecordStandsAlone() throws IOException {
        web.handler = request -> json(request.body().contains("3") ? 422 : 200, "no threes");
        start("url: WEB, batchSize: 4").post("in", "1 2 3 4 5");
        server.awaitDelivered("f");

        assertThat(web.requests)
                .extracting(Web.Request::body)
                .containsExactly("[1,2,3,4]", "[1,2]", "[3,4]", "[3]", "[4]", "[5]");
        assertThat(server.records("errors.f")).singleElement().satisfies(error -> {
            assertThat(error.get("value").asInt()).isEqualTo(3);
            assertThat(error.at("/internal/errorMessage").asText()).contains("422", "no threes");
        });
    }

    @Test
    void retryAfterIsWaitedOut() throws IOException {
        List<Long> times = new CopyOnWriteArrayList<>();
        web.handler = request -> {
            times.add(System.nanoTime());
            return times.size() == 1 ? json(429, "", "Retry-After", "2") : json(200, "");
        };
        start("url: WEB").post("in", "{\"a\":1}");

        assertThat(server.awaitState("f", "retrying")).contains("429");
        server.awaitState("f", "running");
        assertThat(web.requests).extracting(Web.Request::body).containsExactly("{\"a\":1}", "{\"a\":1}");
        assertThat(Duration.ofNanos(times.get(1) - times.get(0))).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    }

    /** The receiver stores each request and its answer is lost, while more records arrive and the sender restarts. */
    @Test
    void aBatchKeepsItsBoundsAndKeySoThatAReceiverStoresItOnce() throws IOException {
        other.start();
        AtomicBoolean answers = new AtomicBoolean();
        web.handler = request -> {
            other.post(
                    "copy", request.body(), "Idempotency-Key", request.headers().getFirst("Idempotency-Key"));
            return json(answers.get() ? 200 : 502, "");
        };
        start("url: WEB, batchSize: 10, format: ndjson").post("in", "1 2");
        server.awaitState("f", "retrying");
        server.post("in", "3 4");
        server.stop();
        answers.set(true);
        start("url: WEB, batchSize: 10, format: ndjson").awaitDelivered("f");

        assertThat(other.values("copy")).containsExactly("1", "2", "3", "4");
        server.control("f/rewind?to=3");
        other.awaitValues("copy", "1", "2", "3", "4", "3", "4");
    }

    @Test
    void recordsForOtherUrlsGoInOtherRequests() throws IOException {
        start("url: \"WEB/${record:value('/') % 2}\", batchSize: 10, method: PUT, user: u, password: p")
                .post("in", "1 3 2 5");
        server.awaitDelivered("f");

        assertThat(web.requests)
                .extracting(request -> request.method() + " " + request.target() + " " + request.body())
                .containsExactly("PUT /1 [1,3]", "PUT /0 [2]", "PUT /1 [5]");
        assertThat(web.requests.get(0).headers().getFirst("Authorization")).isEqualTo("Basic dTpw");
    }

    private LocalServer start(String keys) throws IOException {
        return server.start(web.fill("flows: {f: {from: in, targets: [{type: http-client, " + keys + "}]}}"));
    }
}
