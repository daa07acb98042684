package io.headrace.plugins.scripting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Db;
import io.headrace.rig.Output;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptStageTest {
    private static final String PASS = "sdc.output.write(sdc.records[0])";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @EnumSource
    void targetsObeyTheAttributesThatAScriptSets(Dialect dialect) throws IOException {
        Db db = Db.sqlite(server.folder().resolve("copy.db")).run("CREATE TABLE t (id int PRIMARY KEY, region text)");
        server.start(
                "flows: {f: {from: in, stages: [{" + dialect.file("attributes")
                        + ", params: {name: Sale}}], targets: [",
                "  {type: files, root: out, format: avro, schemaInHeader: true, directoryInHeader: true, rollAttribute: roll},",
                "  {type: jdbc, url: 'jdbc:sqlite:copy.db', table: t}]}}");
        server.post(
                "in",
                "{\"id\":1,\"region\":\"é\"} {\"id\":2,\"region\":\"west\"} {\"id\":3,\"region\":\"west\"} {\"id\":2,\"region\":\"west\",\"gone\":true}");
        server.settle("f");

        List<String> files = new ArrayList<>();
        for (Path file : Output.files(server.folder().resolve("out"))) {
            try (DataFileReader<Object> avro = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
                StringBuilder text = new StringBuilder(
                        file.getParent().getFileName() + " " + avro.getSchema().getName());
                avro.forEach(row ->
                        text.append(' ').append(Json.parse(row.toString()).get("id")));
                files.add(text.toString());
            }
        }
        assertThat(files).containsExactly("west Sale 2 3", "west Sale 2", "é Sale 1");
        assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "3");
    }

    @ParameterizedTest
    @EnumSource
    void aScriptKeepsStateAndMakesRecordsErrorsAndEventsOnce(Dialect dialect) throws IOException {
        String keys = dialect.file("tour") + ", init: " + Dialect.quote("sdc.state['count'] = 0");
        start(keys)
                .post(
                        "in",
                        "{\"keep\":1.10,\"big\":12345678901234567890,\"n\":4000000000,\"list\":[1],\"drop\":1} {\"list\":[]}",
                        "X-Gone",
                        "1");
        server.awaitDelivered("f");

        assertThat(server.values("out"))
                .containsExactly(
                        "{\"keep\":1.10,\"big\":12345678901234567890,\"n\":4000000001,\"list\":[1,\"é\"],\"count\":1,\"none\":null}",
                        "{\"from\":\"http::1\",\"seq\":\"INSERT\"}");
        assertThat(server.records("out").get(0).get("attributes").toString())
                .contains("\"method\":\"POST\"")
                .doesNotContain("x-gone");
        assertThat(server.records("errors.f"))
                .singleElement()
                .satisfies(error ->
                        assertThat(error.at("/internal/errorMessage").asText()).isEqualTo("SCRIPTING_04 - empty"));

        // A new target has the flow go over the same records again.
        server.start("flows: {f: {from: in, stages: [{" + keys
                        + "}], targets: [{type: stream, stream: out}, {id: b, type: stream, stream: b}]}}")
                .awaitDelivered("f");
        assertThat(server.values("b")).hasSize(2);
        assertThat(server.values("events.f")).containsExactly("{\"count\":1}", "{\"count\":2}");
        assertThat(server.records("events.f")
                        .get(0)
                        .at("/attributes/sdc.event.type")
                        .asText())
                .isEqualTo("seen");
    }

    @ParameterizedTest
    @EnumSource
    void typedValuesSurviveAScript(Dialect dialect) throws IOException {
        server.start(
                "flows: {f: {from: in, targets: [{type: stream, stream: out}], stages: [",
                "  {type: convert, fields: {/at: DATETIME, /d: DECIMAL, /n: LONG}},",
                "  {" + dialect.script("sdc.records[0].value['n'] = sdc.NULL_DATE\n" + PASS) + "},",
                "  {type: expression, fields: {/t: \"${record:type('/at')} ${record:type('/d')} ${record:type('/n')}\"}}]}}");
        server.post("in", "{\"at\":\"2026-12-25T09:30:00.123456Z\",\"d\":1.50,\"n\":1}");

        server.awaitValues(
                "out",
                "{\"at\":\"2026-12-25T09:30:00.123456Z\",\"d\":1.50,\"n\":null,\"t\":\"DATETIME DECIMAL DATE\"}");
    }

    @ParameterizedTest
    @EnumSource
    void failuresGiveTheScriptsLine(Dialect dialect) throws IOException {
        assertThatThrownBy(() -> start(dialect.script("a = 1\nb = = 2\nc = 3")))
                .hasMessageContaining("flows.f.stages[0]")
                .hasMessageContaining("script, line 2:");

        start(dialect.script(PASS + "\n\n" + dialect.failing)).post("in", "1");
        assertThat(server.awaitState("f", "stopped")).contains("SCRIPTING_06 - script, line 3:", "boom");

        start(dialect.script(PASS + "\nsdc.toEvent(sdc.records[0])") + ", mode: record")
                .awaitDelivered("f");
        assertThat(server.records("errors.f")
                        .get(0)
                        .at("/internal/errorMessage")
                        .asText())
                .contains("SCRIPTING_05 - script, line 2:", "SCRIPTING_07");
        assertThat(server.values("out")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aStuckScriptIsReportedAndStopped(Dialect dialect) throws IOException {
        start(dialect.script("a = 1\n" + dialect.endless) + ", timeout: 2s").post("in", "1");

        assertThat(server.awaitState("f", "stopped")).contains("SCRIPT_TIMEOUT", "stopped at script, line 2.");
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("headrace-script-f")));
    }

    @Test
    void theDestroyScriptRunsWhenTheFlowStops() throws IOException {
        Path mark = server.folder().resolve("mark");
        start(Dialect.JAVASCRIPT.script(PASS) + ", destroy: "
                        + Dialect.quote("new java.io.File('" + mark + "').createNewFile()"))
                .post("in", "1");
        server.awaitValues("out", "1");
        assertThat(mark).doesNotExist();

        server.stop();
        assertThat(mark).exists();
    }

    private LocalServer start(String keys) throws IOException {
        return server.start("flows: {f: {from: in, stages: [{" + keys + "}], targets: [{type: stream, stream: out}]}}");
    }
}
