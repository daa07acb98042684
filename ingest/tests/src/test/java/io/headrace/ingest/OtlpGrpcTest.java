package io.headrace.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.exporter.otlp.http.logs.OtlpHttpLogRecordExporter;
import io.opentelemetry.exporter.otlp.logs.OtlpGrpcLogRecordExporter;
import io.opentelemetry.exporter.otlp.logs.OtlpGrpcLogRecordExporterBuilder;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.common.export.RetryPolicy;
import io.opentelemetry.sdk.logs.SdkLoggerProvider;
import io.opentelemetry.sdk.logs.data.LogRecordData;
import io.opentelemetry.sdk.logs.export.LogRecordExporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenTelemetry's own exporter sends the good calls, and curl those that no exporter would send. */
class OtlpGrpcTest {
    private static final String SOURCES = "sources: {grpc: {type: otlp-grpc, listen: 0}, http: {type: http}}";
    private static final String EXPORT = "/opentelemetry.proto.collector.logs.v1.LogsService/Export";
    private static final String GRPC = "content-type: application/grpc";

    /** A message with its prefix, which holds one empty log record. */
    private static final String ONE_RECORD = "0000000006" + "0a0412021200";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private final List<LogRecordExporter> exporters = new ArrayList<>();

    @AfterEach
    void hangUp() {
        exporters.forEach(LogRecordExporter::shutdown);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip"})
    void logsAreStoredAsTheyAreOverHttp(String compression) throws IOException {
        server.start(SOURCES);
        List<LogRecordData> logs = logs(300, "é".repeat(3000)); // Over one flow-control window.
        LogRecordExporter overHttp = OtlpHttpLogRecordExporter.builder()
                .setEndpoint(server.url("http") + "/v1/logs")
                .build();
        exporters.add(overHttp);

        assertThat(succeeds(overHttp.export(logs))).isTrue();
        assertThat(succeeds(open(exporter().setCompression(compression).addHeader("tenant", "north"))
                        .export(logs)))
                .isTrue();

        assertThat(server.values("grpc")).hasSize(300).isEqualTo(server.values("otlp"));
        assertThat(server.records("grpc").get(0).toString())
                .contains("\"tenant\":\"north\"", "\"remoteHost\":\"127.0.0.1\"")
                .doesNotContain("grpc-encoding");
        assertThat(server.metric("headrace_source_records_total{source=\"grpc\"}"))
                .isEqualTo(300);
        await().until(() -> server.metric("headrace_in_flight_bytes") == 0);
    }

    @Test
    void concurrentCallsShareOneConnection() throws IOException {
        server.start(SOURCES);
        LogRecordExporter exporter = open(exporter());
        assertThat(succeeds(exporter.export(logs(1, "first")))).isTrue();
        List<CompletableResultCode> calls = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            calls.add(exporter.export(logs(5, "call " + i)));
        }

        assertThat(succeeds(CompletableResultCode.ofAll(calls))).isTrue();
        assertThat(server.values("grpc")).hasSize(21).doesNotHaveDuplicates();
    }

    @Test
    void aCallIsAnsweredOnlyOnceDurableAndEvenDuringAStop() throws Exception {
        server.start(SOURCES).disk.stall();
        CompletableResultCode call = open(exporter()).export(logs(2000, "paid"));
        server.disk.awaitStalled();
        FutureTask<Boolean> stop = new FutureTask<>(() -> {
            server.stop();
            return true;
        });
        new Thread(stop).start();
        await().until(() -> server.get("/ready").status() == 503);
        assertThat(call.isDone()).isFalse();

        server.disk.release();
        assertThat(succeeds(call)).isTrue();
        stop.get();
        assertThat(server.start(SOURCES).values("grpc")).hasSize(2000);
    }

    @Test
    void theExporterRetriesWhileTheJournalIsFull() throws IOException {
        server.start(SOURCES).disk.leaveFree(20 << 20);
        await().until(() -> server.metric("headrace_journal_disk_full") == 1);
        RetryPolicy twice = RetryPolicy.builder()
                .setMaxAttempts(2)
                .setInitialBackoff(Duration.ofMillis(1))
                .build();

        assertThat(succeeds(open(exporter().setRetryPolicy(twice)).export(logs(300, "x".repeat(9000)))))
                .isFalse();
        assertThat(refusals("NO_SPACE")).isEqualTo(2);
        assertThat(curl(EXPORT, ONE_RECORD, GRPC)).contains("grpc-status: 14", "NO_SPACE");
    }

    @Test
    void aMessageThatIsTooLargeEvenOnceDecompressedIsNotRetried() throws IOException {
        server.start(SOURCES, "limits: {requestBytes: 64KiB}");
        for (String compression : List.of("none", "gzip")) {
            LogRecordExporter exporter = open(exporter().setCompression(compression));
            assertThat(succeeds(exporter.export(logs(1, "x".repeat(70_000))))).isFalse();
            assertThat(succeeds(exporter.export(logs(1, "small")))).isTrue();
        }

        assertThat(refusals("REQUEST_TOO_LARGE")).isEqualTo(2);
        assertThat(server.values("grpc")).hasSize(2);
        assertThat(curl(EXPORT, "00ffffffff", GRPC)).contains("grpc-status: 3", "limits.requestBytes");
    }

    @Test
    void tlsAndTokensApply() throws IOException {
        Path cert = new Daemon().certify("server", "IP:127.0.0.1");
        String secret = "a-long-secret-for-the-tills";
        server.token = "a-long-secret-for-the-operator";
        server.start(
                "sources: {grpc: {type: otlp-grpc, listen: 0, tls: {cert: %s, key: %s}}}"
                        .formatted(cert, cert.resolveSibling("server.key")),
                "tokens: {tills: {secret: " + secret + ", scopes: [write], streams: [grpc]},",
                "  other: {secret: " + secret + "-2, scopes: [write], streams: [other]},",
                "  operator: {secret: " + server.token + ", scopes: [admin]}}");
        List<Boolean> outcomes = new ArrayList<>();
        for (String token : List.of("wrong", secret + "-2", secret)) {
            outcomes.add(succeeds(open(exporter()
                            .setEndpoint("https://" + server.address("grpc"))
                            .setTrustedCertificates(Files.readAllBytes(cert))
                            .addHeader("authorization", "Bearer " + token))
                    .export(logs(1, "paid"))));
        }

        assertThat(outcomes).containsExactly(false, false, true);
        assertThat(List.of(refusals("UNAUTHORIZED"), refusals("FORBIDDEN"))).containsExactly(1L, 1L);
        assertThat(server.records("grpc")).singleElement().asString().doesNotContain(secret);
    }

    @Test
    void badCallsGetTheirStatusAndStoreNothing() throws IOException {
        server.start(SOURCES);

        assertThat(curl(EXPORT.replace("logs.v1.Logs", "trace.v1.Trace"), ONE_RECORD, GRPC))
                .contains("grpc-status: 12", "takes only logs");
        assertThat(curl(EXPORT, ONE_RECORD, GRPC, "grpc-encoding: snappy"))
                .contains("grpc-status: 12", "grpc-accept-encoding: identity,gzip");
        assertThat(curl("/v1/logs", "00", "content-type: application/x-protobuf"))
                .contains("HTTP/2 415", "on an http source");
        assertThat(curl(EXPORT, "0000000002" + "0a04", GRPC)).contains("grpc-status: 3", "not sound protobuf");
        assertThat(curl(EXPORT, "0000000006" + "0a04", GRPC)).contains("grpc-status: 3", "BODY_CUT_OFF");
        assertThat(curl(EXPORT, ONE_RECORD + ONE_RECORD, GRPC)).contains("grpc-status: 3", "not one gRPC message");
        assertThat(curl(EXPORT, "01" + ONE_RECORD.substring(2), GRPC)).contains("grpc-status: 3", "BAD_COMPRESSION");
        assertThat(curl(EXPORT, "0000000000", GRPC)).contains("grpc-status: 0");
        assertThat(server.values("")).isEmpty();

        assertThat(curl(EXPORT, ONE_RECORD, GRPC, "grpc-encoding: gzip")).contains("grpc-status: 0");
        assertThat(server.values("grpc")).hasSize(1);
        assertThat(refusals("INTERNAL_ERROR")).isZero();
    }

    @Test
    void aClientOfOtlpOverHttpIsToldWhereToGoAndBrokenHttp2IsNoFaultOfOurs() throws IOException {
        server.start(SOURCES);
        assertThat(server.call("grpc", "POST", "/v1/logs", new byte[1])).satisfies(reply -> {
            assertThat(reply.status()).isEqualTo(400);
            assertThat(reply.body()).contains("speaks only gRPC");
        });
        try (Line line = server.connect("grpc")) {
            line.write("PRI is not how the rest of the preface goes");
            await().until(() -> refusals("HTTP_MALFORMED") == 2);
        }
        assertThat(refusals("INTERNAL_ERROR")).isZero();
    }

    @Test
    void aMessageThatStopsArrivingGivesItsMemoryBackAndAnIdleConnectionIsClosed() throws IOException {
        server.start(SOURCES, "limits: {bodyTimeout: 300ms, idleTimeout: 300ms}");
        Process upload = new ProcessBuilder(
                        Daemon.program("curl"),
                        "-s",
                        "--http2-prior-knowledge",
                        "-XPOST",
                        "-T-",
                        "-H",
                        GRPC,
                        server.url("grpc") + EXPORT)
                .start();
        try {
            upload.getOutputStream().write(HexFormat.of().parseHex("0000100000" + "00".repeat(100_000)));
            upload.getOutputStream().flush();

            await().until(() -> refusals("BODY_TIMEOUT") == 1);
            assertThat(server.metric("headrace_in_flight_bytes")).isZero();
            await().until(() -> server.metric("headrace_connections") == 0);
        } finally {
            upload.destroy();
        }
    }

    private OtlpGrpcLogRecordExporterBuilder exporter() {
        return OtlpGrpcLogRecordExporter.builder()
                .setEndpoint(server.url("grpc"))
                .setTimeout(Duration.ofMinutes(1));
    }

    private LogRecordExporter open(OtlpGrpcLogRecordExporterBuilder builder) {
        LogRecordExporter exporter = builder.build();
        exporters.add(exporter);
        return exporter;
    }

    private static boolean succeeds(CompletableResultCode call) {
        return call.join(1, MINUTES).isSuccess();
    }

    private static List<LogRecordData> logs(int count, String body) {
        List<LogRecordData> made = new ArrayList<>();
        try (SdkLoggerProvider provider = SdkLoggerProvider.builder()
                .addLogRecordProcessor((context, record) -> made.add(record.toLogRecordData()))
                .build()) {
            for (long n = 1; n <= count; n++) {
                provider.get("shop")
                        .logRecordBuilder()
                        .setBody(body)
                        .setAttribute(AttributeKey.longKey("n"), n)
                        .emit();
            }
        }
        return made;
    }

    private long refusals(String code) throws IOException {
        return server.metric("headrace_source_refusals_total{source=\"grpc\",code=\"" + code + "\"}");
    }

    /** Makes a call whose data are given in hexadecimal, and returns the answer's headers and trailers. */
    private String curl(String path, String data, String... headers) throws IOException {
        Path body = Files.write(server.folder().resolve("call"), HexFormat.of().parseHex(data));
        List<String> command = new ArrayList<>(List.of(
                Daemon.program("curl"),
                "-sSi",
                "--http2-prior-knowledge",
                "--data-binary",
                "@" + body,
                server.url("grpc") + path));
        for (String header : headers) {
            command.addAll(List.of("-H", header));
        }
        Process curl = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(curl.getInputStream().readAllBytes(), ISO_8859_1);
    }
}
