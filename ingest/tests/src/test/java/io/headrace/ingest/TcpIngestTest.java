package io.headrace.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.SocketException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TcpIngestTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aPlainSenderIsSentNothingAndKeepsTheLinesAroundABadOne() throws IOException {
        try (Line line = server.start().connect("tcp")) {
            assertThat(line.write("\u00ef\u00bb\u00bf{\"id\":1}\r\n\r\n{\"id\":\n[2]")
                            .finish())
                    .isEmpty();
        }
        assertThat(server.values("tcp")).containsExactly("{\"id\":1}", "[2]");
        JsonNode error = server.records("errors.tcp").get(0);
        assertThat(error.at("/value/text").asText()).isEqualTo("{\"id\":");
        assertThat(error.at("/internal/errorCode").asText()).isEqualTo("JSON_SYNTAX");
        assertThat(error.at("/internal/errorMessage").asText()).contains("Line 3");
    }

    @Test
    void aProducerResumesAfterItsLinesBadOnesIncluded() throws IOException {
        try (Line line = server.start().connect("tcp")) {
            assertThat(line.write("HEADRACE 1 stream=orders producer=till-7\n").readLine())
                    .isEqualTo("ready 0");
            assertThat(line.write("{\"id\":1}\n").readLine()).isEqualTo("ok 1 1");
            assertThat(line.write("{\"id\":\n").readLine()).startsWith("bad 2 JSON_SYNTAX ");
            assertThat(line.write("12").finish()).last().asString().startsWith("error LINE_CUT_OFF");
        }
        try (Line line = server.start().start().connect("tcp")) {
            assertThat(line.write("HEADRACE 1 stream=orders producer=till-7\r\n123\n")
                            .finish())
                    .containsExactly("ready 2", "ok 3 3");
        }
        assertThat(server.values("orders")).containsExactly("{\"id\":1}", "123");
    }

    @ParameterizedTest
    @CsvSource({
        "HEADRACE 2, HANDSHAKE_INVALID",
        "HEADRACE 1 steam=a, HANDSHAKE_INVALID",
        "HEADRACE 1 stream=errors.a, STREAM_RESERVED",
        "HEADRACE 1 stream=a/b, STREAM_NAME_INVALID"
    })
    void aBadHandshakeIsToldWhyAndStoresNothing(String handshake, String code) throws IOException {
        try (Line line = server.start().connect("tcp")) {
            assertThat(line.write(handshake + "\n1\n").finish())
                    .singleElement()
                    .asString()
                    .startsWith("error " + code);
        }
        assertThat(server.values("")).isEmpty();
    }

    @Test
    void anOversizedLineIsOneErrorAndNoFragmentOfItBecomesARecord() throws IOException {
        String input = "x".repeat(200) + "\nok\n";
        try (Line line = server.start("limits: {requestBytes: 64}", "sources: {tcp: {type: tcp, format: text}}")
                .connect("tcp")) {
            for (int at = 0; at < input.length(); at += 7) {
                line.write(input.substring(at, Math.min(at + 7, input.length())));
                LockSupport.parkNanos(1_000_000); // A slow sender, whose line arrives in pieces.
            }
            line.finish();
        }
        assertThat(server.values("tcp")).containsExactly("{\"text\":\"ok\"}");
        assertThat(server.records("errors.tcp"))
                .singleElement()
                .extracting(error -> error.at("/internal/errorCode").asText())
                .isEqualTo("RECORD_TOO_LARGE");
        assertThat(server.metric("headrace_source_refusals_total{source=\"tcp\",code=\"RECORD_TOO_LARGE\"}"))
                .isEqualTo(1);
    }

    @Test
    void textIsNeverSecondGuessedAndBytesThatAreNotUtf8AreKeptAsAnError() throws IOException {
        try (Line line =
                server.start("sources: {logs: {type: tcp, format: text}}").connect("logs")) {
            line.write("3 disks failed\ncaf\u00e9 open\n").finish();
        }
        assertThat(server.values("logs")).containsExactly("{\"text\":\"3 disks failed\"}");
        assertThat(server.records("errors.logs").get(0).at("/value/bytes").binaryValue())
                .isEqualTo("caf\u00e9 open".getBytes(ISO_8859_1));
    }

    @Test
    void aSenderThatHasHalfClosedStillGetsAnswersThatOutgrowTheSocket() throws IOException {
        try (Line line = server.start().connect("tcp");
                Line reader = server.connect("admin")) {
            line.write("HEADRACE 1 producer=p\n" + "x\n".repeat(60_000));
            assertThat(line.finishAndDawdle()).last().isEqualTo("ok 60000 60000");
            assertThat(reader.write("GET /v1/records HTTP/1.0\r\n\r\n").finishAndDawdle())
                    .last()
                    .asString()
                    .startsWith("{\"seq\":60000,");
        }
    }

    @Test
    void anHttpRequestAtTheWrongPortIsTurnedAwayWithItsHeadersUnstored() throws IOException {
        try (Line line = server.start().connect("tcp")) {
            assertThat(line.write(Line.request("s", "1", "Authorization: hush")).rest())
                    .startsWith("HTTP/1.1 400 Bad Request");
        }
        assertThat(server.values("")).isEmpty();
    }

    @Test
    void aStopResetsAPlainSenderThatHasNotFinished() throws IOException {
        try (Line line = server.start().connect("tcp")) {
            line.write("1\n");
            await().until(() -> server.values("tcp").size() == 1);
            server.stop();
            assertThatThrownBy(line::rest).isInstanceOf(SocketException.class);
        }
    }
}
