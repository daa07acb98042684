package io.headrace.plugins.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Change envelopes in files, as in every other kind of source. */
class EnvelopeSourcesTest {
    private static final String UPDATE = """
            {"op":"u","before":{"id":1,"v":"a"},"after":{"id":2,"v":"b"},"source":{"connector":"postgresql","db":"d","schema":"s","table":"t","lsn":77,"txId":255,"ts_ms":1700000000123}}""";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private static String show(JsonNode record, String paths) {
        return Stream.of(paths.split(" ", -1))
                .map(path -> record.at(
                        path.startsWith("Q_H_")
                                ? "/change/" + path
                                : path.startsWith("/") ? path : "/attributes/" + path))
                .map(value -> value.isValueNode() ? value.asText() : value.toString())
                .collect(Collectors.joining(" "));
    }

    @Test
    void everyKindOfSourceAndTheParseStageUnwrap() throws IOException {
        Files.writeString(Files.createDirectory(server.folder().resolve("in")).resolve("a.json"), UPDATE + "\n[1]\n");
        server.start(
                "sources:",
                "  http: {type: http, envelope: debezium}",
                "  tcp: {type: tcp}",
                "  drop: {type: directory, path: in, settle: 1ms, envelope: debezium, stream: s}",
                "  logs: {type: tail, path: in, format: json, envelope: debezium, stream: s}",
                "  raw: {type: tail, path: in}",
                "flows: {f: {from: raw, stages: [{type: parse, format: ndjson, envelope: debezium}], targets: [{type: stream, stream: s}]}}");
        server.post("s", UPDATE);
        try (Line line = server.connect("tcp")) {
            line.write("HEADRACE 1 stream=s envelope=debezium\n" + UPDATE + "\n{}\n");
            assertThat(line.readUntil("bad")).startsWith("bad 2 ENVELOPE_INVALID Line 2");
        }
        await().untilAsserted(() -> assertThat(server.records("s"))
                .extracting(record -> show(record, "Q_H_OPERATION /before/v"))
                .containsExactlyElementsOf(Collections.nCopies(5, "UPDATE a")));
        await().untilAsserted(() -> assertThat(server.values("errors.drop")).containsExactly("{\"text\":\"[1]\"}"));
    }
}
