package io.headrace.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.luben.zstd.Zstd;
import io.headrace.rig.Project;
import io.headrace.testkit.Client;
import io.headrace.testkit.Json;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HttpIngestTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void textTakesItsCharsetFromTheUrlToo() throws IOException {
        server.start().post("s?format=text&charset=windows-1250", "Łódź".getBytes("windows-1250"));

        assertThat(server.values("s")).containsExactly("{\"text\":\"Łódź\"}");
    }

    @Test
    void theAnswerSaysWhenACsvTitleWasGuessed() throws IOException {
        String file = "full address\nMain St,Springfield\nElm St,12\nOak St,14\n";

        assertThat(server.start()
                        .post("s?format=csv", file)
                        .json()
                        .get("warning")
                        .asText())
                .contains("Row 2 was taken for the header", "skipLines");
        assertThat(server.post("s?format=csv&skipLines=1", file).json().has("warning"))
                .isFalse();
    }

    @Test
    void numbersRecordsAcrossStreamsAndReplaysThemAsSent() throws IOException {
        server.start();
        server.post("a", "{\"z\": 1.10, \"a\": 12345678901234567890123}");
        JsonNode answer = server.post("b", "[{\"id\":1},{\"id\":2}]").json();

        String journal = server.get("/v1/status").json().at("/journal/id").asText();
        assertThat(answer.toString()).isEqualTo("{\"count\":2,\"first\":2,\"last\":3,\"journal\":\"" + journal + "\"}");
        assertThat(server.values(""))
                .containsExactly("{\"z\": 1.10, \"a\": 12345678901234567890123}", "{\"id\":1}", "{\"id\":2}");
    }

    @Test
    void givesARecordItsHeaders() throws IOException {
        server.start().post("orders?shop=7&token=hush", "{}", "X-Region", "north", "X-Region", "south");

        JsonNode record = server.records("orders").get(0);
        String time = record.get("receivedAt").asText();
        assertThat(record.get("change"))
                .isEqualTo(Json.parse("""
                {"Q_H_CHANGE_SEQ":"%s0000000000000000001","Q_H_OPERATION":"INSERT","Q_H_STREAM_POSITION":"",
                 "Q_H_TIMESTAMP":"%s","Q_H_TRANSACTION_ID":"","Q_H_COMMIT_TIMESTAMP":"%s",
                 "Q_H_DB_COMMIT_TIMESTAMP":null,"Q_H_USER":"","Q_H_JOB_NAME":"","Q_H_PROGRAM_NAME":"","Q_H_XACT_ID":""}
                """.formatted(time.replaceAll("\\D", "").substring(0, 16), time, time)));
        assertThat(record.get("attributes").toString())
                .contains(
                        "\"method\":\"POST\"",
                        "\"path\":\"/v1/records/orders\"",
                        "\"queryString\":\"shop=7&token=\"",
                        "\"remoteHost\":\"127.0.0.1\"",
                        "\"x-region\":\"north, south\"");
        assertThat(record.get("internal").toString())
                .contains("\"stageCreator\":\"http\"", "\"sourceId\":\"http::1\"", "\"stagesPath\":\"http\"");
    }

    @Test
    void storesNoCredentialAndLetsNoHeaderSteerTheEngineUnlessTrusted() throws IOException {
        String[] headers = {
            "Authorization",
            "hush",
            "Cookie",
            "hush",
            "X-Api-Key",
            "hush",
            "Path",
            "hush",
            "Q_H_USER",
            "hush",
            "_.errorCode",
            "hush",
            "sdc.operation.type",
            "2"
        };
        server.start().post("s", "1", headers);
        server.start("sources: {http: {type: http, trustHeaders: true}}").post("s", "2", headers);

        assertThat(server.records("s"))
                .extracting(record ->
                        record.get("attributes").path("sdc.operation.type").asText())
                .containsExactly("", "2");
        server.stop();
        for (Path file : Project.filesBelow(server.data())) {
            assertThat(Files.readString(file, ISO_8859_1).contains("hush"))
                    .as("%s", file)
                    .isFalse();
        }
    }

    @Test
    void readsEachFormatCharsetAndCompression() throws IOException {
        server.start();
        server.post("s", "[1]\n", "Content-Type", "application/x-ndjson");
        server.post("s", "{\"form\":1}", "Content-Type", "application/x-www-form-urlencoded");
        server.post("s?format=text", "\uFEFF3 \"disks\" failed\r\n");
        server.post("s", "café".getBytes(ISO_8859_1), "Content-Type", "text/plain; charset=windows-1252");
        server.post("s", "\"Łódź\"".getBytes(UTF_16));
        server.post("s", gzip("\"gzip\"".getBytes(UTF_8)), "Content-Encoding", "gzip");
        server.post("s", Zstd.compress("\"zstd\"".getBytes(UTF_8)), "Content-Encoding", "zstd");

        assertThat(server.values("s"))
                .containsExactly(
                        "[1]",
                        "{\"form\":1}",
                        "{\"text\":\"3 \\\"disks\\\" failed\"}",
                        "{\"text\":\"café\"}",
                        "\"Łódź\"",
                        "\"gzip\"",
                        "\"zstd\"");
    }

    @Test
    void answersPipelinedRequestsInOrderWhateverTheirFraming() throws IOException {
        try (Line line = server.start().connect("http")) {
            line.write(Line.request("s", new String(gzip(new byte[] {'1'}), ISO_8859_1), "Content-Encoding: gzip")
                    + Line.request("s", "{oops")
                    + "POST /v1/records/s HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[2\r\n3\r\n,3]\r\n0\r\n\r\n"
                    + Line.head("s", 1, "Expect: 100-continue"));
            assertThat(line.answer().get("last").asInt()).isEqualTo(1);
            assertThat(line.answer().get("code").asText()).isEqualTo("JSON_SYNTAX");
            assertThat(line.answer().get("last").asInt()).isEqualTo(3);
            assertThat(line.readLine()).isEqualTo("HTTP/1.1 100 Continue");
            assertThat(line.write("4").finish()).last().asString().contains("\"last\":4");
        }
        assertThat(server.values("s")).containsExactly("1", "2", "3", "4");
    }

    @Test
    void answersARepeatedKeyAsAtFirstAcrossRestarts() throws IOException {
        String first = server.start().post("s", "1 2", "Idempotency-Key", "k").body();
        for (int restart = 0; restart < 3; restart++) {
            assertThat(server.post("s", "1 2", "Idempotency-Key", "k").body()).isEqualTo(first);
            assertThat(server.post("s", "1 3", "Idempotency-Key", "k").outcome())
                    .isEqualTo("422 IDEMPOTENCY_KEY_REUSED");
            server.start();
        }
        server.post("other", "4", "Idempotency-Key", "k");
        assertThat(server.values("")).containsExactly("1", "2", "4");
    }

    @Test
    void takesARequestOfExactlyTheLimit() throws IOException {
        String record = "\"" + "x".repeat((32 << 20) - 2) + "\"";
        assertThat(server.start().post("s", record).outcome()).isEqualTo("200");
        assertThat(server.post("s", record + " ").outcome()).isEqualTo("413 REQUEST_TOO_LARGE");
        assertThat(server.values("s").equals(List.of(record))).isTrue();
    }

    @Test
    void refusesBadInputWithCodeAndLineAndStoresNoneOfIt() throws IOException {
        server.start("limits: {requestBytes: 1MiB, nesting: 4, attributeBytes: 2KiB, streams: 1}")
                .post("s", "0");
        byte[] compressed = gzip("{}\n".repeat(1000).getBytes(UTF_8));

        assertRefused(server.post("s", "{}\n{}\n{\"a\":}\n"), "400 JSON_SYNTAX", 3);
        assertRefused(server.post("s", "{}\n{\"a\":"), "400 JSON_SYNTAX", 2);
        assertRefused(server.post("s", "{}\n\"caf\u00e9\"".getBytes(ISO_8859_1)), "400 INVALID_UTF8", 2);
        assertRefused(server.post("s?format=text", "ok\ncaf\u00e9 open".getBytes(ISO_8859_1)), "400 INVALID_UTF8", 2);
        assertRefused(server.post("s", "1\n[[[[[1]]]]]"), "400 JSON_TOO_DEEP", 2);
        assertRefused(
                server.post("s", gzip(new byte[200 << 20]), "Content-Encoding", "gzip"), "413 REQUEST_TOO_LARGE", 1);
        assertRefused(
                server.post("s", Arrays.copyOf(compressed, compressed.length - 4), "Content-Encoding", "gzip"),
                "400 BAD_COMPRESSION",
                1001);
        byte[] zstd = Zstd.compress("{}\n".repeat(1000).getBytes(UTF_8));
        assertRefused(
                server.post("s", Arrays.copyOf(zstd, zstd.length - 2), "Content-Encoding", "zstd"),
                "400 BAD_COMPRESSION",
                1);
        assertRefused(server.post("s", "1", "Content-Encoding", "br"), "415 UNKNOWN_ENCODING", 0);
        assertRefused(server.post("s", "1", "Content-Type", "image/png"), "415 UNKNOWN_FORMAT", 0);
        assertRefused(server.post("s", "1", "X-Large", "x".repeat(3000)), "413 ATTRIBUTES_TOO_LARGE", 0);
        assertRefused(server.post("errors.s", "1"), "400 STREAM_RESERVED", 0);
        assertRefused(server.post("second", "1"), "400 TOO_MANY_STREAMS", 0);
        for (String name : List.of("", "-s", "a%20b", "a/b", "..%2Fs", "s".repeat(129))) {
            assertRefused(server.post(name, "1"), "400 STREAM_NAME_INVALID", 0);
        }
        try (Line line = server.connect("http")) {
            assertThat(line.write(Line.head("s", 100) + "1\n2\n").finish())
                    .last()
                    .asString()
                    .contains("BODY_CUT_OFF", "\"line\":3");
        }

        assertThat(server.post("s", "1").json().get("first").asInt()).isEqualTo(2);
        assertThat(server.metric("headrace_in_flight_bytes")).isZero();
    }

    private static void assertRefused(Client.Reply reply, String outcome, int line) {
        assertThat(reply.outcome()).isEqualTo(outcome);
        assertThat(reply.json().path("line").asInt()).as(reply.body()).isEqualTo(line);
        assertThat(reply.headers().firstValue("Content-Type")).contains("application/problem+json");
    }

    static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(bytes);
        }
        return compressed.toByteArray();
    }

    @Test
    void answersEveryOneOfManyPipelinedRequestsThatAHalfCloseFollows() throws IOException {
        try (Line line = server.start().connect("http")) {
            List<String> answers =
                    line.write(Line.request("s", "1").repeat(700)).finish();
            assertThat(answers)
                    .filteredOn(answer -> answer.startsWith("{\"count\":1"))
                    .hasSize(700);
        }
    }
}
