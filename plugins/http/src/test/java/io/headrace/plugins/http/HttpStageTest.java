package io.headrace.plugins.http;

import static io.headrace.rig.Web.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Web;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HttpStageTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @RegisterExtension
    final Web web = new Web();

    @Test
    void requestsOverlapAndRecordsKeepTheirOrder() throws IOException {
        CountDownLatch all = new CountDownLatch(4);
        web.handler = request -> {
            all.countDown();
            boolean overlapped = all.await(20, TimeUnit.SECONDS);
            if (request.target().equals("/1")) {
                await("the later requests' answers").until(() -> web.answered.get() == 3);
            }
            return json(
                    200,
                    " {\n\"overlapped\": " + overlapped + "}",
                    "ETag",
                    "e" + request.target(),
                    "Set-Cookie",
                    "c",
                    "targetDirectory",
                    "/etc");
        };
        start("url: \"WEB/${record:value('/n')}\", concurrency: 4")
                .post("in", "{\"n\":1} {\"n\":2} {\"n\":3} {\"n\":4}");

        server.awaitValues(
                "out",
                IntStream.rangeClosed(1, 4)
                        .mapToObj(n -> "{\"n\":" + n + ",\"response\":{\"overlapped\":true}}")
                        .toArray(String[]::new));
        JsonNode attributes = server.records("out").get(0).get("attributes");
        assertThat(attributes.get("etag").asText()).isEqualTo("e/1");
        assertThat(attributes.get("HTTP-Status").asText()).isEqualTo("200");
        assertThat(attributes.toString()).doesNotContain("cookie", "/etc");
    }

    @Test
    void aRecordsTextStaysText() throws IOException {
        start("""
                url: "WEB/u/${record:value('/v')}?q=${record:value('/v')}", headers: {X-V: "${record:value('/v')}"},
                body: '{"in":"<${record:value("/v")}>","as":${record:value("/v")}}'""");
        server.post(
                "in", "{\"v\":\"../a?b&c#@é\\\"\\r\\n\"} {\"v\":\"..\"} {\"v\":\"\"} {\"v\":\"a/b?c&d#@é\\\"\\r\\n\"}");
        server.awaitDelivered("f");

        assertThat(server.errorCodes("f")).containsExactly("HTTP_URL_INVALID", "HTTP_URL_INVALID", "HTTP_URL_INVALID");
        String encoded = "a%2Fb%3Fc%26d%23%40%C3%A9%22%0D%0A";
        assertThat(web.targets()).containsExactly("/u/" + encoded + "?q=" + encoded);
        assertThat(web.requests.get(0).headers().getFirst("X-V")).isEqualTo("a/b?c&d#@%C3%A9\"%0D%0A");
        assertThat(Json.parse(web.requests.get(0).body()).properties().stream()
                        .map(member -> member.getValue().asText()))
                .containsExactly("<a/b?c&d#@é\"\r\n>", "a/b?c&d#@é\"\r\n");
    }

    @Test
    void neitherARecordNorARedirectLeadsToAnotherHost() throws IOException {
        String other = server.start().url("http");
        assertThatThrownBy(() -> start("url: \"${record:value('/')}\"")).hasMessageContaining("allowHosts");
        web.handler = request -> request.target().equals("/ok")
                ? json(200, "1")
                : json(302, "", "Location", request.target().equals("/near") ? "/ok" : other);

        start("url: \"${record:value('/')}\", into: /, allowHosts: '" + web.host() + "'")
                .post("in", web.fill("\"WEB/near\" \"WEB/far\" \"" + other + "\""));
        server.awaitDelivered("f");

        assertThat(server.values("out")).containsExactly("1");
        assertThat(server.errorCodes("f")).containsExactly("HTTP_HOST_REFUSED", "HTTP_HOST_REFUSED");
    }

    @Test
    void eachStatusAndATimeOutHaveTheirAction() throws IOException {
        web.handler = request -> {
            if (request.target().equals("/slow")) {
                new CountDownLatch(1).await(); // The end of the test interrupts this.
            }
            return json(Integer.parseInt(request.target().substring(1)), "1");
        };
        start(
                        "url: \"WEB/${record:value('/s')}\", onStatus: {404: pass, 409: accept}, onTimeout: pass, timeout: 2s, retries: 2, backOff: 1ms")
                .post("in", "{\"s\":404} {\"s\":409} {\"s\":400} {\"s\":503} {\"s\":\"slow\"}");

        server.awaitValues("out", "{\"s\":404}", "{\"s\":409,\"response\":1}", "{\"s\":\"slow\"}");
        assertThat(server.errorCodes("f")).containsExactly("HTTP_STATUS", "HTTP_STATUS");
        assertThat(web.targets())
                .containsOnlyOnce("/400")
                .filteredOn("/503"::equals)
                .hasSize(3);
        assertThat(server.records("out").get(0).get("attributes").toString())
                .contains(
                        "\"httpClientStatus\":\"404\"",
                        "\"httpClientLastAction\":\"PASS\"",
                        "\"httpClientRetries\":\"0\"",
                        "httpClientError");
        assertThat(server.records("out")
                        .get(2)
                        .at("/attributes/httpClientTimeoutType")
                        .asText())
                .isEqualTo("READ");
    }

    @Test
    void aServerThatIsDownStallsTheFlowAndLosesNothing() throws IOException {
        web.handler = request -> {
            throw new IOException();
        };
        start("url: 'WEB/?key=hidden', into: /").post("in", "0");

        assertThat(server.awaitState("f", "retrying")).contains(web.host()).doesNotContain("hidden");
        web.handler = request -> json(200, "1");
        server.awaitValues("out", "1");
    }

    @Test
    void anExpiredTokenHoldsTheFlowRatherThanFailEveryRecord() throws IOException {
        web.handler = request -> json(401, "");
        start("url: WEB").post("in", "{}");
        assertThat(server.awaitState("f", "retrying")).contains("credentials");
        assertThat(server.errorCodes("f")).isEmpty();
    }

    @Test
    void aTargetBehindTheStageStillGetsBatchesAndRepeatsOneWhole() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        AtomicInteger batches = new AtomicInteger();
        web.handler = request -> {
            if (request.target().equals("/stage")) {
                calls.incrementAndGet();
                return json(200, "0");
            }
            await("the stage's answers").until(() -> calls.get() >= 100);
            if (request.body().split("response", -1).length > 10 && batches.incrementAndGet() <= 2) {
                return json(401, "");
            }
            return json(200, "0");
        };
        String flow = web.fill("""
                flows: {f: {from: in, stages: [{type: http-client, url: WEB/stage, concurrency: 4}],
                  targets: [{id: t, type: http-client, url: WEB/target, batchSize: 100}]}}""");
        server.start(flow)
                .post(
                        "in",
                        IntStream.range(0, 100)
                                .mapToObj("{\"n\":%d}"::formatted)
                                .collect(joining()));

        server.awaitDelivered("f");

        List<String> bodies = web.requests.stream()
                .filter(request -> request.target().equals("/target"))
                .map(Web.Request::body)
                .toList();
        assertThat(bodies).hasSizeLessThan(30).hasSize(Set.copyOf(bodies).size() + 2);
        assertThat(bodies.stream().distinct().flatMap(body -> Json.parse(body).findValuesAsText("n").stream()))
                .isEqualTo(IntStream.range(0, 100).mapToObj(Integer::toString).toList());
    }

    private LocalServer start(String keys) throws IOException {
        return server.start(web.fill("flows: {f: {from: in, stages: [{type: http-client, " + keys.replace('\n', ' ')
                + "}], targets: [{type: stream, stream: out}]}}"));
    }
}
