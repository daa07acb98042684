package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Output;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stage that asks for a number of copies splits its flow's stages into runs, and the results stay the same. */
class StageRunsTest {
    @RegisterExtension
    final LocalServer server = new LocalServer().withStage(new Probe());

    @ParameterizedTest(name = "{0} copies")
    @ValueSource(ints = {0, 1, 2, 8})
    void recordsErrorsAndEventsOfEveryRunKeepTheirOrder(int copies) throws IOException {
        server.startHeld("""
                flows:
                  f:
                    from: in
                    stages:
                      - {id: first, type: probe, events: true}
                      - {type: split}
                      - {id: early, type: filter, keep: true, preconditions: "${record:value('/') %% 100 != 10}"}
                      - {type: convert, fields: {/: decimal}}
                      - {type: probe, copies: %d}
                      - {id: late, type: filter, keep: true, preconditions: "${record:value('/') %% 100 != 5}"}
                    targets: [{type: stream, stream: out}]
                """.formatted(copies));
        server.post(
                "in",
                IntStream.range(0, 3000)
                        .mapToObj(n -> "[%d,%d]".formatted(2 * n, 2 * n + 1))
                        .collect(Collectors.joining()));

        server.startFlows();
        server.settle("f");

        assertThat(server.values("out"))
                .isEqualTo(IntStream.range(0, 6000)
                        .filter(n -> n % 100 != 10 && n % 100 != 5)
                        .mapToObj(Integer::toString)
                        .toList());
        assertThat(server.records("errors.f").stream()
                        .map(error -> error.at("/internal/errorStage").asText() + error.at("/value/0")))
                .isEqualTo(IntStream.range(0, 60)
                        .boxed()
                        .flatMap(n -> List.of("late" + (100 * n + 4), "early" + (100 * n + 10)).stream())
                        .toList());
        assertThat(server.values("events.f"))
                .isEqualTo(IntStream.rangeClosed(1, 3000)
                        .mapToObj("{\"at\":\"%d\"}"::formatted)
                        .toList());
        assertThat(server.records("out").get(0).toString()).contains("DECIMAL");
    }

    /** A target with a condition encodes every record by itself, and so shows what the other's files must be. */
    @ParameterizedTest(name = "stages: {0}")
    @ValueSource(strings = {"", "{type: split}"})
    void recordsThatAreEncodedAheadGiveTheSameFilesAndErrors(String stages) throws IOException {
        server.startHeld(
                "flows: {f: {from: in, stages: [" + stages + "], targets: [",
                "{id: ahead, type: files, root: ahead, format: csv, maxRecords: 7000},",
                "{id: alone, type: files, root: alone, format: csv, maxRecords: 7000, when: '${1 < 2}'}]}}");
        IntFunction<String> value = n -> n % 1000 == 3
                ? "3"
                : "{\"n\":%d,\"c%d\":\"%s\"}".formatted(n, n / 4000, "x".repeat(n == 5000 ? 70_000 : 30));
        server.post(
                "in",
                IntStream.range(0, 10_000)
                        .mapToObj(n -> stages.isEmpty()
                                ? value.apply(2 * n) + " " + value.apply(2 * n + 1)
                                : "[" + value.apply(2 * n) + "," + value.apply(2 * n + 1) + "]")
                        .collect(Collectors.joining("\n")));

        server.startFlows();
        server.settle("f");

        List<String> files = Output.byFile(server.folder().resolve("ahead"));
        assertThat(files).hasSize(3).first().asString().startsWith("n,c0,c1 0,");
        assertThat(files.equals(Output.byFile(server.folder().resolve("alone"))))
                .isTrue();
        assertThat(server.errorCodes("f")).hasSize(2 * 20);
    }

    @ParameterizedTest(name = "{0} copies")
    @ValueSource(ints = {1, 2})
    void aColumnThatAnEarlierRunRenamedIsMaskedInTheOldRow(int copies) throws IOException {
        server.start(
                        "flows: {f: {from: in, targets: [{type: stream, stream: out}], stages: [",
                        "{type: rename, fields: {/card: /pan}}, {type: probe, copies: " + copies + "},",
                        "{type: mask, fields: [/pan]}]}}")
                .post("in?envelope=debezium", """
                        {"op":"u","source":{"connector":"postgresql","table":"t"},"before":{"card":"4111"},"after":{"card":"4222"}}
                        """);
        server.settle("f");

        JsonNode change = server.records("out").get(0);
        assertThat(change.findValue("before")).hasToString("{\"card\":\"xxxx\"}");
    }
}
