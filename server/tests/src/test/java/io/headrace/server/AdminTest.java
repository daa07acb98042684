package io.headrace.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.agrona.IoUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdminTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @BeforeEach
    void storeFive() throws IOException {
        server.start().post("a", "1 2");
        server.post("b", "\"three\"");
        server.post("a", "4 5");
    }

    @ParameterizedTest
    @CsvSource({
        "?from=2&to=4, 2 3 4",
        "/a?after=1&limit=2, 2 4",
        "/b?from=&to=&after=, 3",
        "?stream=a&stream=b, 1 2 3 4 5",
        "?stream=b&stream=none&stream=, 3",
        "/b?stream=a&limit=3&limit=3, 1 2 3",
        "?from=1h&limit=1, 1",
        "?to=1h, ''",
        "/none, ''",
        "?limit=0, ''"
    })
    void selectsARange(String query, String seqs) throws IOException {
        assertThat(Json.lines(server.get("/v1/records" + query).body()).stream()
                        .map(record -> record.get("seq").asText())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(seqs);
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/records?from=soon, 400 BAD_PARAMETER",
        "/v1/records?form=1, 400 BAD_PARAMETER",
        "/v1/records/a%20b, 400 STREAM_NAME_INVALID",
        "/v1/records?from=1&from=2, 400 BAD_PARAMETER",
        "/v1/records?where=true&where=false, 400 BAD_PARAMETER",
        "/v1/errors?id=nobody&id=http, 404 FLOW_UNKNOWN",
        "/v1/errors?id=tcp&id=http, 200",
        "/console/api/records?stream=a&stream=b, 400 BAD_PARAMETER",
        "/nowhere, 404 NOT_FOUND",
        "/health, 200",
        "/ready, 200"
    })
    void answersEachPath(String path, String outcome) throws IOException {
        assertThat(server.get(path).outcome()).isEqualTo(outcome);
    }

    @Test
    void noParameterIsDroppedForBeingLateOrRepeated() throws IOException {
        assertThat(server.get("/v1/records?" + "stream=none&".repeat(100) + "stream=b&values")
                        .body())
                .isEqualTo("\"three\"\n");
        assertThat(server.post("c?format=text&format=json", "1").outcome()).isEqualTo("400 BAD_PARAMETER");
        assertThat(server.post("c?format=csv&delimiter=a&delimiter=b", "x\n1").outcome())
                .isEqualTo("400 BAD_PARAMETER");
        assertThat(server.post("c?format=csv&tag=a&tag=b", "x\n1").outcome()).isEqualTo("200");
    }

    @Test
    void aReaderMayPassOverRecordsThatFailItsFilterAndIsToldHowMany() throws IOException {
        String query = "?values&where=" + URLEncoder.encode("record:value('/') * 2 > 2", UTF_8);
        assertThat(server.get("/v1/records/b" + query).outcome()).isEqualTo("400 EXPRESSION_FAILED");

        assertThat(server.get("/v1/records" + query + "&skipFailed").body())
                .matches("2\n4\n5\n\\{\"skipped\":1,\"firstFailure\":\"Sequence 3: .*\"}\n");
        assertThat(server.get("/v1/records/a" + query + "&skipFailed=true").body())
                .isEqualTo("2\n4\n5\n{\"skipped\":0}\n");
        try (Line line =
                server.connect("admin").write("GET /v1/records/b" + query + "&skipFailed&follow HTTP/1.0\r\n\r\n")) {
            while (!line.readLine().isEmpty()) {}
            assertThat(line.readLine()).startsWith("{\"skipped\":1,");
        }
    }

    @Test
    void eachListenerRefusesTheOthersWork() throws IOException {
        try (Line admin = server.connect("admin");
                Line ingest = server.connect("http")) {
            assertThat(admin.write(Line.request("a", "1")).readLine()).contains("405");
            assertThat(ingest.write("GET /v1/records/a HTTP/1.1\r\n\r\n").readLine())
                    .contains("405");
        }
    }

    @Test
    void aFollowerGetsNewRecordsAndHeartbeatsThatPassOtherStreams() throws IOException {
        try (Line line = server.connect("admin")
                .write("GET /v1/records/b?values=true&follow=true&heartbeat=20ms HTTP/1.1\r\n\r\n")) {
            assertThat(line.readUntil("\"")).isEqualTo("\"three\"");
            line.readUntil("{\"heartbeat\":5}");
            server.post("b", "\"six\"");
            assertThat(line.readUntil("\"")).isEqualTo("\"six\"");
        }
    }

    @Test
    void followersThatHangUpFreeTheirPlaces() throws IOException {
        for (int i = 0; i < 200; i++) {
            try (Line line = server.connect("admin").write("GET /v1/records/quiet?follow=true HTTP/1.1\r\n\r\n")) {
                assertThat(line.readLine()).contains("200");
            }
        }
    }

    @Test
    void damageMidwayAbortsTheResponse() throws IOException {
        server.stop();
        Path file = Project.filesBelow(server.data().resolve("journal")).get(0);
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace("three", "threw"), ISO_8859_1);
        server.start();

        assertThatThrownBy(() -> server.get("/v1/records")).isInstanceOf(IOException.class);
        assertThat(server.get("/v1/records?from=3").outcome()).isEqualTo("500 JOURNAL_DAMAGED");
        assertThat(server.get("/v1/records?after=3&values=true").body()).isEqualTo("4\n5\n");
    }

    @Test
    void aStartThatIsGoneIs410() throws IOException {
        server.start();
        IoUtil.delete(Project.list(server.data().resolve("journal")).get(0).toFile(), false);
        assertThat(server.get("/v1/records?from=1").outcome()).isEqualTo("410 RANGE_REMOVED");
    }

    @Test
    void statusAndMetricsCountWhatIsDurable() throws IOException {
        assertThat(server.metric("headrace_source_records_total{source=\"http\"}"))
                .isEqualTo(5);
        assertThat(server.get("/metrics").body().lines())
                .allMatch(line -> line.matches("# (HELP|TYPE) \\w+ .+|\\w+(\\{.*})? [-+.\\dE]+"));
        assertThat(server.start().get("/v1/status").json().get("streams").toString())
                .isEqualTo("{\"a\":4,\"b\":1}");
        assertThat(server.metric("headrace_journal_durable_seq")).isEqualTo(5);
    }
}
