package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class QuerySourcesTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    static Stream<String> databases() {
        return Stream.concat(DbServer.all().map(DbServer::name), Stream.of("SQLITE", "H2"));
    }

    private Db create(String kind) {
        return kind.equals("SQLITE")
                ? Db.sqlite(server.folder().resolve("t.db"))
                : kind.equals("H2")
                        ? new Db("jdbc:h2:" + server.folder().resolve("t") + ";DATABASE_TO_LOWER=TRUE", "sa")
                        : DbServer.valueOf(kind).create();
    }

    /** Runs the source once, and returns the values that are new. */
    private List<String> read(String source) throws IOException {
        server.startHeld("sources: {q: {" + source + "}}");
        int before = server.values("q").size();
        assertThat(server.drain()).isTrue();
        server.startHeld("sources: {q: {" + source + "}}");
        return server.values("q").stream()
                .skip(before)
                .map(value -> value.replace("\"", ""))
                .toList();
    }

    private List<String> events() throws IOException {
        return server.records("events.q").stream()
                .map(event -> event.at("/attributes/sdc.event.type").asText())
                .toList();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aQueryGoesOnFromItsOffset(String kind) throws IOException {
        Db db = create(kind)
                .run(
                        "CREATE TABLE t (name varchar(9), d decimal(6,2))",
                        "INSERT INTO t VALUES ('a', 1.25), ('b''?', NULL)");
        String source = "type: jdbc-query, " + db.yaml()
                + ", query: 'SELECT * FROM t WHERE name > ${OFFSET} ORDER BY name', offsetColumn: NAME, initialOffset: '!'";
        assertThat(read(source)).containsExactly("{name:a,d:1.25}", "{name:b'?,d:null}");
        db.run("INSERT INTO t VALUES ('c', 0.75)");
        assertThat(read(source)).containsExactly("{name:c,d:0.75}");
        JsonNode attributes = server.records("q").get(0).get("attributes");
        assertThat(attributes.get("jdbc.tables").asText()
                        + attributes.get("jdbc.name.jdbcType").asText())
                .isEqualTo("t12");
        assertThat(attributes.path("jdbc.d.scale").asText()).isEqualTo(kind.equals("SQLITE") ? "" : "2");
        assertThat(events())
                .containsExactly("jdbc-query-success", "no-more-data", "jdbc-query-success", "no-more-data");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void tablesGoOnByOffsetColumnAndKeyAndOneWithNeitherIsReadOnce(String kind) throws IOException {
        Db db = create(kind);
        db.run(
                "CREATE TABLE a (x int, y int, PRIMARY KEY (y, x))",
                "CREATE TABLE b (id int PRIMARY KEY, seen " + (db.isMySql() ? "datetime(6)" : "timestamp") + ")",
                "CREATE TABLE c (n int)",
                "INSERT INTO a VALUES (2, 1), (1, 2)",
                "INSERT INTO b VALUES (1, '2020-01-01 00:00:00.000001')",
                "INSERT INTO c VALUES (1)");
        String source = "type: jdbc-tables, " + db.yaml() + ", tables: '*', offsetColumn: seen";
        assertThat(read(source))
                .extracting(value -> value.replace('T', ' '))
                .containsExactly("{x:2,y:1}", "{x:1,y:2}", "{id:1,seen:2020-01-01 00:00:00.000001}", "{n:1}");
        assertThat(events())
                .containsExactly(
                        "table-finished", "table-finished", "table-finished", "schema-finished", "no-more-data");
        assertThat(Json.parse(server.records("q")
                                .get(0)
                                .at("/attributes/jdbc.primaryKeySpecification")
                                .asText())
                        .fieldNames())
                .toIterable()
                .containsExactly("y", "x");
        db.run("INSERT INTO a VALUES (3, 2)", "INSERT INTO b VALUES (2, '2020-01-01 00:00:00.000001')");
        assertThat(read(source))
                .extracting(value -> value.replaceFirst(",seen.*", ""))
                .containsExactly("{x:3,y:2}", "{id:2");
    }

    @Test
    void aQueryThatFailsMidwayLosesAndRepeatsNothingAndIsOneEvent() throws IOException {
        Db db = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE t AS SELECT n, n / 10 AS grp, n - 15005 AS zero FROM generate_series(1, 20000) n",
                        "CREATE INDEX ON t (grp)");
        String source = "type: jdbc-query, " + db.yaml()
                + ", query: 'SELECT n, grp, 1 / zero AS q FROM (SELECT * FROM t WHERE grp > ${OFFSET} ORDER BY grp OFFSET 0) x', offsetColumn: grp, initialOffset: -1";
        for (int i = 0; i < 2; i++) {
            server.startHeld("sources: {q: {" + source + "}}");
            assertThat(server.drain()).isFalse();
        }
        db.run("UPDATE t SET zero = 1");
        assertThat(read(source)).hasSizeBetween(4996, 19_999);
        assertThat(server.values("q").stream()
                        .map(value -> Json.parse(value).get("n").asInt())
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.rangeClosed(1, 20_000).boxed().toList());
        assertThat(events()).containsExactly("jdbc-query-failure", "jdbc-query-success", "no-more-data");
    }

    @Test
    void aFallingOrderAndAMissingFileAreReported() throws IOException {
        assertThatThrownBy(
                        () -> server.start(
                                "sources: {q: {type: jdbc-query, url: 'jdbc:sqlite:a.db', offsetColumn: id, initialOffset: 0, query: 'SELECT * FROM t WHERE id > ${OFFSET} ORDER BY id DESC'}}"))
                .hasMessageContaining("rising order");
        assertThat(server.start("sources: {q: {type: jdbc-tables, url: 'jdbc:sqlite:a.db', tables: '*'}}")
                        .awaitStalled("q"))
                .contains("a.db", "does not exist");
        assertThat(server.folder().resolve("a.db")).doesNotExist();
    }
}
