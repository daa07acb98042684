package io.headrace.plugins.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snowflake's real driver against a stand-in. */
class SnowflakeTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    private SnowflakeStandIn snowflake;

    @BeforeEach
    void startTheStandIn() throws Exception {
        snowflake = new SnowflakeStandIn(server.folder().resolve("stage"), """
                CREATE TABLE PUBLIC.A ("ID" INT, "the ""x""\" DECIMAL(38, 2), "AT" TIMESTAMP);
                INSERT INTO PUBLIC.A VALUES (1, 123456789012345678901234567890.50, '2026-01-02 03:04:05.123456');
                CREATE TABLE PUBLIC.B AS SELECT range::INT AS "ID" FROM range(2, 4);
                CREATE SCHEMA OTHER; CREATE TABLE OTHER.C AS SELECT 9 AS "ID\"""");
    }

    @AfterEach
    void stopTheStandIn() throws Exception {
        server.stop();
        snowflake.close();
    }

    @Test
    void readsEachTableOnceWithAllItsDigitsAndEmptiesTheStage() throws Exception {
        assertThat(drain(keys())).isTrue();
        assertThat(drain(keys())).isTrue();

        List<JsonNode> records = server.start().records("s");
        assertThat(server.values("s")).hasSize(3).contains("{\"ID\":2}", "{\"ID\":3}");
        assertThat(server.get("/v1/records/s").body())
                .contains(
                        "{\"ID\":1,\"the \\\"x\\\"\":123456789012345678901234567890.50,\"AT\":\"2026-01-02T03:04:05.123456000\"}");
        assertThat(records.get(0).get("attributes").toString())
                .contains("\"snowflake.db\":\"SHOP\"", "\"snowflake.schema\":\"PUBLIC\"", "\"snowflake.table\":\"A\"");
        assertThat(server.records("events.s").toString()).containsOnlyOnce("no-more-data");
        assertThat(snowflake.staged()).isEmpty();

        assertThat(drain(keys() + ", reload: again")).isTrue();
        assertThat(server.start().values("s")).hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"COPY.*/1/ .*", "GET.*/1/.*", "REMOVE.*/0/.*"})
    void aFailureAtAnyStepNamesThePrivilegesAndLosesAndRepeatsNothing(String statement) throws Exception {
        snowflake.refused = statement;
        assertThat(server.start("sources: {s: {" + keys() + "}}").awaitStalled("s"))
                .contains("Insufficient privileges", "The role needs");
        server.stop();
        snowflake.refused = "";

        assertThat(drain(keys())).isTrue();
        assertThat(server.start().records("s"))
                .map(record -> record.at("/value/ID").asInt())
                .containsExactlyInAnyOrder(1, 2, 3);
        assertThat(snowflake.staged()).isEmpty();
    }

    @Test
    void anUnloadThatAnEarlierReleaseStoredIsReadToItsEnd() throws Exception {
        Path fixture = Path.of("src/test/fixtures/version-1");
        Project.copy(fixture.resolve("data"), server.data());
        Project.copy(fixture.resolve("stage/headrace"), server.folder().resolve("stage/headrace"));
        snowflake.refused = "COPY.*";

        assertThat(drain(keys())).isTrue();
        assertThat(server.start().records("s"))
                .map(record -> record.at("/value/ID").asInt())
                .containsExactly(1, 2, 3);
    }

    @Test
    void aProbeTellsWhatIsWrongAndUnloadsNothing() throws Exception {
        List<String> sources = List.of(
                keys(),
                keys().replace("sesame", Subject.WRONG_SECRET),
                keys().replace("PUBLIC.*", "public.*"),
                keys().replace(":" + snowflake.port(), ":1"));
        Files.writeString(
                server.config(),
                IntStream.range(0, sources.size())
                        .mapToObj(i -> "s" + i + ": {" + sources.get(i) + "}")
                        .collect(Collectors.joining(", ", "sources: {", "}")));

        assertThat(server.probe().join())
                .map(each -> each.verdict() + " " + each.detail())
                .satisfiesExactly(
                        each -> assertThat(each).startsWith("OK logged in, found 2 tables"),
                        each -> assertThat(each)
                                .contains("FAILED", "Check user, password")
                                .doesNotContain(Subject.WRONG_SECRET),
                        each -> assertThat(each).contains("FAILED", "public.*"),
                        each -> assertThat(each).contains("FAILED", "cannot be reached"));
        assertThat(snowflake.statements).noneMatch(sql -> sql.startsWith("COPY"));
    }

    @Test
    void aQuerySourceReadsEveryTimeTypeAndBindsATimeAsItsOffset() throws Exception {
        snowflake.given = SnowflakeStandIn.result(
                List.of(
                        SnowflakeStandIn.column("N", "fixed", 38, 0),
                        SnowflakeStandIn.column("D", "date", 0, 0),
                        SnowflakeStandIn.column("T", "time", 0, 9),
                        SnowflakeStandIn.column("NTZ", "timestamp_ntz", 0, 9),
                        SnowflakeStandIn.column("LTZ", "timestamp_ltz", 0, 9),
                        SnowflakeStandIn.column("TZ", "timestamp_tz", 0, 9)),
                List.of(List.of(
                        "99999999999999999999999",
                        "1",
                        "1.000000001",
                        "86400.000000002",
                        "3.000000000",
                        "4.000000000 1500")));
        String keys = "type: jdbc-query, url: 'jdbc:snowflake://127.0.0.1:" + snowflake.port()
                + "/?ssl=off&account=a', user: ada, password: sesame,"
                + " query: 'SELECT * FROM GIVEN WHERE NTZ > ${OFFSET} ORDER BY NTZ', offsetColumn: NTZ, initialOffset: '1970-01-01 00:00:00'";
        assertThat(drain(keys)).isTrue();
        assertThat(drain(keys)).isTrue();

        assertThat(server.start().get("/v1/records/s").body())
                .contains(
                        "{\"N\":99999999999999999999999,\"D\":\"1970-01-02\",\"T\":\"00:00:01.000000001\",\"NTZ\":\"1970-01-02T00:00:00.000000002\",\"LTZ\":\"1970-01-01T00:00:03.000000000Z\",\"TZ\":\"1970-01-01T01:00:04.000000000+01:00\"}",
                        "\"snowflake.table\":\"GIVEN\"");
        assertThat(snowflake.bindings).containsExactly("1970-01-01 00:00:00", "1970-01-02 00:00:00.000000002");
    }

    private String keys() {
        return "type: snowflake-bulk, url: 'http://127.0.0.1:" + snowflake.port()
                + "', user: ada, password: sesame, database: SHOP, tables: 'PUBLIC.*'";
    }

    private boolean drain(String keys) throws IOException {
        server.stop();
        Files.writeString(server.config(), "sources: {s: {" + keys + "}}");
        return server.drain();
    }
}
