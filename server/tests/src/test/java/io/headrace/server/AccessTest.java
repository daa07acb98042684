package io.headrace.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Project;
import io.headrace.testkit.Client;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTest {
    private static final String TILL = "till-secret-0123456789";
    private static final String VIEWER = "viewer-secret-0123456789";
    private static final String OPERATOR = "operator-secret-0123456789";

    private static final String TOKENS = """
            tokens:
              till: {secret: %s, scopes: write, streams: ["orders*"]}
              viewer: {secret: %s, scopes: [read], streams: [orders]}
              operator: {secret: %s, scopes: [admin, write]}
            flows: {f: {from: none, targets: [{type: stdout}]}}
            """.formatted(TILL, VIEWER, OPERATOR);

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void everyStreamOfAReplayMustBeTheTokens() throws IOException {
        server.start(TOKENS).token = VIEWER;

        for (String query : List.of("?stream=other&stream=orders", "/orders?stream=other", "/orders,other")) {
            assertThat(server.get("/v1/records" + query).outcome()).as(query).isEqualTo("403 FORBIDDEN");
        }
    }

    @Test
    void aMetricsTokenReadsTheMetricsAndNoRecord() throws IOException {
        server.start("tokens: {scraper: {secret: " + VIEWER + ", scopes: [metrics]}}").token = VIEWER;

        assertThat(server.get("/metrics").body()).contains("headrace_source_records_total");
        for (String path :
                List.of("/v1/records", "/v1/records/s", "/v1/errors", "/v1/status", "/console/api/records")) {
            assertThat(server.get(path).outcome()).as(path).isEqualTo("403 FORBIDDEN");
        }
        assertThat(server.post("s", "1").outcome()).isEqualTo("403 FORBIDDEN");
        assertThat(server.control("f/pause").outcome()).isEqualTo("403 FORBIDDEN");
    }

    @Test
    void eachTokenDoesOnlyWhatItsScopesAndStreamsAllow() throws IOException {
        server.start(TOKENS);
        Map<String, List<Integer>> statuses = new LinkedHashMap<>();
        for (String token : List.of("", TILL + "x", TILL, VIEWER, OPERATOR)) {
            server.token = token;
            statuses.put(
                    token,
                    Stream.of(
                                    server.post("orders", "1"),
                                    server.post("other", "2"),
                                    server.get("/v1/records/orders"),
                                    server.get("/v1/records?stream=other"),
                                    server.get("/v1/errors?id=f"),
                                    server.get("/metrics"),
                                    server.get("/v1/status"),
                                    server.control("f/pause"),
                                    server.get("/health"),
                                    server.get("/ready"))
                            .map(Client.Reply::status)
                            .toList());
        }
        assertThat(statuses.get(""))
                .containsExactly(401, 401, 401, 401, 401, 401, 401, 401, 200, 200)
                .isEqualTo(statuses.get(TILL + "x"));
        assertThat(statuses.get(TILL)).containsExactly(200, 403, 403, 403, 403, 403, 403, 403, 200, 200);
        assertThat(statuses.get(VIEWER)).containsExactly(403, 403, 200, 403, 403, 403, 403, 403, 200, 200);
        assertThat(statuses.get(OPERATOR)).containsOnly(200);

        server.token = VIEWER;
        assertThat(server.values("")).containsExactly("1", "1");
        server.token = "";
        assertThat(server.post("orders", "1").headers().firstValue("WWW-Authenticate"))
                .contains("Bearer realm=\"headrace\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "HEADRACE 1 stream=orders token=" + TILL + " | ready 0",
                "HEADRACE 1 stream=other token=" + TILL + " | error FORBIDDEN",
                "HEADRACE 1 stream=orders token=" + VIEWER + " | error FORBIDDEN",
                "HEADRACE 1 stream=orders | error UNAUTHORIZED",
                "HEADRACE 1 stream=orders,token=" + TILL + " | error HANDSHAKE_INVALID",
                "HEADRACE 1 stream=orders tokn=" + TILL + " | error HANDSHAKE_INVALID",
                "HEADRACE 1 stream=orders " + TILL + " | error HANDSHAKE_INVALID"
            })
    void tcpTakesItsTokenInTheHandshake(String handshake, String answer) throws IOException {
        try (Line line = server.start(TOKENS).connect("tcp")) {
            assertThat(line.write(handshake + "\n").readLine())
                    .startsWith(answer)
                    .doesNotContain("secret-");
        }
    }

    @Test
    void aPlainSenderIsResetUnlessItsSourceIsAnonymous() throws IOException {
        try (Line line = server.start(TOKENS).connect("tcp")) {
            assertThatThrownBy(() -> line.write("1\n").finish()).isInstanceOf(SocketException.class);
        }
        try (Line line = server.start(TOKENS, "sources: {tcp: {type: tcp, anonymous: true}}")
                .connect("tcp")) {
            assertThat(line.write("2\n").finish()).isEmpty();
        }
        server.token = OPERATOR;
        assertThat(server.values("")).containsExactly("2");
    }

    @Test
    void noSecretIsStoredOrShownHoweverItArrives() throws IOException {
        server.start(TOKENS).token = TILL;
        assertThat(server.post("orders?t=" + TILL + "&%74oken=" + VIEWER, "1", "X-Copy", "a " + TILL)
                        .status())
                .isEqualTo(200);
        try (Line line = server.connect("tcp")) {
            String handshake = "HEADRACE 1 stream=orders token=" + TILL + "\n";
            assertThat(line.write(handshake + handshake + " headrace 1 Token: " + TILL + "\n")
                            .finish())
                    .anyMatch(answer -> answer.startsWith("bad 2"));
        }

        server.token = OPERATOR;
        assertThat(server.values("errors.tcp")).hasSize(2);
        assertThat(server.get("/v1/status").body() + server.get("/metrics").body())
                .doesNotContain("secret-");
        server.stop();
        for (Path file : Project.filesBelow(server.data())) {
            assertThat(Files.readString(file, ISO_8859_1).contains("secret-"))
                    .as("%s", file)
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{secret: hunter2, scopes: write}",
                "{secret: $hunter2_0123456789abc, scopes: write}",
                "{secret:hunter2-0123456789abc, scopes: write}",
                "{secret hunter2-0123456789abc, scopes: write}",
                "{secret: \"hunter2-${0123456789abc\", scopes: write}",
                "{secret: hunter2-0123456789abc, scopes: admin, streams: a}",
                "{secret: hunter2-0123456789abc}"
            })
    void aMistakeInATokenIsReportedWithoutItsSecret(String token) {
        assertThatThrownBy(() -> server.start("tokens: {a: " + token + "}"))
                .hasMessageContaining("config.yaml:2: tokens.a")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Host: localhost:1 | 200",
                "Host: [::1]:1 | 200",
                "Host: Admin.Example. | 200",
                "Host: rebound.example:1 | 403",
                "Host: 127.0.0.1.rebound.example | 403",
                "Host: localhost:1;Origin: http://localhost:1 | 200",
                "Host: localhost:1;Origin: http://localhost:2 | 403",
                "Host: localhost:1;Origin: null | 403",
                "Host: localhost:1;Sec-Fetch-Site: cross-site;Sec-Fetch-Dest: image | 403",
                "Host: localhost:1;Sec-Fetch-Site: cross-site;Sec-Fetch-Dest: document | 200"
            })
    void adminRefusesWhatAnotherSitesPageCouldSend(String headers, String status) throws IOException {
        try (Line line =
                server.start("admin: {listen: 0, hosts: [admin.example]}").connect("admin")) {
            assertThat(line.write("GET /v1/status HTTP/1.1\r\n" + headers.replace(";", "\r\n") + "\r\n\r\n")
                            .readLine())
                    .contains(status);
        }
    }

    @Test
    void dataIsPrivateToItsOwnerEvenIfItWasCopiedInOpenly() throws IOException {
        server.start("journal: {segmentBytes: 1KiB}", "flows: {f: {from: s, targets: [{type: stream, stream: t}]}}")
                .post("s", "\"" + "x".repeat(2000) + "\"");
        server.post("s", "1");
        awaitAllPrivate();

        server.stop();
        for (Path path : List.of(
                server.data(), server.data().resolve("journal"), server.data().resolve("identity"))) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        server.start();
        awaitAllPrivate();
    }

    /** A file that the server removes during the walk has the walk repeated. */
    private void awaitAllPrivate() {
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(openToOthers()).isEmpty());
    }

    private List<Path> openToOthers() throws IOException {
        List<Path> open = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(server.data())) {
            for (Path path : paths.toList()) {
                if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(path))
                        .endsWith("------")) {
                    open.add(path);
                }
            }
        }
        return open;
    }
}
