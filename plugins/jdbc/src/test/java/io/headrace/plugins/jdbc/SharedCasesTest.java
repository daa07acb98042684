package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sends the shared samples over HTTP, and has the jdbc target apply them to SQLite. */
class SharedCasesTest {
    private static final Map<String, String> EVENTS = Map.of("ddl", "ddl", "logicalMessage", "logical-message");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @TestFactory
    Stream<DynamicTest> everyCaseGivesItsCountsAndFinalTables() throws IOException {
        JsonNode cases = Json.parse(Files.readString(Project.sharedCase("cdc/expected.json")))
                .get("cases");
        return StreamSupport.stream(cases.spliterator(), false)
                .map(each -> DynamicTest.dynamicTest(each.get("files").get(0).asText(), () -> check(each)));
    }

    private void check(JsonNode expected) throws IOException {
        String name = expected.get("files").get(0).asText();
        Db replica = Db.sqlite(server.folder().resolve(name + ".db"));
        server.start(
                "data: " + name,
                "flows: {f: {from: s, targets: [{type: jdbc, " + replica.yaml() + ", drift: true, onError: keep,",
                "  table: \"${record:attribute('jdbc.schema')}.${record:attribute('jdbc.tables')}\"}]}}");
        StringJoiner keys = new StringJoiner(",");
        expected.get("tables")
                .properties()
                .forEach(table -> table.getValue()
                        .get("keyColumns")
                        .forEach(key -> keys.add(table.getKey().replaceFirst(".*\\.", "") + "." + key.asText())));
        String envelope = expected.get("envelope").asText().replaceAll("^aws-|-v\\d$", "");
        for (JsonNode file : expected.get("files")) {
            assertThat(server.post(
                                    "s?envelope=" + envelope + "&keys=" + keys,
                                    body(file.asText(), expected.get("framing").asText()))
                            .outcome())
                    .isEqualTo("200");
        }
        checkCounts(expected, server.records("s"));
        server.settle("f");
        assertThat(server.errorCodes("f"))
                .containsExactlyElementsOf(
                        Collections.nCopies(expected.get("keylessRows").asInt(), "JDBC_19"));
        expected.get("tables")
                .properties()
                .forEach(table ->
                        checkTable(replica, table.getKey(), table.getValue().get("rows"), expected.path("decoded")));
    }

    private void checkCounts(JsonNode expected, List<JsonNode> records) throws IOException {
        List<String> operations = records.stream()
                .map(record -> record.at("/change/Q_H_OPERATION").asText())
                .toList();
        expected.get("counts")
                .properties()
                .forEach(count -> assertThat(Collections.frequency(operations, count.getKey()))
                        .as(count.getKey())
                        .isEqualTo(count.getValue().asInt()));
        assertThat(records)
                .filteredOn(
                        record -> record.at("/change/Q_H_CHANGE_SEQ").asText().isEmpty())
                .hasSize(expected.get("fullLoadRows").asInt());
        List<String> events = server.records("events.http").stream()
                .map(event -> event.at("/attributes/sdc.event.type").asText())
                .toList();
        for (String kind :
                List.of("ddl", "logicalMessage", "truncate", "begin", "commit", "control", "emptyTransaction")) {
            long found = EVENTS.containsKey(kind)
                    ? Collections.frequency(events, EVENTS.get(kind))
                    : kind.equals("truncate")
                            ? Collections.frequency(operations, "TRUNCATE")
                            : server.metric("headrace_source_markers_total{source=\"http\",kind=\""
                                    + kind.replace("T", "-t") + "\"}");
            assertThat(found)
                    .as(kind)
                    .isEqualTo(expected.get("otherEvents").path(kind).asLong());
        }
    }

    /** A case with decoded values says to check only those. A table that never had a row is never made. */
    private static void checkTable(Db replica, String name, JsonNode rows, JsonNode decoded) {
        String table = name.replaceFirst("^.*\\.([^.]*\\.)", "$1");
        if (rows.isEmpty()
                && replica.rows("SELECT 1 FROM sqlite_master WHERE name = '" + table + "'")
                        .isEmpty()) {
            return;
        }
        List<JsonNode> wanted = decoded.isObject()
                ? List.of(decoded)
                : StreamSupport.stream(rows.spliterator(), false).toList();
        Set<String> columns = new TreeSet<>(wanted.isEmpty() ? Set.of("rowid") : Set.of());
        wanted.forEach(row -> row.fieldNames().forEachRemaining(columns::add));
        assertThat(replica.rows("SELECT " + String.join(", ", columns) + " FROM \"" + table + "\"").stream()
                        .map(SharedCasesTest::plain))
                .as(name)
                .containsExactlyInAnyOrderElementsOf(wanted.stream()
                        .map(row -> plain(columns.stream()
                                .map(row::path)
                                .map(value -> value.isBoolean()
                                        ? (value.asBoolean() ? "1" : "0")
                                        : value.isMissingNode() ? "null" : value.asText())
                                .collect(Collectors.joining("|"))))
                        .toList());
    }

    /** SQLite has one spelling for each number. */
    private static String plain(String row) {
        return Stream.of(row.split("\\|", -1))
                .map(value -> value.matches("[\\d.]+") ? Double.valueOf(value).toString() : value)
                .collect(Collectors.joining("|"));
    }

    private static String body(String file, String framing) throws IOException {
        String text = Files.readString(Project.sharedCase("cdc/" + file));
        return switch (framing) {
            case "comment-then-lines" -> text.substring(text.indexOf("*/") + 2);
            case "members" ->
                Json.parse(text).valueStream().map(JsonNode::toString).collect(Collectors.joining("\n"));
            default -> text;
        };
    }
}
