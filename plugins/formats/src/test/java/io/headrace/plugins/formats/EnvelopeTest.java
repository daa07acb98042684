package io.headrace.plugins.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Envelope;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.rig.Project;
import io.headrace.testkit.Client;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The messages here are made up, from their vendors' descriptions. */
class EnvelopeTest {
    private static final String UPDATE = """
            {"op":"u","before":{"id":1,"v":"a"},"after":{"id":2,"v":"b"},"source":{"connector":"postgresql","db":"d","schema":"s","table":"t","lsn":77,"txId":255,"ts_ms":1700000000123}}""";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private List<JsonNode> unwrap(String query, String messages) throws IOException {
        long before = server.records("s").size();
        Client.Reply reply = server.post("s?" + query, messages);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return server.records("s").stream().skip(before).toList();
    }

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
    void aChangeHasItsHeadersOldRowAndKeyAttributes() throws IOException {
        server.start();
        JsonNode change = unwrap("envelope=debezium&keys=id", UPDATE).get(0);
        assertThat(
                        show(
                                change,
                                "Q_H_OPERATION Q_H_STREAM_POSITION Q_H_TRANSACTION_ID Q_H_TIMESTAMP Q_H_DB_COMMIT_TIMESTAMP sdc.operation.type jdbc.schema jdbc.tables"))
                .isEqualTo(
                        "UPDATE 77 000000000000000000000000000000ff 2023-11-14T22:13:20.123000Z 2023-11-14T22:13:20.123000Z 3 s t");
        assertThat(show(change, "/before /value jdbc.primaryKey.before.id jdbc.primaryKey.after.id"))
                .isEqualTo("{\"id\":1,\"v\":\"a\"} {\"id\":2,\"v\":\"b\"} 1 2");
        assertThat(show(change, "Q_H_CHANGE_SEQ")).matches("\\d{16}0{18}1");
        assertThat(server.get("/v1/records/s?values=true&where="
                                + URLEncoder.encode("${record:before('/v') == 'a'}", UTF_8))
                        .body())
                .contains("\"b\"");
    }

    @Test
    void aRowOfAFullLoadHasTheSpecsValues() throws IOException {
        server.start();
        JsonNode row = unwrap("envelope=debezium&changeHeaders.Q_H_USER=/v", UPDATE.replace("\"u\"", "\"r\""))
                .get(0);
        String now = row.get("receivedAt").asText();
        assertThat(row.get("change").valueStream().map(JsonNode::asText))
                .containsExactly("", "INSERT", "", now, "", now, "null", "", "", "", "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            debezium   | {"op":"c","after":{"a":1},"source":{"connector":"oracle","schema":"HR","table":"T","scn":"12","txId":"0A001B","user_name":"APP","row_id":"AAA","ts_ms":1700000000000,"commit_ts_ms":1700000001000}} | Q_H_USER Q_H_DB_COMMIT_TIMESTAMP oracle.cdc.scn oracle.cdc.xid oracle.cdc.rowId oracle.cdc.operation oracle.cdc.timestamp schema | APP 2023-11-14T22:13:21.000000Z 12 0A001B AAA INSERT 2023-11-14 22:13:20 HR
            debezium   | {"op":"d","before":{"a":1},"source":{"connector":"sqlserver","table":"T","commit_lsn":"00000027:00000758:0005","change_lsn":"00000027:00000758:0003","event_serial_no":1}} | Q_H_TRANSACTION_ID Q_H_STREAM_POSITION /value | 00000000000000000027000007580005 00000027:00000758:0005:00000027:00000758:0003:1 {"a":1}
            debezium   | {"op":"c","after":{"a":1},"source":{"connector":"informix","table":"T","txId":"16","commit_lsn":"9"}} | Q_H_TRANSACTION_ID Q_H_DB_COMMIT_TIMESTAMP | 00000000000000000000000000000010 null
            debezium   | {"schema":{"name":"srv.LIB.ORDERS.Envelope"},"payload":{"op":"c","after":{"a":1},"source":{"connector":"ibmi","receiver_library":"L","receiver":"R","sequence":"5"}}} | jdbc.schema jdbc.tables Q_H_STREAM_POSITION | LIB ORDERS L:R:5
            debezium   | {"op":"u","after":{"a":1,"big":"__debezium_unavailable_value","gone":null},"source":{"table":"T"}} | /value | {"a":1,"gone":null}
            debezium   | {"op":"t","source":{"table":"T"}} | Q_H_OPERATION sdc.operation.type /value | TRUNCATE 100 {}
            debezium   | {"a":1,"__deleted":"true","__table":"T"} | Q_H_OPERATION jdbc.tables /value | DELETE T {"a":1}
            debezium   | {"op":"c","after":"{\\"_id\\": 1}","source":{"connector":"mongodb","collection":"C"}} | jdbc.tables /value | C {"_id":1}
            debezium   | {"schema":{"fields":[{"field":"after","fields":[{"field":"a","name":"io.debezium.data.VariableScaleDecimal"},{"field":"b","name":"io.debezium.time.MicroTimestamp"},{"field":"c","name":"io.debezium.time.MicroTime"}]}]},"payload":{"op":"c","after":{"a":{"scale":2,"value":"+w=="},"b":9223372036825200000,"c":-90000500000}}} | /value /fieldTypes | {"a":-0.05,"b":"infinity","c":"-25:00:00.5"} {"/a":"DECIMAL"}
            maxwell    | {"type":"update","table":"T","xid":1,"ts":1700000000,"data":{"a":1,"b":2},"old":{"b":null}} | /before Q_H_TIMESTAMP | {"a":1,"b":null} 2023-11-14T22:13:20.000000Z
            wal2json   | {"action":"I","table":"T","lsn":"3/78","timestamp":"2023-11-14 23:13:20.5+01","columns":[{"name":"b","type":"bytea","value":"4142"}]} | /value Q_H_COMMIT_TIMESTAMP | {"b":"QUI="} 2023-11-14T22:13:20.500000Z
            dms        | {"data":{"a":2},"old":{"a":1},"metadata":{"operation":"update","table-name":"T"}} | /before | {"a":1}
            goldengate | {"table":"C.S.T","op_type":"T","op_ts":"2020-05-13 17:26:27.936000"} | jdbc.database oracle.cdc.table Q_H_OPERATION | C T TRUNCATE
            replicate&table=T | {"magic":"atMSG","headers":null,"message":{"data":{"a":1,"b":null,"c":null},"headers":{"operation":"UPDATE","columnMask":"05","changeSequence":"20231114221320120000000000000000007","timestamp":"2023-11-14T22:13:19.000"}}} | jdbc.tables /value Q_H_TIMESTAMP Q_H_COMMIT_TIMESTAMP | T {"a":1,"c":null} 2023-11-14T22:13:19.000000Z 2023-11-14T22:13:20.120000Z
            salesforce | {"ChangeEventHeader":{"entityName":"Account","changeType":"UPDATE","recordIds":["1"],"commitUser":"005","commitNumber":9007199254740993,"nulledFields":["0x04"]},"Name":"n","Fax":null,"Site":null} | /value Q_H_USER salesforce.sobjectType salesforce.cdc.commitNumber | {"Id":"1","Name":"n","Fax":null} 005 Account 9007199254740993
            salesforce | {"data":{"event":{"replayId":6},"payload":{"ChangeEventHeader":{"changeType":"UPDATE","recordIds":["1"],"diffFields":["Text"]},"Text":"--- a"}}} | sdc.operation.type Q_H_STREAM_POSITION | 5 6
            goldengate&changeHeaders.Q_H_JOB_NAME=/tokens/job&changeHeaders.Q_H_XACT_ID=/x | {"table":"T","op_type":"I","tokens":{"job":"J"},"after":{"x":"0:1"}} | Q_H_JOB_NAME Q_H_XACT_ID | J 0:1
            """)
    void eachDialectFillsWhatItHas(String envelope, String message, String paths, String expected) throws IOException {
        server.start();
        assertThat(unwrap("envelope=" + envelope, message))
                .extracting(record -> show(record, paths))
                .containsExactly(expected);
    }

    @Test
    void plainRowsTakeTheirHeadersFromColumns() throws IOException {
        server.start();
        assertThat(unwrap("format=csv&changeHeaders.Q_H_OPERATION=/op&changeHeaders.Q_H_USER=/who", "op,who\nD,app\n"))
                .extracting(record -> show(record, "Q_H_OPERATION sdc.operation.type Q_H_USER"))
                .containsExactly("DELETE 2 app");
    }

    @Test
    void noticesAreEventsAndMarkersAreOnlyCounted() throws IOException {
        server.start();
        assertThat(unwrap(
                        "envelope=debezium",
                        "null {\"payload\":null} {\"ts_ms\":1} {\"status\":\"BEGIN\"} {\"ddl\":\"DROP TABLE t\"}"))
                .isEmpty();
        assertThat(unwrap("envelope=salesforce", "{\"ChangeEventHeader\":{\"changeType\":\"GAP_UPDATE\"}}"))
                .isEmpty();
        assertThat(server.records("events.http"))
                .extracting(event -> show(event, "sdc.event.type"))
                .containsExactly("ddl", "salesforce-gap");
        assertThat(server.metric("headrace_source_markers_total{source=\"http\",kind=\"tombstone\"}"))
                .isEqualTo(2);
    }

    @Test
    void replaysOwnOutputComesBackTheSame() throws IOException {
        server.start();
        List<JsonNode> first =
                new ArrayList<>(unwrap("envelope=debezium&keys=id", UPDATE + UPDATE.replace("\"u\"", "\"r\"")));
        first.addAll(
                unwrap(
                        "envelope=wal2json",
                        "{\"action\":\"I\",\"table\":\"T\",\"columns\":[{\"name\":\"b\",\"type\":\"bytea\",\"value\":\"41\"}]}"));
        first.addAll(unwrap("a=b", "[[1]]"));
        String kept =
                "/value /before /attributes/queryString jdbc.primaryKeySpecification /fieldTypes Q_H_OPERATION Q_H_TRANSACTION_ID Q_H_DB_COMMIT_TIMESTAMP";
        assertThat(unwrap("envelope=headrace", server.get("/v1/records/s").body()))
                .extracting(record -> show(record, kept))
                .containsExactlyElementsOf(
                        first.stream().map(record -> show(record, kept)).toList());
    }

    @Test
    void aMessageOfAnotherKindRefusesItsRequest() throws IOException {
        server.start();
        Client.Reply reply = server.post("s?envelope=debezium", UPDATE + "\n{\"id\":1}");
        assertThat(reply.outcome()).isEqualTo("400 ENVELOPE_INVALID");
        assertThat(reply.body()).contains("Message 2", "it has no 'op'");
        assertThat(server.post("s?envelope=debesium", UPDATE).outcome()).isEqualTo("415 UNKNOWN_FORMAT");
        assertThat(server.post("s?changeHeaders.Q_H_CHANGE_SEQ=/a", UPDATE).outcome())
                .isEqualTo("400 BAD_PARAMETER");
        assertThat(server.records("s")).isEmpty();
    }

    @Test
    void noMangledMessageIsAnInternalError() throws IOException {
        List<String> values =
                List.of("null", "[]", "{}", "[null]", "\"\"", "\"x\"", "-1", "1e400", "true", "99999999999999999999");
        Random random = new Random(6);
        for (Path file : Project.list(Project.sharedCase("cdc"))) {
            String message = Files.readAllLines(file).stream()
                    .filter(line -> line.matches("\\{.{30,}}"))
                    .reduce("{}", (kept, next) -> kept.length() > next.length() ? kept : next);
            List<MatchResult> spots = Pattern.compile("(?<=\":)(\"[^\"\\\\]*\"|[\\d.]+|null)(?=[,}])")
                    .matcher(message)
                    .results()
                    .toList();
            for (int i = 0; i < 200 && !spots.isEmpty(); i++) {
                MatchResult spot = spots.get(random.nextInt(spots.size()));
                String mangled = message.substring(0, spot.start())
                        + values.get(random.nextInt(values.size()))
                        + message.substring(spot.end());
                for (String envelope : Envelope.choices()) {
                    try (Records records = new Records(
                            Format.NDJSON,
                            Content.of(new TextBuffer().append(mangled)),
                            ReadOptions.of(Map.of("envelope", envelope, "keys", "id")),
                            Settings.defaults(Limits.class))) {
                        for (Item item = records.next(); item != null; item = records.next()) {
                            assertThat(item.fault != null
                                            || item.role == Item.Role.MARKER
                                            || Json.parse(item.value.toString()).isObject())
                                    .as(mangled)
                                    .isTrue();
                        }
                    }
                }
            }
        }
    }
}
