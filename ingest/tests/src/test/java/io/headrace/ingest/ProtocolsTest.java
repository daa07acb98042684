package io.headrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.stripe.net.Webhook;
import io.headrace.testkit.Client;
import io.headrace.testkit.Json;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each protocol's answers and records. The inputs follow the examples of its specification. */
class ProtocolsTest {
    private static final String[] JSON = {"Content-Type", "application/json"};
    private static final String LOGS = """
            {"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}}]},
             "scopeLogs":[{"scope":{"name":"lib","version":"1"},"logRecords":[{"timeUnixNano":"1544712660300000000","severityNumber":10,
              "traceId":"5B8EFFF798038103D269B633813FC60C","unknown":1,"body":{"stringValue":"hello"},"attributes":[
               {"key":"n","value":{"intValue":"10"}},{"key":"l","value":{"arrayValue":{"values":[{"doubleValue":1.5},{"boolValue":true}]}}}]}]}]}]}""";
    private static final String[] EVENT = {
        "ce-specversion", "1.0", "ce-id", "1", "ce-source", "/s", "ce-type", "t", "Content-Type", "application/json"
    };

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void bulkActionsBecomeOperationsAndABadDocumentFailsAlone() throws IOException {
        JsonNode answer = server.start().postTo("/a/_bulk", """
                {"create":{}}
                {"n":1}
                {"index":{"_id":"k"}}
                {"n":2}
                {"index":{}}
                {"n":
                {"update":{"_id":"k"}}
                {"doc":{"n":3}}
                {"delete":{"_id":"k"}}
                {"index":{"_index":"errors.http"}}
                {}
                """).json();

        assertThat(answer.get("errors").asBoolean()).isTrue();
        assertThat(answer.findValuesAsText("status")).containsExactly("201", "201", "400", "200", "200", "400");
        assertThat(server.values("a")).containsExactly("{\"n\":1}", "{\"n\":2}", "{\"n\":3}", "{}");
        assertThat(attribute("a", "sdc.operation.type")).containsExactly("1", "4", "3", "2");
        assertThat(attribute("a", "_id")).containsExactly("", "k", "k", "k");
    }

    @Test
    void aBadActionLineFailsTheWholeBulkRequest() throws IOException {
        Client.Reply reply = server.start().postTo("/a/_bulk", "{\"index\":{}}\n{}\n{\"indx\":{}}\n{}\n");

        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.json().at("/error/reason").asText()).contains("line [3]");
        assertThat(server.values("a")).isEmpty();
    }

    @Test
    void singleDocumentsBecomeTheSameOperations() throws IOException {
        assertThat(server.start().postTo("/a/_doc", "{\n \"n\": 1\n}\n").status())
                .isEqualTo(201);
        server.postTo("/a/_doc/k", "{\"n\":2}");
        server.postTo("/a/_doc/k?op_type=create", "{\"n\":3}");
        server.postTo("/a/_update/k", "{\"doc\":{\"n\":4}}");
        server.call("http", "DELETE", "/a/_doc/k", new byte[0]);
        assertThat(server.postTo("/a/_doc", "[1]").status()).isEqualTo(400);
        assertThat(server.postTo("/a/_update", "{\"doc\":{}}").status()).isEqualTo(400);
        assertThat(server.postTo("/errors.http/_doc", "{}").status()).isEqualTo(400);
        for (String mistyped : List.of("/v1/record", "/v1/events", "/v1/record/a", "/a/events/1")) {
            assertThat(server.postTo(mistyped, "{}").outcome()).isEqualTo("404 NOT_FOUND");
        }

        assertThat(server.values("a")).containsExactly("{\"n\":1}", "{\"n\":2}", "{\"n\":3}", "{\"n\":4}", "{}");
        assertThat(attribute("a", "sdc.operation.type")).containsExactly("1", "4", "1", "3", "2");
        assertThat(attribute("a", "_id")).containsExactly("", "k", "k", "k", "k");
    }

    @Test
    void anActionLineMayHaveANoteButNotASecondAction() throws IOException {
        server.start().postTo("/a/_bulk", "{\"index\":{},\"attempts\":0}\n{\"n\":1}\n");

        assertThat(server.postTo("/a/_bulk", "{\"index\":{},\"create\":{}}\n{}\n")
                        .status())
                .isEqualTo(400);
        assertThat(server.values("a")).containsExactly("{\"n\":1}");
    }

    /** The requests are those in the source of Logstash's output, of Beats and of Docker's Splunk driver. */
    @Test
    void whatShippersAskBeforeTheySendIsAnswered() throws IOException {
        server.start("tokens: {t: {secret: abcdefghijklmnopqrstuvwxyz, scopes: [write, read]}}");
        assertThat(server.call("http", "OPTIONS", "/services/collector/event/1.0", "{\"event\":1}".getBytes(UTF_8))
                        .status())
                .isEqualTo(200);
        assertThat(server.call("http", "GET", "/_license", new byte[0]).status())
                .isEqualTo(401);
        assertThat(server.postTo("/a/_doc", "{}", "Authorization", "ApiKey aWQ6d3Jvbmc=")
                        .status())
                .isEqualTo(401);

        server.token = "abcdefghijklmnopqrstuvwxyz";
        assertThat(server.call("http", "GET", "/_license?human=false", new byte[0])
                        .json()
                        .at("/license/status")
                        .asText())
                .isEqualTo("active");
        for (String request : List.of(
                "HEAD /",
                "HEAD /ecs-logstash",
                "HEAD /_index_template/filebeat-8.17.0",
                "PUT /_index_template/ecs-logstash",
                "GET /_ilm/policy/filebeat",
                "GET /_data_stream/filebeat-8.17.0",
                "GET /_ingest/pipeline/filebeat-8.17.0-nginx-access-pipeline")) {
            String[] words = request.split(" ", -1);
            assertThat(server.call("http", words[0], words[1], new byte[0]).status())
                    .as(request)
                    .isEqualTo(200);
        }
        assertThat(server.get("/v1/records").body()).isEmpty();
    }

    @Test
    void otlpJsonGivesPlainValues() throws IOException {
        assertThat(server.start().postTo("/v1/logs", LOGS, JSON).body()).isEqualToIgnoringWhitespace("{}");

        assertThat(server.values("otlp"))
                .containsExactly(
                        "{\"timeUnixNano\":1544712660300000000,\"severityNumber\":10,\"traceId\":\"5b8efff798038103d269b633813fc60c\","
                                + "\"body\":\"hello\",\"attributes\":{\"n\":10,\"l\":[1.5,true]},\"resource\":{\"service.name\":\"shop\"},\"scope\":{\"name\":\"lib\",\"version\":\"1\",\"attributes\":{}}}");
    }

    @Test
    void otlpRefusesInTheRequestsEncoding() throws IOException {
        assertThat(server.start()
                        .postTo("/v1/logs", "{\"resourceLogs\":1}", JSON)
                        .json()
                        .get("code")
                        .asInt())
                .isEqualTo(3);
        Client.Reply reply = server.call(
                "http", "POST", "/v1/logs", new byte[] {10, 9, 1}, "Content-Type", "application/x-protobuf");
        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.body()).startsWith("\b\3\22").contains("not sound protobuf");
        assertThat(server.postTo("/v1/logs", LOGS, "Content-Type", "text/plain").status())
                .isEqualTo(415);
        assertThat(server.postTo("/v1/logs", "{\"resource_logs\":[]}", JSON).body())
                .contains("partialSuccess", "lowerCamelCase");
    }

    @Test
    void splunkKeepsTheEventsBeforeABadOneAndAcknowledgesChannels() throws IOException {
        server.start("tokens: {t: {secret: abcdefghijklmnopqrstuvwxyz, scopes: [write, read]}}");
        String[] token = {"Authorization", "Splunk abcdefghijklmnopqrstuvwxyz"};

        assertThat(server.postTo("/services/collector", "{\"event\":1}")
                        .json()
                        .get("code")
                        .asInt())
                .isEqualTo(2);
        assertThat(server.postTo("/services/collector", "{\"event\":1}", "Authorization", "Splunk x")
                        .json()
                        .get("code")
                        .asInt())
                .isEqualTo(4);
        assertThat(server.call("http", "GET", "/services/collector/health", new byte[0])
                        .json()
                        .get("code")
                        .asInt())
                .isEqualTo(17);
        assertThat(server.postTo(
                                "/services/collector/event",
                                "{\"event\":\"a\",\"host\":\"h\"}{\"event\":{\"b\":1}}{\"time\":1}",
                                token)
                        .json())
                .isEqualTo(Json.parse("{\"text\":\"Event field is required\",\"code\":12,\"invalid-event-number\":2}"));
        long id = server.postTo("/services/collector/raw?channel=c&host=r", "c\r\n", token)
                .json()
                .get("ackId")
                .asLong();
        assertThat(server.postTo("/services/collector/ack?channel=c", "{\"acks\":[" + id + ",99]}", token)
                        .json()
                        .get("acks"))
                .isEqualTo(Json.parse("{\"" + id + "\":true,\"99\":false}"));

        server.token = "abcdefghijklmnopqrstuvwxyz";
        assertThat(server.values("splunk")).containsExactly("{\"text\":\"a\"}", "{\"b\":1}", "{\"text\":\"c\"}");
        assertThat(attribute("splunk", "splunk.host")).containsExactly("h", "", "r");
    }

    @Test
    void aCloudEventIsStoredOnceAndOneWithoutItsAttributesIsRefused() throws IOException {
        server.start().postTo("/", "{\"a\":1}", EVENT);
        assertThat(server.postTo("/", "{\"a\":1}", EVENT).status()).isEqualTo(200);
        server.postTo(
                "/",
                "[{\"specversion\":\"1.0\",\"id\":\"2\",\"source\":\"/s\",\"type\":\"t\",\"data_base64\":\"/w==\"}]",
                "Content-Type",
                "application/cloudevents-batch+json");
        assertThat(server.postTo("/", "{\"specversion\":\"1.0\"}", "Content-Type", "application/cloudevents+json")
                        .outcome())
                .isEqualTo("400 PROTOCOL_INVALID");

        assertThat(server.values("cloudevents")).containsExactly("{\"a\":1}", "{\"bytes\":\"/w==\"}");
        assertThat(attribute("cloudevents", "ce-id")).containsExactly("1", "2");
    }

    @Test
    void aFullDiskIsAnsweredInTermsThatEachClientRetriesOn() throws IOException {
        server.start().disk.leaveFree(20 << 20);
        await().until(() -> server.metric("headrace_journal_disk_full") == 1);

        assertThat(server.postTo("/a/_bulk", "{\"index\":{}}\n{}\n").status()).isEqualTo(429);
        assertThat(server.postTo("/v1/logs", LOGS, JSON)).satisfies(reply -> {
            assertThat(reply.status()).isEqualTo(503);
            assertThat(reply.headers().firstValue("Retry-After")).contains("1");
        });
        assertThat(server.postTo("/services/collector", "{\"event\":1}")
                        .json()
                        .get("code")
                        .asInt())
                .isEqualTo(9);
        assertThat(server.postTo("/", "1", EVENT).status()).isEqualTo(503);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a/_bulk", "/v1/logs", "/services/collector"})
    void nothingIsAnsweredBeforeItIsDurable(String path) throws Exception {
        String body = path.contains("bulk") ? "{\"index\":{}}\n{}\n" : path.contains("logs") ? LOGS : "{\"event\":1}";
        server.start().disk.stall();
        try (Line line = server.connect("http")
                .write(Line.request("s", body, "Content-Type: application/json").replace("/v1/records/s", path))) {
            server.disk.awaitStalled();
            assertThat(line.hasInput()).isFalse();
            server.disk.release();
            assertThat(line.readLine()).isEqualTo("HTTP/1.1 200 OK");
        }
    }

    /** The secret, body and signature are the test values that GitHub publishes. */
    @Test
    void gitHubsSignatureIsCheckedAndARedeliveryStoresNothing() throws IOException {
        server.start(
                "sources: {http: {type: http, webhooks: {/gh/*: {stream: gh, format: text, signature: github, secret: \"It's a Secret to Everybody\",",
                "  idempotencyKey: \"${record:attribute('X-GitHub-Delivery')}\"}}}}");
        String[] signed = {
            "X-Hub-Signature-256",
            "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
            "X-GitHub-Delivery",
            "d"
        };

        assertThat(server.postTo("/gh/x", "Hello, World!").outcome()).isEqualTo("401 UNAUTHORIZED");
        assertThat(server.postTo("/gh/x", "Hello, World?", signed).outcome()).isEqualTo("401 UNAUTHORIZED");
        assertThat(server.postTo("/gh/x?repo=a%20b&token=hidden", "Hello, World!", signed)
                        .outcome())
                .isEqualTo("200");
        assertThat(server.postTo("/gh/x", "Hello, World!", signed).outcome()).isEqualTo("200");

        assertThat(attribute("gh", "query.repo")).containsExactly("a b");
        assertThat(server.get("/v1/records").body()).doesNotContain("hidden");
    }

    @Test
    void stripesSignatureMustBeFresh() throws Exception {
        server.start(
                "sources: {http: {type: http, webhooks: {/pay: {stream: pay, signature: stripe, secret: [old, whsec_1], idempotencyKey: \"${record:value('/id')}\"}}}}");
        String body = "{\n  \"id\": \"evt_é\"\n}";
        for (long age : new long[] {600, 0, 1}) {
            long time = Instant.now().getEpochSecond() - age;
            String header =
                    "t=" + time + ",v1=" + Webhook.Util.computeHmacSha256("whsec_1", time + "." + body) + ",v0=00";
            assertThat(server.postTo("/pay", body, "Stripe-Signature", header).status())
                    .isEqualTo(age == 600 ? 401 : 200);
        }
        assertThat(server.values("pay")).containsExactly("{\"id\":\"evt_é\"}");
    }

    @Test
    void anApplicationIdGuardsAPathAndIsNotStored() throws IOException {
        server.start(
                "sources: {http: {type: http, webhooks: {/*: {stream: s, applicationIds: sesame, applicationIdInQuery: true}}}}");

        assertThat(server.postTo("/", "1").status()).isEqualTo(403);
        assertThat(server.postTo("/", "2", "X-SDC-APPLICATION-ID", "sesame").status())
                .isEqualTo(200);
        assertThat(server.postTo("/any?sdcApplicationId=sesame", "3").status()).isEqualTo(200);
        assertThat(server.call("http", "GET", "/?sdcApplicationId=sesame", new byte[0])
                        .headers()
                        .firstValue("X-SDC-PING"))
                .contains("ping");
        assertThat(server.values("s")).containsExactly("2", "3");
        assertThat(server.get("/v1/records").body()).doesNotContain("sesame");
    }

    @Test
    void syslogTakesBothFormatsInBothFramingsAndKeepsWhatIsNeither() throws IOException {
        server.start("sources: {log: {type: syslog, listen: 0}}");
        String counted = "<34>1 - - - - - - two\nlines";
        try (Line line = server.connect("log")) {
            line.write(
                            "<165>1 2003-10-11T22:14:15.003Z box evntslog - ID47 [id@32473 iut=\"3\" q=\"a\\\"]\"] \u00ef\u00bb\u00bfhi\n")
                    .write(counted.length() + " " + counted)
                    .write("of them\n<34>Oct  1 22:14:15 box su[7]: failed\r\n<192>x\n");
            assertThat(line.finish()).isEmpty();
        }

        assertThat(server.values("log").stream().map(value -> value.replaceFirst("\\d{4}-10-01", "Y-10-01")))
                .containsExactly(
                        "{\"priority\":165,\"facility\":20,\"severity\":5,\"version\":1,\"timestamp\":\"2003-10-11T22:14:15.003Z\",\"host\":\"box\",\"appName\":\"evntslog\",\"msgId\":\"ID47\","
                                + "\"structuredData\":{\"id@32473\":{\"iut\":\"3\",\"q\":\"a\\\"]\"}},\"message\":\"hi\"}",
                        "{\"priority\":34,\"facility\":4,\"severity\":2,\"version\":1,\"message\":\"two\\nlines\"}",
                        "{\"priority\":34,\"facility\":4,\"severity\":2,\"timestamp\":\"Y-10-01T22:14:15Z\",\"host\":\"box\",\"appName\":\"su\",\"procId\":\"7\",\"message\":\"failed\"}");
        assertThat(server.values("errors.log")).containsExactly("{\"text\":\"of them\"}", "{\"text\":\"<192>x\"}");
    }

    private List<String> attribute(String stream, String name) throws IOException {
        return server.records(stream).stream()
                .map(record -> record.get("attributes").path(name).asText())
                .toList();
    }
}
