package io.headrace.app.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Formats;
import io.headrace.rig.Output;
import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Formats in a running server: over HTTP, in stages and in the files target. */
class FormatFlowsTest {
    private static final String SDC = "\u00A1" + """
            {"header":{"stageCreator":"dock","sourceId":"boats.csv::9","errorCode":"X_1","errorTimestamp":5,"values":{"filename":"boats.csv","sdc.operation.type":"2"}},
             "value":{"type":"LIST_MAP","sqpath":"","value":[{"type":"DECIMAL","value":"1.50","attributes":{"scale":"2"},"sqpath":"/'a b'"},{"type":"DATE","value":null,"sqpath":"/d"}]}}
            """;

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void sdcRecordsKeepEveryAttributeInAndOut() throws IOException {
        server.start(flow("", "format: sdc")).post("s?format=sdc", SDC.getBytes(ISO_8859_1), "X-Site", "north");
        server.settle("f");
        byte[] written = Files.readAllBytes(Output.files(out()).get(0));
        server.post("again?format=sdc", written);

        JsonNode record = server.records("again").get(0);
        assertThat(record.get("value")).hasToString("{\"a b\":1.5,\"d\":null}");
        assertThat(record.get("attributes").toString())
                .contains("\"filename\":\"boats.csv\"", "\"sdc.operation.type\":\"2\"", "\"x-site\":\"north\"");
        assertThat(record.get("internal").toString())
                .contains(
                        "\"stageCreator\":\"dock\"",
                        "\"sourceId\":\"boats.csv::9\"",
                        "\"errorCode\":\"X_1\"",
                        "\"errorTimestamp\":5");
        assertThat(new String(written, ISO_8859_1))
                .startsWith("\u00A1{")
                .contains(
                        "\"type\":\"LIST_MAP\"",
                        "\"value\":\"1.50\",\"attributes\":{\"scale\":\"2\"}",
                        "\"type\":\"DATE\",\"value\":null");
    }

    @Test
    void aBadRowRefusesItsWholeRequest() throws IOException {
        Client.Reply reply = server.start().post("s?format=csv&delimiter=;", "a;b\n1;2\n3\n");

        assertThat(reply.outcome()).isEqualTo("400 CSV_INVALID");
        assertThat(reply.json().get("line").asInt()).isEqualTo(3);
        assertThat(server.post("s?format=csv&skipLines=x", "a")
                        .json()
                        .get("detail")
                        .asText())
                .contains("skipLines");
        assertThat(server.post("s?format=xml&recordelement=a", "<a/>").outcome())
                .isEqualTo("400 BAD_PARAMETER");
        assertThat(server.post("s?format=parquet", "PAR1 and no more").outcome())
                .isEqualTo("400 PARQUET_INVALID");
        assertThat(server.values("s")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "parquet"})
    void aGeneratedSchemaIsObeyedAndAChangeStartsANewFile(String format) throws IOException {
        server.start(flow(
                "{type: schema-generator, format: " + format + ", name: \"${record:value('/t')}\", namespace: shop-1}",
                "schemaInHeader: true, format: " + format));
        List<String> values =
                List.of("{\"t\":\"a\",\"n n\":1}", "{\"t\":\"a\",\"n n\":2}", "{\"t\":\"b\",\"m\":{\"x\":[1.5,null]}}");
        server.post("s", String.join("\n", values) + "\n3");
        server.settle("f");

        assertThat(Output.files(out())).hasSize(2);
        assertThat(Formats.landed(out())).isEqualTo(values);
        assertThat(Formats.records(
                                format, Files.readAllBytes(Output.files(out()).get(1)))
                        .get(0)
                        .ownHeaders()
                        .get(format + "Schema"))
                .contains(format.equals("avro") ? "\"name\":\"b\",\"namespace\":\"shop_1\"" : "message shop-1.b {");
        assertThat(server.errorCodes("f")).containsExactly("SCHEMA_GEN_0003");
    }

    @Test
    void aMissingOrBadSchemaIsAnErrorRecordAndTwoSchemasAConfigError() throws IOException {
        server.start(flow(
                        "{type: expression, attributes: {avroSchema: \"${record:value('/s')}\"}}",
                        "format: avro, schemaInHeader: true"))
                .post("s", "{} {\"s\":\"{\"} {\"s\":\"\\\"int\\\"\"}");
        server.settle("f");

        assertThat(server.errorCodes("f")).containsExactly("SCHEMA_MISSING", "SCHEMA_INVALID", "SCHEMA_MISMATCH");
        assertThatThrownBy(() -> server.start(flow("", "format: avro, schemaInHeader: true, schema: '\"int\"'")))
                .hasMessageContaining("Keep one");
        assertThatThrownBy(() -> server.start(flow("", "format: parquet, schema: nonsense")))
                .hasMessageContaining("not a Parquet schema");
    }

    @Test
    void theParseStageReadsAFieldInAnyFormat() throws IOException {
        String avro = Base64.getEncoder().encodeToString(Formats.writeLines("avro", "{\"n\":5000000000}"));
        server.start(
                "flows: {f: {from: s, targets: [{type: stream, stream: t}], stages: [",
                " {id: c, type: parse, field: /csv, format: csv, columns: [a, b], into: /csv, when: \"${record:exists('/csv')}\"},",
                " {id: x, type: parse, field: /xml, format: xml, recordElement: i, multiple: list, when: \"${record:exists('/xml')}\"},",
                " {id: a, type: parse, field: /avro, format: avro, when: \"${record:exists('/avro')}\"}]}}");
        server.post(
                "s",
                "{\"k\":0,\"csv\":\"1,2\\n3,4\"} {\"csv\":\"1,2\\n3\"} {\"xml\":\"<l><i>x</i></l>\"} {\"avro\":\""
                        + avro + "\"}");
        server.awaitDelivered("f");

        assertThat(server.values("t"))
                .containsExactly(
                        "{\"k\":0,\"csv\":{\"a\":\"1\",\"b\":\"2\"}}",
                        "{\"k\":0,\"csv\":{\"a\":\"3\",\"b\":\"4\"}}",
                        "[{\"value\":\"x\"}]",
                        "{\"n\":5000000000}");
        assertThat(server.records("t").get(3).at("/attributes/avroSchema").asText())
                .contains("\"long\"");
        assertThat(server.errorCodes("f")).containsExactly("PARSE_FAILED");
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "csv, compression: gzip", "tsv", "xml", "sdc", "avro", "parquet"})
    void aFailureAtAnyStepAndARewindThatCutsAFileLeaveEachRecordOnce(String format) throws IOException {
        String flow = flow("", "format: " + format);
        int sent = 0;
        for (int call = 1; call <= 22; call++) {
            server.startHeld(flow)
                    .post("s", "{\"n\":\"" + sent++ + "\",\"x\":\"a\\nb\"} {\"n\":\"" + sent++ + "\",\"x\":\"\"}");
            server.disk.failOutputAt(call, 1);
            assertThat(server.drain()).isTrue();
            server.disk.failOutputAt(0, 0);
        }
        server.start(flow);
        assertThat(server.control("f/rewind?replace=true&to="
                                + server.records("s").get(sent - 3).get("seq"))
                        .outcome())
                .isEqualTo("200");
        server.settle("f");

        assertThat(Formats.landed(out(), "recordElement", "record"))
                .map(record -> record.replaceAll("\\D", ""))
                .isEqualTo(IntStream.range(0, sent).mapToObj(Integer::toString).toList());
        assertThat(Output.unfinished(out())).isEmpty();
        assertThat(server.disk.outputFailures()).isGreaterThan(15);
    }

    @Test
    void recordsWithAKeyEachStartANewCsvFileAtItsColumnLimit() throws IOException {
        server.start(flow("", "format: csv"))
                .post(
                        "s",
                        IntStream.range(0, 2500)
                                .mapToObj(i -> "{\"k" + i + "\":1}")
                                .collect(Collectors.joining()));
        server.settle("f");
        List<String> sizes = new ArrayList<>();
        for (Path file : Output.files(out())) {
            List<String> lines = Files.readAllLines(file);
            sizes.add(lines.get(0).split(",", -1).length + " by " + (lines.size() - 1));
        }
        assertThat(sizes).containsExactly("1000 by 1000", "1000 by 1000", "500 by 500");
    }

    @Test
    void aGuessedCharsetIsNamedInTheAnswerAndOnTheRecord() throws IOException {
        byte[] polish = "id,city\n1,Łódź\n".getBytes("windows-1250");
        JsonNode guessed = server.start().post("s?format=csv", polish).json();
        JsonNode named =
                server.post("s?format=csv&charset=windows-1250", polish).json();
        assertThat(guessed.get("warning").asText()).contains("windows-1252", "Set charset");
        assertThat(guessed.fieldNames()).toIterable().containsExactly("count", "first", "last", "journal", "warning");
        assertThat(named.has("warning")).isFalse();
        assertThat(server.records("s"))
                .map(record -> record.at("/value/city").asText() + " "
                        + record.at("/attributes/guessedCharset").asText())
                .containsExactly("£ódŸ windows-1252", "Łódź ");
    }

    @Test
    void convertTakesAMissingYearFromTheReceiveTimeAndNamesAGap() throws IOException {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        server.start(
                "flows: {f: {from: s, targets: [{type: stream, stream: t}], stages: [",
                " {id: a, type: convert, fields: {/day: date}, dateFormat: MM-dd},",
                " {id: b, type: convert, fields: {/at: datetime}, timeZone: Europe/Oslo}]}}");
        server.post("s", "{\"day\":\"" + today.toString().substring(5) + "\"} {\"at\":\"2026-03-29T02:30\"}");
        server.awaitDelivered("f");
        assertThat(server.values("t")).containsExactly("{\"day\":\"" + today + "\"}");
        assertThat(server.get("/v1/errors?id=f").body())
                .contains("CONVERSION_FAILED", "/at: 2026-03-29T02:30 is in a daylight-saving gap");
    }

    @Test
    void fixedColumnsNeedNoPlaceForTheOrderOfXml() throws IOException {
        server.start(flow("", "format: csv, columns: [value, b]")).post("s?format=xml", "<p>a<b/>c</p>");
        server.settle("f");
        assertThat(Output.lines(out())).hasSize(2).last().asString().startsWith("ac,");
    }

    private static String flow(String stage, String target) {
        return "flows: {f: {from: s, stages: [" + stage + "], targets: [{type: files, root: out, " + target + "}]}}";
    }

    private Path out() {
        return server.folder().resolve("out");
    }
}
