package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._types.Result;
import co.elastic.clients.elasticsearch.core.BulkResponse;
import com.fasterxml.jackson.databind.JsonNode;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.http.HttpMessageFactory;
import io.cloudevents.http.impl.HttpMessageWriter;
import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.testkit.Json;
import io.headrace.testkit.Needs;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.exporter.otlp.http.logs.OtlpHttpLogRecordExporter;
import io.opentelemetry.sdk.common.export.RetryPolicy;
import io.opentelemetry.sdk.logs.SdkLoggerProvider;
import io.opentelemetry.sdk.logs.export.BatchLogRecordProcessor;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Other makers' clients deliver to a server that is killed and started again. */
class RealClientsIT {
    @RegisterExtension
    final Shell shell = new Shell();

    private Child server;
    private int httpPort;
    private int syslogPort;

    @BeforeEach
    void start() throws IOException {
        startServer();
        httpPort = server.address("http").port();
        syslogPort = server.address("log").port();
    }

    @Test
    void rsyslogForwardsInBothFramingsAndToItsElasticsearchOutput() throws IOException {
        String rsyslog = rsyslog();
        Path socket = shell.path("in.sock");
        String retrying = "action.resumeRetryCount=\"-1\" action.resumeInterval=\"1\" queue.type=\"LinkedList\"";
        shell.write("rsyslog.conf", """
                module(load="imuxsock" SysSock.Use="off")
                module(load="omelasticsearch")
                input(type="imuxsock" Socket="%1$s")
                if $programname == "till" then {
                  action(type="omfwd" target="127.0.0.1" port="%2$d" protocol="tcp" %4$s)
                  action(type="omfwd" target="127.0.0.1" port="%2$d" protocol="tcp" TCP_Framing="octet-counted" template="RSYSLOG_SyslogProtocol23Format" %4$s)
                  action(type="omelasticsearch" server="127.0.0.1" serverport="%3$d" searchIndex="logs" bulkmode="on" %4$s)
                  action(type="omelasticsearch" server="127.0.0.1" serverport="%3$d" %4$s)
                }
                """.formatted(socket, syslogPort, httpPort, retrying));
        shell.sh("exec " + rsyslog + " -n -f rsyslog.conf -i \"$PWD/pid\"");
        await().until(() -> Files.exists(socket));

        shell.sh("seq 1 200 | logger -u in.sock -t till").expect(0);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> server.values("log").size() == 400
                        && server.values("logs").size() == 200
                        && server.values("system").size() == 200);
        server.kill();
        shell.sh("seq 201 400 | logger -u in.sock -t till").expect(0);
        startServer();

        await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
            assertThat(numbers("system", "/message", value -> true))
                    .as("with the output's defaults")
                    .containsExactlyElementsOf(upTo(400));
            assertThat(numbers("logs", "/message", value -> true)).containsExactlyElementsOf(upTo(400));
            assertThat(numbers("log", "/message", value -> value.has("version")))
                    .containsExactlyElementsOf(upTo(400));
            assertThat(numbers("log", "/message", value -> !value.has("version")))
                    .containsExactlyElementsOf(upTo(400));
        });
    }

    @Test
    void loggerLosesNoLineOfAClosedConnection() throws IOException {
        Needs.program("logger");
        String logger = " | logger -T -n 127.0.0.1 -P " + syslogPort + " -t till ";
        shell.sh("seq 1 100" + logger + "--rfc3164; seq 101 200" + logger + "--octet-count")
                .expect(0);
        server.terminate().expect(0);
        startServer();
        shell.sh("seq 201 300" + logger + "--rfc5424 --sd-id a@1 --sd-param 'k=\"v\"'")
                .expect(0);

        await().untilAsserted(() -> assertThat(numbers(
                        "log",
                        "/message",
                        value -> value.get("appName").asText().equals("till")))
                .containsExactlyInAnyOrderElementsOf(upTo(300)));
        assertThat(server.values("log").get(299)).contains("\"a@1\":{\"k\":\"v\"}");
    }

    @Test
    void theOpenTelemetryExporterRetriesThroughARestart() throws IOException {
        OtlpHttpLogRecordExporter exporter = OtlpHttpLogRecordExporter.builder()
                .setEndpoint(server.url("http") + "/v1/logs")
                .setCompression("gzip")
                .setTimeout(Duration.ofMinutes(2))
                .setRetryPolicy(RetryPolicy.builder()
                        .setInitialBackoff(Duration.ofSeconds(2))
                        .setMaxBackoff(Duration.ofSeconds(30))
                        .setBackoffMultiplier(2)
                        .build())
                .build();
        try (SdkLoggerProvider logs = SdkLoggerProvider.builder()
                .addLogRecordProcessor(BatchLogRecordProcessor.builder(exporter)
                        .setExporterTimeout(Duration.ofMinutes(2))
                        .build())
                .build()) {
            for (long n = 1; n <= 200; n++) {
                logs.get("shop")
                        .logRecordBuilder()
                        .setBody("é")
                        .setAttribute(AttributeKey.longKey("n"), n)
                        .setAttribute(AttributeKey.doubleArrayKey("l"), List.of(-1.5))
                        .emit();
                if (n == 100) {
                    assertThat(logs.forceFlush().join(1, TimeUnit.MINUTES).isSuccess())
                            .isTrue();
                    server.kill();
                }
            }
            var flushed = logs.forceFlush();
            startServer();
            assertThat(flushed.join(2, TimeUnit.MINUTES).isSuccess()).isTrue();
        }

        assertThat(numbers("otlp", "/attributes/n", value -> true)).containsExactlyElementsOf(upTo(200));
        assertThat(server.values("otlp").get(0))
                .contains(
                        "\"body\":\"é\"",
                        "\"l\":[-1.5]",
                        "\"scope\":{\"name\":\"shop\"",
                        "\"telemetry.sdk.language\":\"java\"");
    }

    @Test
    void theCloudEventsSdksEventsAreStoredOnceThoughSentAgainAfterARestart() throws IOException {
        for (int round = 1; round <= 2; round++) {
            for (int n = 1; n <= 10 * round; n++) {
                CloudEvent event = CloudEventBuilder.v1()
                        .withId("" + n)
                        .withSource(URI.create("/shop"))
                        .withType("sale")
                        .withExtension("till", 7)
                        .withData("application/json", ("{\"n\":" + n + "}").getBytes(UTF_8))
                        .build();
                List<String> headers = new ArrayList<>();
                AtomicReference<byte[]> body = new AtomicReference<>();
                HttpMessageWriter writer = HttpMessageFactory.createWriter(
                        (name, value) -> headers.addAll(List.of(name, value)), body::set);
                if (n % 2 == round % 2) {
                    writer.writeBinary(event);
                } else {
                    writer.writeStructured(event, "application/cloudevents+json");
                }
                assertThat(server.call("http", "POST", "/", body.get(), headers.toArray(String[]::new))
                                .status())
                        .isEqualTo(200);
            }
            server.kill();
            startServer();
        }

        assertThat(numbers("cloudevents", "/n", value -> true)).containsExactlyElementsOf(upTo(20));
        assertThat(server.records("cloudevents"))
                .allSatisfy(record ->
                        assertThat(record.at("/attributes/ce-till").asText()).isEqualTo("7"));
    }

    @Test
    void elasticsearchsJavaClientReadsOurAnswers() throws IOException {
        try (ElasticsearchClient client =
                ElasticsearchClient.of(config -> config.host(server.url("http")).useCompression(true))) {
            assertThat(client.ping().value()).isTrue();
            BulkResponse answer = client.bulk(bulk -> bulk.index("sales")
                    .operations(each -> each.index(index -> index.document(Map.of("n", 1))))
                    .operations(each ->
                            each.update(update -> update.id("k").action(action -> action.doc(Map.of("n", 2)))))
                    .operations(each ->
                            each.create(create -> create.index("no good").document(Map.of("n", 3)))));
            assertThat(answer.items()).extracting(item -> item.status()).containsExactly(201, 200, 400);
            assertThat(client.index(index -> index.index("sales").document(Map.of("n", 4)))
                            .result())
                    .isEqualTo(Result.Created);
            assertThat(client.create(create -> create.index("sales").id("a+b/c").document(Map.of("n", 5)))
                            .id())
                    .isEqualTo("a+b/c");
            assertThat(client.update(update -> update.index("sales").id("k").doc(Map.of("n", 6)), Object.class)
                            .result())
                    .isEqualTo(Result.Updated);
            assertThat(client.delete(delete -> delete.index("gone").id("k")).result())
                    .isEqualTo(Result.Deleted);
        }
        server.kill();
        startServer();

        assertThat(numbers("sales", "/n", value -> true)).containsExactly(1, 2, 4, 5, 6);
    }

    @Test
    void elasticsearchsNodeClientAndWinstonDeliverWithAnApiKey() throws IOException {
        Needs.program("node");
        Needs.that(
                shell.sh(
                                        "node -e \"['@elastic/elasticsearch', 'winston', 'winston-elasticsearch'].map(name => require.resolve(name))\"")
                                .status()
                        == 0,
                "Elasticsearch's clients for Node.js",
                "npm's @elastic/elasticsearch@8, winston and winston-elasticsearch, and name their node_modules in NODE_PATH");
        server.kill();
        shell.write("config.yaml", "tokens: {t: {secret: abcdefghijklmnopqrstuvwx, scopes: [write, read]}}");
        server = shell.serve("config.yaml");
        server.token = "abcdefghijklmnopqrstuvwx";
        shell.write("send.js", """
                const {Client} = require('@elastic/elasticsearch');
                const {ElasticsearchTransport} = require('winston-elasticsearch');
                const [node, secret] = process.argv.slice(2);
                const paired = {node, auth: {apiKey: {id: 'shop', api_key: secret}}};
                (async () => {
                  await new Client(paired).index({index: 'sales', document: {n: 1}});
                  await new Client({node, auth: {apiKey: secret}}).index({index: 'sales', id: 'k', document: {n: 2}});
                  const transport = new ElasticsearchTransport({clientOpts: paired});
                  require('winston').createLogger({transports: [transport]}).info('paid');
                })();
                """);
        Child node = shell.sh("exec node send.js \"$@\"", server.url("http"), server.token);

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(server.get("/v1/records").body())
                        .as(node.err())
                        .containsPattern("\"stream\":\"logs-[\\d.]+\".*\"message\":\"paid\""));
        assertThat(numbers("sales", "/n", value -> true)).containsExactly(1, 2);
    }

    /** Debian packs rsyslog's Elasticsearch output apart from it. */
    private String rsyslog() throws IOException {
        Needs.program("logger");
        String program = Needs.program("rsyslogd").toString();
        shell.write("probe.conf", "module(load=\"omelasticsearch\")\naction(type=\"omfile\" file=\"/dev/null\")\n");
        Needs.that(
                shell.sh("\"$1\" -N1 -f probe.conf", program).status() == 0,
                "rsyslog's module omelasticsearch",
                Needs.debian("rsyslog-elasticsearch"));
        return program;
    }

    private void startServer() throws IOException {
        shell.write(
                "config.yaml",
                "admin: {listen: 0}\nsources: {http: {type: http, listen: %d}, log: {type: syslog, listen: %d}}"
                        .formatted(httpPort, syslogPort));
        server = shell.headrace("run", "config.yaml").awaitReady();
    }

    private List<Integer> numbers(String stream, String pointer, Predicate<JsonNode> wanted) throws IOException {
        return server.values(stream).stream()
                .map(Json::parse)
                .filter(wanted)
                .map(value -> Integer.valueOf(value.at(pointer).asText().strip()))
                .toList();
    }

    private static List<Integer> upTo(int last) {
        return IntStream.rangeClosed(1, last).boxed().toList();
    }
}
