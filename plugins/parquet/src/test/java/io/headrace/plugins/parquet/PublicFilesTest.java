package io.headrace.plugins.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.kit.format.Format;
import io.headrace.rig.Duck;
import io.headrace.rig.Formats;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other people's files, each against its right answer. */
class PublicFilesTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void csvSpectrumAndTheWeatherTable() throws IOException {
        server.start();
        List<Path> tables = Project.list(Project.sharedCase("public/csv")).stream()
                .filter(file -> file.toString().endsWith(".csv"))
                .toList();
        for (Path table : tables) {
            String stream = table.getFileName().toString();
            server.post(stream, Files.readAllBytes(table), "Content-Type", "text/csv");
            assertThat(Json.parse(server.values(stream).toString()))
                    .as(stream)
                    .isEqualTo(
                            Json.parse(Files.readString(Path.of(table.toString().replace(".csv", ".json")))));
        }
        assertThat(tables).hasSize(11);
        assertThat(server.post("w?format=csv", Files.readAllBytes(Project.sharedCase("public/seattle-weather.csv")))
                        .json()
                        .get("count")
                        .asInt())
                .isEqualTo(1461);
    }

    @ParameterizedTest
    @ValueSource(strings = {"weather", "weather-deflate", "weather-snappy"})
    void avroWeather(String name) throws IOException {
        server.start().post("s?format=avro", Files.readAllBytes(Project.sharedCase("public/avro/" + name + ".avro")));

        assertThat(server.values("s")).isEqualTo(Files.readAllLines(Project.sharedCase("public/avro/weather.json")));
        assertThat(server.records("s").get(4).at("/attributes/avroSchema").asText())
                .contains("\"name\":\"Weather\"");
    }

    /** What was read is checked twice: as JSON against DuckDB's, and written again by its own schema. */
    @Test
    void parquetReadsAsDuckDbReadsIt() throws Exception {
        server.start(
                "flows: {f: {from: \"*\", targets: [{type: files, root: out, format: parquet, schemaInHeader: true, directory: \"${record:attribute('name')}\"}]}}");
        List<Path> files = Project.list(Project.sharedCase("public/parquet"));
        for (Path file : files) {
            String name = file.getFileName().toString();
            assertThat(server.post(name + "?format=parquet", Files.readAllBytes(file), "name", name)
                            .outcome())
                    .as(name)
                    .isEqualTo("200");
            server.settle("f");

            StringJoiner columns = new StringJoiner(", ");
            for (String column : Duck.types(file)) {
                String own = "\"" + column.substring(0, column.indexOf('|')) + "\"";
                columns.add((column.endsWith("|BLOB")
                                ? "base64(" + own + ")"
                                : column.endsWith("|TIMESTAMP")
                                        ? "strftime(" + own + ", '%Y-%m-%dT%H:%M:%SZ')"
                                        : column.endsWith("|FLOAT") ? own + "::VARCHAR::DOUBLE" : own)
                        + " AS " + own);
            }
            assertThat(server.values(name).stream().map(Json::parse))
                    .as(name)
                    .containsExactlyElementsOf(
                            Duck.query("SELECT to_json(t) FROM (SELECT " + columns + " FROM '" + file + "') t").stream()
                                    .map(Json::parse)
                                    .toList());
            Path copy =
                    Output.files(server.folder().resolve("out").resolve(name)).get(0);
            assertThat(Duck.query("SELECT t::VARCHAR FROM '" + copy + "' t"))
                    .as(name)
                    .isEqualTo(Duck.query("SELECT t::VARCHAR FROM '" + file + "' t"));
        }
        assertThat(files).hasSize(10);
    }

    @Test
    void earthquakesLandAsParquetWithNoSetUp() throws Exception {
        Path quakes = Project.sharedCase("public/earthquakes.ndjson");
        server.start("flows: {f: {from: s, targets: [{type: files, root: out, format: parquet}]}}")
                .post("s", Files.readAllBytes(quakes));
        server.settle("f");

        Path landed = Output.files(server.folder().resolve("out")).get(0);
        assertThat(Duck.query(
                        "SELECT typeof(properties.mag), typeof(properties.time), typeof(properties.felt), typeof(id), typeof(geometry.coordinates) FROM '"
                                + landed + "' LIMIT 1"))
                .containsExactly("DOUBLE|BIGINT|INTEGER|VARCHAR|DOUBLE[]");
        Comparator<JsonNode> byValue = (one, other) -> one.isNumber() && other.isNumber()
                ? one.decimalValue().compareTo(other.decimalValue())
                : one.equals(other) ? 0 : 1;
        assertThat(Duck.query("SELECT to_json(t) FROM '" + landed + "' t"))
                .hasSize(1707)
                .zipSatisfy(
                        Files.readAllLines(quakes),
                        (row, line) -> assertThat(Json.parse(row).equals(byValue, Json.parse(line)))
                                .as(row)
                                .isTrue());
    }

    @Test
    void everyFileLandsInEveryFormatOrIsADocumentedErrorRecord() throws IOException {
        List<Path> files = Project.filesBelow(Project.sharedCase("public")).stream()
                .filter(file -> !file.toString().endsWith(".md"))
                // That folder holds pipelines to import, not records.
                .filter(file -> !file.getParent().endsWith("streamsets"))
                .toList();
        server.start(Format.all().stream()
                .filter(Format::isWritable)
                .map(format ->
                        "%1$s: {from: s, targets: [{type: files, root: %1$s, format: %1$s}]}".formatted(format.word()))
                .collect(Collectors.joining(", ", "flows: {", "}")));
        for (Path file : files) {
            assertThat(server.post(
                                    "s?format="
                                            + Format.ofFile(file.toString())
                                                    .orElseThrow()
                                                    .word(),
                                    Files.readAllBytes(file))
                            .outcome())
                    .as("%s", file)
                    .isEqualTo("200");
        }
        List<JsonNode> values = server.values("s").stream().map(Json::parse).toList();
        assertThat(values).hasSizeGreaterThan(3000);
        String documented = Files.readString(Project.ROOT.resolve("docs/reference/files-target.md"));
        for (Format format : Format.all().stream().filter(Format::isWritable).toList()) {
            server.settle(format.word());
            List<String> codes = server.errorCodes(format.word());
            long held = values.stream().filter(value -> holds(format, value)).count();
            assertThat(Formats.landed(server.folder().resolve(format.word()), "recordElement", "record"))
                    .as(format.word())
                    .noneMatch(record -> record.startsWith("\"! "))
                    .hasSize((int) held);
            assertThat(codes)
                    .as(format.word())
                    .hasSize(values.size() - (int) held)
                    .allMatch(code -> documented.contains("`" + code + "`"));
        }
    }

    private static boolean holds(Format format, JsonNode value) {
        return switch (format.word()) {
            case "json", "ndjson", "sdc" -> true;
            case "text" -> value.hasNonNull("text");
            case "csv", "tsv", "avro", "parquet" -> value.isObject();
            case "xml" -> isXmlText(value);
            default -> throw new AssertionError("Say here what " + format + " can hold.");
        };
    }

    private static boolean isXmlText(JsonNode value) {
        return value.asText().chars().allMatch(c -> c < 0xFFFE && (c >= ' ' || c == '\t' || c == '\n' || c == '\r'))
                && value.valueStream().allMatch(PublicFilesTest::isXmlText);
    }
}
