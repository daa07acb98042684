package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Output;
import io.headrace.testkit.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.w3c.dom.Document;

class FlowCommandsIT {
    private static final String FLOW = """
            flows:
              land:
                from: [s]
                stages:
                  - {id: place, type: expression, attributes: {targetDirectory: "${record:value('/%s')}"}}
                  - {id: big, type: filter, keep: "${record:value('/n') > 0}"}
                targets: [{id: out, type: files, root: out, directoryInHeader: true}]
            """;

    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void aFailedRecordBecomesACaseThatFailsOnceTheFlowChanges() throws Exception {
        shell.write("conf/flows.yaml", FLOW.formatted("town"));
        shell.write(
                "conf/sources.yaml",
                "sources: {s: {type: inline, text: '{\"n\":1,\"region\":\"<north> & \\u0001\"}'}}");
        shell.headrace("run", "conf", "--once").expect(0);
        String failed = Json.lines(shell.headrace("replay", "conf", "--stream", "errors.land")
                        .expect(0)
                        .out())
                .get(0)
                .get("seq")
                .asText();
        assertThat(shell.headrace("test", "conf").expect(2).err()).contains("conf/tests");

        String saved = shell.headrace("test", "conf", "--save", failed, "--flow", "land")
                .expect(0)
                .out();
        assertThat(saved).contains("stream: s", "out: []", "code: HADOOPFS_50");
        shell.write("conf/tests/saved.yaml", saved.replace("name: ", "name: <a> & "));
        assertThat(shell.headrace("test", "conf").expect(0).out()).endsWith("1 case: 1 passed, 0 failed\n");

        shell.write("conf/flows.yaml", FLOW.formatted("region"));
        assertThat(shell.headrace("test", "conf", "--junit", "reports/flows.xml")
                        .expect(1)
                        .out())
                .contains("FAILED: <a> & record", "code: expected \"HADOOPFS_50\", got \"DIRECTORY_INVALID\"");
        Document report = DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(shell.path("reports/flows.xml").toFile());
        assertThat(XPathFactory.newDefaultInstance()
                        .newXPath()
                        .evaluate(
                                "/testsuites[@failures=1]/testsuite[@tests=1]/testcase[starts-with(@name, '<a> & ')]/failure",
                                report))
                .contains("conf/tests/saved.yaml:", "DIRECTORY_INVALID");
    }

    @Test
    void aPreviewFollowsRecordsToTheTargetsAndDeliversNothing() throws IOException {
        shell.write("c.yaml", """
            flows:
              land:
                from: [s]
                stages:
                  - {type: split, field: /rows}
                  - {type: route, lanes: {big: "${record:value('/n') > 5}"}}
                  - {type: filter, lane: big, keep: "${record:value('/n') < 100}"}
                targets:
                  - {id: out, type: files, root: out, directory: "${record:value('/d')}", onError: stop}
                  - {id: db, type: jdbc, url: "jdbc:sqlite:x.db", when: "${record:value('/n') == 1}"}
            """);
        shell.write("sample.json", "{\"rows\":[{\"n\":1,\"d\":\"a\"},{\"n\":7,\"d\":\"/etc\"},{\"n\":200}]}");

        assertThat(Json.lines(shell.headrace("preview", "c.yaml", "--flow", "land", "sample.json", "--targets")
                        .expect(0)
                        .out()))
                .filteredOn(line -> line.has("outcome"))
                .extracting(line -> line.path("stage").asText()
                        + line.path("target").asText() + " "
                        + line.get("outcome").asText() + " " + line.path("destination") + line.path("lanes")
                        + line.path("errorCode").asText() + line.path("because").asText())
                .containsExactly(
                        "filter skipped The record is not in the lane big.",
                        "out taken {\"directory\":\"a\"}",
                        "db taken {\"table\":\"s\",\"operation\":\"insert\"}",
                        "route routed [\"big\"]",
                        "out refused DIRECTORY_OUTSIDE_ROOT",
                        " stopped This failure at 'out' stops the flow, so no later record is delivered.",
                        "db skipped Its condition is false: ${record:value('/n') == 1}",
                        "route routed [\"big\"]",
                        "filter dropped ");
        assertThat(shell.headrace("preview", "c.yaml", "--flow", "land", "sample.json", "--targets", "--stream", "t")
                        .expect(0)
                        .out())
                .contains("The flow does not read the stream t. It reads s.");
        assertThat(shell.sh("ls").expect(0).out()).doesNotContain("out\n", "x.db");
    }

    @Test
    void aWrongExpressionIsTriedFixedAndRedone() throws IOException {
        shell.write("c.yaml", FLOW.formatted("town"));
        shell.write(
                "sample.json",
                "{\"n\":1,\"region\":\"\u0141\u00f3d\u017a\",\"town\":\"a\"} {\"n\":0} {\"n\":2,\"region\":\"south\"}");
        Child server = shell.serve("c.yaml");
        shell.headrace("send", "sample.json", "--stream", "s", "--url", server.url("http"))
                .expect(0);
        server.awaitDelivered("land");
        assertThat(shell.headrace("errors", "list").expect(0).out().lines())
                .singleElement()
                .asString()
                .contains("HADOOPFS_50");
        assertThat(shell.headrace("flow", "pause", "land").expect(0).out()).isEqualTo("land: paused\n");
        server.terminate().expect(0);

        shell.write("c.yaml", FLOW.formatted("region"));
        assertThat(Json.lines(shell.headrace("preview", "c.yaml", "--flow", "land", "sample.json", "--limit", "2")
                        .expect(0)
                        .out()))
                .extracting(line -> line.path("stage").asText("dropped") + ":"
                        + line.at("/attributes/targetDirectory").asText())
                .containsExactly(
                        "http:", "place:\u0141\u00f3d\u017a", "big:\u0141\u00f3d\u017a", "http:", "place:", "dropped:");
        assertThat(shell.headrace(
                                "replay",
                                "c.yaml",
                                "--through",
                                "land",
                                "--values",
                                "--where",
                                "record:attribute('targetDirectory') == 'south'")
                        .expect(0)
                        .out())
                .isEqualTo("{\"n\":2,\"region\":\"south\"}\n");
        assertThat(shell.sh("headrace flow rewind land --to 1 --replace --dry-run -c c.yaml; ls out")
                        .expect(0)
                        .out())
                .contains("would start at sequence 1", "deletes a/land-out-000001-")
                .endsWith("\na\n");
        assertThat(shell.sh("""
                headrace flow rewind land --to 1 --replace -c c.yaml >&2
                headrace flow resume land -c c.yaml >&2
                headrace errors redrive land -c c.yaml
                LC_ALL=C headrace run c.yaml --once
                LC_ALL=C ls out
                """).expect(0).out())
                .isEqualTo("land: 0 error records redriven\nsouth\n\u0141\u00f3d\u017a\n");
    }

    @Test
    void theBranchesExampleRunsEveryFlowInOnePass() throws IOException {
        Files.copy(Release.HOME.resolve("config/branches.yaml"), shell.path("c.yaml"));
        Child server = shell.serve();
        server.post("transactions", Files.readAllBytes(Release.HOME.resolve("config/transactions.ndjson")));
        server.terminate().expect(0);

        String printed = shell.headrace("run", "c.yaml", "--once").expect(0).out();

        assertThat(Output.linesOf(Path.of(Json.parse(printed).get("filepath").asText())))
                .containsExactly(
                        "{\"card\":\"xxxxxxxxxxxx1111\",\"store\":7,\"item_sku\":\"pen\",\"item_price\":1.50}",
                        "{\"card\":\"xxxxxxxxxxxx2222\",\"store\":12,\"item_sku\":\"ink\",\"item_price\":12.25}",
                        "{\"card\":\"xxxxxxxxxxxx3333\",\"store\":7,\"item_sku\":\"clip\",\"item_price\":0.20}");
        assertThat(Output.lines(shell.path("out/rejects/CONVERSION_FAILED")))
                .singleElement()
                .asString()
                .contains("n/a");
        assertThat(shell.headrace("run", "c.yaml", "--once").expect(0).out()).isEmpty();
    }

    @Test
    void tenThousandDirectoriesFitASmallHeapAndFewDescriptors() throws IOException {
        shell.write("c.yaml", FLOW.formatted("d"));
        Child server = shell.serve();
        for (int round = 1; round <= 6; round++) {
            String rest = ",\"n\":" + round + ",\"pad\":\"" + "x".repeat(700) + "\"}";
            server.post(
                    "s",
                    IntStream.range(0, 10_000)
                            .mapToObj(d -> "{\"d\":" + d + rest)
                            .collect(Collectors.joining()));
        }
        server.terminate().expect(0);

        assertThat(shell.sh("ulimit -n 1024; JAVA_OPTS=-Xmx256m headrace run c.yaml --once")
                        .expect(0)
                        .err())
                .doesNotContain("ERROR");
        assertThat(Output.files(shell.path("out")))
                .hasSize(10_000)
                .allSatisfy(file -> assertThat(Output.linesOf(file))
                        .hasSize(6)
                        .allMatch(line ->
                                line.startsWith("{\"d\":" + file.getParent().getFileName() + ",")));
    }

    @Test
    void evalPrintsAValueOrSaysWhyNot() throws IOException {
        assertThat(shell.headrace(
                                "eval",
                                "${record:value('/a')}-${record:attribute('k')}",
                                "--record",
                                "{\"a\":1}",
                                "--attribute",
                                "k=v=w")
                        .expect(0)
                        .out())
                .isEqualTo("\"1-v=w\"\n");
        assertThat(shell.headrace("eval", "${record.value('/a')}").expect(2).err())
                .contains("column 3", "Try: ${record:value('/a')}");
        assertThat(shell.headrace("eval", "${1 % 0}").expect(1).err()).contains("zero");
        assertThat(shell.sh("printf '{oops\\n\\n{\"expr\":\"${1}\"}\\r\\n' | headrace eval -")
                        .expect(0)
                        .out())
                .matches("\\{\"error\":.*\n\\{\"value\":1}\n");
    }
}
