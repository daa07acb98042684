package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PublicCasesIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void earthquakesReplayByteForByteHoweverTheyAreSent() throws IOException {
        String file = Project.sharedCase("public/earthquakes.ndjson").toString();
        Needs.programs("curl", "nc");
        Needs.that(
                shell.sh("nc -h 2>&1 || true").expect(0).out().matches("(?s).*\\s-N\\s.*"),
                "an nc that has the option -N",
                Needs.debian("netcat-openbsd"));
        Child server = shell.serve();
        shell.sh("""
                curl -sS --fail --data-binary "@$1" "$2/v1/records/curl"
                headrace send "$1" --stream send --url "$2"
                nc -N 127.0.0.1 "$3" <"$1"
                for stream in curl send tcp; do headrace replay --values --stream $stream | cmp - "$1"; done
                """, file, server.url("http"), "" + server.address("tcp").port())
                .expect(0);
    }

    @Test
    void everyExpressionCasePasses() throws IOException {
        Path file = Project.sharedCase("expressions.jsonl");
        List<JsonNode> cases = Json.lines(Files.readString(file));
        List<JsonNode> answers = Json.lines(
                shell.sh("headrace eval - <\"$1\"", file.toString()).expect(0).out());
        assertThat(answers).isNotEmpty().hasSameSizeAs(cases);
        for (int i = 0; i < cases.size(); i++) {
            assertThat(answers.get(i).path("value"))
                    .as("%s gave %s", cases.get(i), answers.get(i))
                    .isEqualTo(cases.get(i).path("expect"));
        }
    }

    @Test
    void everyPublicJsonDocumentIsAcceptedAndKeepsItsMeaning() throws IOException {
        List<Path> files = Project.filesBelow(Project.sharedCase("public/json")).stream()
                .filter(file -> file.toString().endsWith(".json"))
                .toList();
        assertThat(files).isNotEmpty();
        Child server = shell.serve();
        for (Path file : files) {
            JsonNode answer = server.post("s", Files.readAllBytes(file)).json();
            assertThat(answer.has("count")).as("%s: %s", file, answer).isTrue();

            JsonNode document = Json.parse(Files.readString(file));
            List<JsonNode> expected =
                    document.isArray() ? document.valueStream().toList() : List.of(document);
            String replayed = expected.isEmpty()
                    ? ""
                    : server.get("/v1/records?values=true&from=" + answer.get("first"))
                            .body();
            assertThat(Json.lines(replayed)).as("%s", file).isEqualTo(expected);
        }
    }
}
