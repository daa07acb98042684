package io.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.rig.Output;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowControlTest {
    private static final String COPY = "targets: [{type: stream, stream: copy}]";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void recordsRoutedThroughDifferentStagesKeepTheirOrder() throws IOException {
        server.start("""
                flows:
                  f:
                    from: ["s*"]
                    stages:
                      - {id: odd, type: expression, when: "${record:value('/') % 2 == 1}", attributes: {kind: odd, user-agent: null}}
                      - {id: even, type: expression, when: "${record:value('/') % 2 == 0}", attributes: {kind: even}}
                    targets: [{type: stream, stream: copy}, {id: few, type: stream, stream: few, when: "${record:value('/') < 2}"}]
                """);
        List<String> numbers =
                IntStream.range(0, 50_000).mapToObj(Integer::toString).toList();
        server.post("other", "-1");
        server.post("s1", String.join(" ", numbers));
        server.settle("f");

        assertThat(server.values("copy").equals(numbers)).isTrue();
        assertThat(server.records("few"))
                .extracting(record -> record.at("/attributes/kind").asText()
                        + record.get("attributes").has("user-agent")
                        + record.at("/attributes/method").asText())
                .containsExactly("eventruePOST", "oddfalsePOST");
    }

    @Test
    void anErrorRecordHasAllSevenAttributesAndTheRecordAsReceived() throws IOException {
        server.start(
                "flows: {f: {from: s, stages: [{type: expression, fields: {/b: 1}, attributes: {added: x}},",
                "{id: need, label: Needs an id, type: filter, keep: true, requiredFields: [/id, /z]}], " + COPY + "},",
                "g: {from: errors.*, stages: [{type: expression, fields: {/: \"${record:errorStageLabel()} ${record:errorCode()} ${record:id()}\"}}], targets: [{type: stream, stream: why}]}}");
        server.post("s", "{\"a\": 1.0}", "X-Mine", "kept");
        server.settle("f");
        server.settle("g");

        JsonNode error = server.records("errors.f").get(0);
        assertThat(server.values("errors.f")).containsExactly("{\"a\": 1.0}");
        assertThat(error.get("attributes").toString()).contains("x-mine").doesNotContain("added", "error");
        assertThat(ErrorAttribute.values())
                .allSatisfy(attribute -> assertThat(error.get("internal").hasNonNull(attribute.key()))
                        .isTrue());
        assertThat(error.at("/internal/errorMessage").asText())
                .startsWith("COMMON_0001 - CONTAINER_0050")
                .contains("/id, /z");
        assertThat(server.values("why")).containsExactly("\"Needs an id COMMON_0001 http::1\"");
    }

    @Test
    void aRedriveGivesEachTargetOnlyWhatItLacksOnceAndUnderItsFirstIdentity() throws IOException {
        String flow =
                "flows: {f: {from: s, stages: [{type: split}, {type: expression, preconditions: \"${record:value('/') != %d}\", fields: {/: \"${record:id()}\"}}],"
                        + " targets: [{id: a, type: stream, stream: a}, {id: b, type: stream, stream: b, preconditions: \"${record:value('/') != '%s'}\"}]}}";
        server.start(flow.formatted(1, "http::1_2")).post("s", "[0,1,2] [3]");
        server.settle("f");
        assertThat(server.control("f/redrive").json().get("redriven").asInt()).isEqualTo(2);
        server.settle("f");
        assertThat(server.errorCodes("f")).as("the two that failed again").hasSize(2);

        server.start(flow.formatted(9, ""));
        assertThat(server.control("f/redrive").json().get("redriven").asInt()).isEqualTo(2);
        assertThat(server.start(flow.formatted(9, ""))
                        .control("f/redrive")
                        .json()
                        .get("redriven")
                        .asInt())
                .isZero();
        server.settle("f");

        assertThat(String.join(" ", server.values("a")).replaceAll("http::|\"", ""))
                .isEqualTo("1_0 1_2 2_0 1_1");
        assertThat(String.join(" ", server.values("b")).replaceAll("http::|\"", ""))
                .isEqualTo("1_0 2_0 1_1 1_2");
        assertThat(server.errorCodes("f")).isEmpty();
        assertThat(server.get("/v1/errors?all=true").body().lines()).hasSize(4);
    }

    @ParameterizedTest(name = "redriven before the new root: {0}, forgotten: {1}")
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void aTargetWithANewRootGetsARecordThatOnceFailedOnlyOnce(boolean redriven, boolean forgotten) throws IOException {
        String flow =
                "flows: {f: {from: s, targets: [{type: files, root: %s, preconditions: \"${record:value('/') != %d}\"}]}}";
        server.start(flow.formatted("old", 2)).post("s", "1 2 3");
        server.settle("f");
        if (redriven) {
            server.start(flow.formatted("old", 9)).control("f/redrive");
            server.settle("f");
        }
        if (forgotten) {
            assertThat(server.start().control("f/forget").status()).isEqualTo(200);
        }

        server.start(flow.formatted("new", 4)).post("s", "4");
        server.settle("f");
        assertThat(server.errorCodes("f")).as("only the new failure").hasSize(1);
        server.start(flow.formatted("new", 9)).control("f/redrive");
        server.settle("f");

        assertThat(Output.lines(server.folder().resolve("new"))).containsExactly("1", "2", "3", "4");
    }

    @Test
    void anErrorInATargetShowsInTheStatusAndFailsARunThatIsToEnd() throws IOException {
        server.disk.afterRename = from -> {
            if (from.startsWith(server.folder().resolve("out"))) {
                throw new NoClassDefFoundError("a/Codec");
            }
        };
        server.start("flows: {f: {from: s, targets: [{type: files, root: out}]}}")
                .post("s", "1");

        assertThat(server.awaitState("f", "retrying")).contains("NoClassDefFoundError: a/Codec");
        assertThat(server.drain()).isFalse();
    }

    @Test
    void stopHaltsJustBeforeTheRecordAndSkipPassesIt() throws IOException {
        server.start(
                        "flows: {f: {from: s, targets: [{id: a, type: stream, stream: a}, {id: b, type: stream, stream: b, onError: stop, preconditions: \"${record:value('/') != 2}\"}]}}")
                .post("s", "1 2 3");
        assertThat(server.awaitState("f", "stopped")).contains("sequence 2 fails at 'b'", "--to 3 --skip");
        assertThat(server.values("a")).isEqualTo(server.values("b")).containsExactly("1");

        server.control("f/rewind?to=3&skip=true");
        server.settle("f");
        assertThat(server.values("a")).isEqualTo(server.values("b")).containsExactly("1", "3");
    }

    @Test
    void oneRecordThatWouldBecomeTooMuchIsOneError() throws IOException {
        server.start(
                "limits: {requestBytes: 100KiB}",
                "flows: {f: {from: s, stages: [{type: split, field: /l, keepParent: true}], " + COPY + "}}");
        server.post(
                "s",
                "{\"l\":[1]} {\"pad\":\"" + "x".repeat(50_000) + "\",\"l\":[" + "0,".repeat(99) + "0]} {\"l\":[2]}");
        server.settle("f");
        assertThat(server.values("copy")).containsExactly("{\"l\":1}", "{\"l\":2}");
        assertThat(server.errorCodes("f")).containsExactly("RECORD_TOO_LARGE");
    }

    @Test
    void latestIsFixedAtTheFirstStartAndAPauseOutlastsARestart() throws IOException {
        String flow = "flows: {f: {from: s, start: latest, " + COPY + "}}";
        server.start().post("s", "1");
        server.start(flow).control("f/pause");
        server.post("s", "2");
        assertThat(server.drain()).as("a paused flow does not get to the end").isFalse();
        server.start(flow).awaitState("f", "paused");
        assertThat(server.flow("f").get("lag").asInt()).isEqualTo(1);
        assertThat(server.values("copy")).isEmpty();

        server.control("f/resume");
        server.settle("f");
        assertThat(server.values("copy")).containsExactly("2");
    }

    @Test
    void aFlowUnderANewIdWaitsForARenameOrAForget() throws IOException {
        server.start("flows: {old: {from: s, " + COPY + "}}").post("s", "1");
        server.settle("old");

        assertThat(server.start("flows: {new: {from: s, " + COPY + "}}").awaitState("new", "stopped"))
                .contains("renamedFrom: old", "flow forget old");
        server.start("flows: {new: {from: s, renamedFrom: old, " + COPY + "}}").post("s", "2");
        server.settle("new");
        assertThat(server.values("copy")).containsExactly("1", "2");
        assertThat(server.control("new/forget").outcome()).isEqualTo("409 FLOW_CONFLICT");

        server.start("flows: {third: {from: s, " + COPY + "}}").control("new/forget");
        server.settle("third");
        assertThat(server.values("copy")).containsExactly("1", "2", "1", "2");
        assertThat(server.start().get("/v1/status").json().get("flows").toString())
                .isEqualTo("{\"third\":{\"state\":\"removed\"}}");
    }

    @Test
    void controlRefusesWebPagesAndMistypedOptions() throws IOException {
        server.start("flows: {land: {from: s, " + COPY + "}}");
        assertThat(server.control("land/rewind?to=1&dryrun=true").outcome()).isEqualTo("400 BAD_PARAMETER");
        assertThat(server.control("lnad/pause").body()).contains("Did you mean 'land'?");
        assertThat(server.get("/v1/flows/land/pause").status()).isEqualTo(405);
        try (Line line = server.connect("admin")) {
            assertThat(line.write("POST /v1/flows/land/pause HTTP/1.1\r\nOrigin: null\r\n\r\n")
                            .readLine())
                    .contains("403");
        }
        assertThat(server.flow("land").toString()).contains("\"state\":\"running\"", "\"generation\":1");
    }

    @Test
    void whereFiltersAReplayButCannotReadTheMachine() throws IOException {
        server.start().post("s", "1 2 3 \"x\"");
        assertThat(server.get("/v1/records?values=true&limit=1&where="
                                + URLEncoder.encode("record:value('/') > 1", UTF_8))
                        .body())
                .isEqualTo("2\n");
        assertThat(server.get("/v1/records?from=4&where=" + URLEncoder.encode("${record:value('/') > 1}", UTF_8))
                        .outcome())
                .isEqualTo("400 EXPRESSION_FAILED");
        assertThat(server.get("/v1/records?where=" + URLEncoder.encode("env:get('PATH') != ''", UTF_8))
                        .outcome())
                .isEqualTo("400 EXPRESSION_INVALID");
    }

    @Test
    void aTargetThatIsNotOpenYetCountsTowardsTheLag() throws IOException {
        server.start("flows: {f: {from: in, targets: [{type: stream, stream: out}]}}")
                .post("in", "1");
        server.awaitDelivered("f");
        Files.writeString(server.folder().resolve("blocked"), "");
        server.start(
                        "flows: {f: {from: in, targets: [{type: stream, stream: out}, {type: files, root: blocked/below}]}}")
                .awaitState("f", "retrying");

        assertThat(server.flow("f").get("deliveredSeq").asLong()).isZero();
        assertThat(server.flow("f").get("lag").asLong()).isEqualTo(2);
    }
}
