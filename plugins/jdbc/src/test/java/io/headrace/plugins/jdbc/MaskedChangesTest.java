package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaskedChangesTest {
    private static final String UPDATE = """
            {"op":"u","source":{"connector":"postgresql","table":"people"},
             "before":{"ssn":"111-11","card":"4111","city":"Oslo"},"after":{"ssn":"222-22","card":"4222","city":"Rome"}}
            """;
    private static final String CHANGES = "s?envelope=debezium&keys=ssn";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{type: mask, fields: [/ssn, /card]}",
                "{type: mask, fields: ['/*'], regex: '[0-9-]'}",
                "{type: rename, fields: {/ssn: /secret/a, /card: /secret/b}}, {type: mask, fields: [/secret]}",
                "{type: rename, fields: {/ssn: /id, /card: /pan}}, {type: mask, fields: [/id, /pan]}"
            })
    void noCopyOfAMaskedColumnStaysReadable(String stages) throws IOException {
        server.start("flows: {f: {from: s, stages: [" + stages + "], targets: [{type: stream, stream: t}]}}")
                .post(CHANGES, UPDATE);
        server.settle("f");

        assertThat(server.records("s")
                        .get(0)
                        .at("/attributes/jdbc.primaryKey.before.ssn")
                        .asText())
                .isEqualTo("111-11");
        JsonNode masked = server.records("t").get(0);
        assertThat(masked.findValue("before")).hasToString("{\"ssn\":\"xxxxxx\",\"card\":\"xxxx\",\"city\":\"Oslo\"}");
        assertThat(masked.at("/attributes/jdbc.primaryKey.before.ssn").asText()).isEqualTo("xxxxxx");
        assertThat(masked.toString()).doesNotContain("111-11", "222-22", "\"4111\"", "\"4222\"");
    }

    @Test
    void aRenamedColumnIsMaskedInTheOldRowEvenIfTheNewRowLacksIt() throws IOException {
        server.start(
                        "flows: {f: {from: s, stages: [{type: rename, fields: {/card: /pan}}, {type: mask, fields: [/pan]}], targets: [{type: stream, stream: t}]}}")
                .post(CHANGES, UPDATE.replace("\"card\":\"4222\",", ""));
        server.settle("f");

        assertThat(server.records("t").get(0).findValue("before").get("card").asText())
                .isEqualTo("xxxx");
    }

    @Test
    void aMaskedKeyStopsATargetThatAppliesChangesAndAnyOtherMaskedColumnDoesNot() throws IOException {
        Db db = Db.sqlite(server.folder().resolve("a.db"))
                .run(
                        "CREATE TABLE people (ssn text PRIMARY KEY, card text, city text)",
                        "INSERT INTO people VALUES ('111-11', 'xxxx', 'Oslo')");
        String flow = "flows: {f: {from: s, stages: [{type: mask, fields: [%s]}], targets: [{type: jdbc, " + db.yaml()
                + "}]}}";

        server.start(flow.formatted("/ssn")).post(CHANGES, UPDATE);
        assertThat(server.awaitState("f", "stopped")).contains("KEY_MASKED", "'ssn'");

        server.start(flow.formatted("/card"));
        db.awaitRows("SELECT * FROM people", "222-22|xxxx|Rome");
    }
}
