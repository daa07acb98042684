package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class JdbcTargetTest {
    private static final String CHANGES = "s?envelope=debezium&keys=id&table=t";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    static Stream<String> databases() {
        return Stream.concat(DbServer.all().map(DbServer::name), Stream.of("SQLITE"));
    }

    private Db create(String kind) {
        return kind.equals("SQLITE")
                ? Db.sqlite(server.folder().resolve("t.db"))
                : DbServer.valueOf(kind).create();
    }

    private void start(Db db, String settings) throws IOException {
        server.start(
                "sources: {http: {type: http, trustHeaders: true}}",
                "flows: {f: {from: '*', targets: [{type: jdbc, " + db.yaml() + ", commitInterval: 5ms" + settings
                        + "}]}}");
    }

    private static String change(String op, String before, String after, int transaction) {
        return "{\"op\":\"%s\",\"before\":%s,\"after\":%s,\"source\":{\"txId\":%d}}\n"
                .formatted(op, before, after, transaction)
                .replace('\'', '"');
    }

    @ParameterizedTest
    @MethodSource("databases")
    void appliesEachKindOfChange(String kind) throws IOException {
        Db db = create(kind).run("CREATE TABLE t (id int PRIMARY KEY, a varchar(9), b varchar(9))");
        start(db, "");
        server.post(
                CHANGES,
                change("c", null, "{'id':9}", 1)
                        + change("t", null, null, 2)
                        + change("c", null, "{'id':1,'a':'x','b':'kept'}", 3)
                        + change("c", null, "{'id':1,'a':'again'}", 3)
                        + change("c", null, "{'id':2,'a':'x','b':'moved'}", 3)
                        + change("u", "{'id':2}", "{'id':3,'A':null}", 4)
                        + change("u", null, "{'id':4,'a':'absent'}", 4)
                        + change("c", null, "{'id':5}", 4)
                        + change("d", "{'id':5}", null, 5)
                        + change("d", "{'id':6}", null, 5));
        server.post("t", "{\"id\":4,\"b\":\"upsert\"} {\"id\":7}", "sdc.operation.type", "4");
        db.awaitRows("SELECT * FROM t ORDER BY id", "1|again|kept", "3|null|moved", "4|absent|upsert", "7|null|null");

        server.control("f/rewind?to=3");
        server.post("t", "{\"id\":7}", "sdc.operation.type", "2");
        db.awaitRows("SELECT * FROM t ORDER BY id", "1|again|kept", "3|null|moved", "4|absent|upsert");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aTableWithoutAKeyGoesByTheOldRow(String kind) throws IOException {
        Db db = create(kind).run("CREATE TABLE t (a varchar(9), b int)");
        start(db, "");
        server.post(
                "s?envelope=debezium&table=t",
                change("c", null, "{'a':'X'}", 1)
                        + change("c", null, "{'a':'x'}", 1).repeat(3)
                        + change("u", "{'a':'x','b':null}", "{'a':'x','b':1}", 2)
                        + change("d", "{'a':'x','b':null}", null, 3));
        server.awaitDelivered("f");
        assertThat(db.rows("SELECT * FROM t")).containsExactlyInAnyOrder("X|null", "x|null", "x|1");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aBadRowInABatchIsOneErrorRecordThatCanBeRedriven(String kind) throws IOException {
        Db db = create(kind)
                .run(
                        "CREATE TABLE a (n int)",
                        "CREATE TABLE b (n int PRIMARY KEY, d decimal(6,2))",
                        "INSERT INTO b VALUES (1, 0)");
        start(db, ", table: \"${record:attribute('into')}\"");
        server.control("f/pause");
        server.post("s", "{\"n\":1}", "into", "a");
        server.post(
                "s",
                IntStream.rangeClosed(0, 99).mapToObj(n -> "{\"n\":" + n + "}").collect(Collectors.joining())
                        + "{\"n\":100,\"other\":1}",
                "into",
                "b");
        server.post("s", "{\"n\":1}", "into", "nowhere");
        server.post("s", "{\"n\":1}", "into", "a", "sdc.operation.type", "");
        server.control("f/resume");
        server.awaitDelivered("f");
        assertThat(db.one("SELECT (SELECT count(*) FROM a), count(*) FROM b")).isEqualTo("2|100");
        assertThat(server.errorCodes("f")).containsExactlyInAnyOrder("JDBC_14", "JDBC_90", "JDBC_16");

        db.run("DELETE FROM b WHERE n = 1", "ALTER TABLE b ADD other int", "CREATE TABLE nowhere (n int)");
        server.control("f/redrive");
        db.awaitRows("SELECT (SELECT count(*) FROM nowhere), count(*) FROM b", "1|101");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void nothingIsRoundedOrCut(DbServer kind) throws IOException {
        Db db = kind.create()
                .run("CREATE TABLE s (d decimal(6,2), n smallint, v varchar(2), t "
                        + (kind == DbServer.POSTGRESQL ? "timestamp(0))" : "datetime)"));
        start(db, "");
        server.post(
                "s",
                "{\"d\":0.125} {\"n\":1.5} {\"n\":40000} {\"v\":\"ab \"} {\"t\":\"2020-01-01T00:00:00.5Z\"} {\"d\":-0.050,\"n\":1.0,\"v\":\"😀é\",\"t\":\"2020-01-01T02:00:00+02:00\"}");
        db.awaitRows("SELECT d, n, v, CAST(t AS char(19)) FROM s", "-0.05|1|😀é|2020-01-01 00:00:00");
        assertThat(server.errorCodes("f")).containsExactlyElementsOf(Collections.nCopies(5, "JDBC_303"));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aChangeThatFailsStopsTheFlowBeforeItsTransaction(String kind) throws IOException {
        Db db = create(kind).run("CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL)");
        start(db, "");
        server.post(
                CHANGES,
                change("c", null, "{'id':1,'a':1}", 1)
                        + change("c", null, "{'id':2,'a':2}", 2)
                        + change("c", null, "{'id':3}", 2)
                        + change("c", null, "{'id':4,'a':4}", 3));
        assertThat(server.awaitState("f", "stopped")).contains("sequence 3", "JDBC_14", "flow resume f");
        assertThat(db.rows("SELECT id FROM t")).containsExactly("1");

        db.run("INSERT INTO t VALUES (3, 0)");
        server.control("f/resume");
        db.awaitRows("SELECT count(*) FROM t", "4");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void driftMakesAddsAndWidensAndNamesStayText(String kind) throws IOException {
        Db db = create(kind);
        start(db, ", drift: true, keys: id, defaultOperation: upsert, table: \"${record:attribute('into')}\"");
        String odd = "x\"`; DROP TABLE y; -- ?";
        String quoted = db.isMySql() ? "`" + odd.replace("`", "``") + "`" : '"' + odd.replace("\"", "\"\"") + '"';
        server.post(
                "s",
                "{\"id\":1,\"n\":1,\"m\":1,\"later\":null} {\"id\":2,\"n\":5000000000,\"m\":2.5} {\"id\":1,\"later\":\"');--\","
                        + new TextNode(odd) + ":7}",
                "into",
                odd);
        server.awaitDelivered("f");
        assertThat(server.errorCodes("f")).isEmpty();
        assertThat(db.rows("SELECT id, n, CAST(m * 2 AS decimal(9)), later, " + quoted + " FROM " + quoted
                        + " ORDER BY id"))
                .extracting(row -> row.replace(".0", ""))
                .containsExactly("1|1|2|');--|7", "2|5000000000|5|null|null");
        assertThatThrownBy(() -> db.run("INSERT INTO " + quoted + " (id) VALUES (1)"))
                .as("it has its key")
                .isInstanceOf(IllegalStateException.class);
    }

    @ParameterizedTest
    @MethodSource("databases")
    void driftNeverChangesAValueToSuitItsColumn(String kind) throws IOException {
        Db db = create(kind);
        start(db, ", drift: true");
        List<String> changed = List.of(
                "{'code':'007'}",
                "{'code':'+7'}",
                "{'code':'1e3'}",
                "{'r':9007199254740993}",
                "{'r':0.12345678901234567890123}",
                "{'r':1e-400}",
                "{'r':'1.10'}",
                "{'code':'007','r':9007199254740993}");
        server.post(
                "s",
                ("{'code':200,'r':0.5}" + String.join("", changed) + "{'code':'7','r':0.30000000000000004}")
                        .replace('\'', '"'));
        server.awaitDelivered("f");
        assertThat(db.rows("SELECT code FROM s WHERE r = 0.5 OR r = 0.30000000000000004 ORDER BY code"))
                .containsExactly("7", "200");
        assertThat(db.one("SELECT count(*) FROM s")).isEqualTo("2");
        assertThat(server.errorCodes("f")).hasSameSizeAs(changed).containsOnly("JDBC_303");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void noTypeOfColumnChangesAValueInSilence(DbServer kind) throws IOException {
        boolean isPostgres = kind == DbServer.POSTGRESQL;
        Db db = kind.create()
                .run("CREATE TABLE s (f float4, o time, n int, j json, "
                        + (isPostgres
                                ? "t timestamp, m money, a numeric(4,1)[], b boolean, c name)"
                                : "t datetime, m double(6,2), y year, b binary(4), e enum('a','b'))"));
        start(db, ", drift: true");
        List<String> changed = Stream.concat(
                        Stream.of(
                                "{'f':16777217}",
                                "{'o':'2020-01-01 10:00:00'}",
                                "{'o':'10:00:00+02'}",
                                "{'n':true}",
                                "{'t':'2020-01-01 02:00:00 PST'}",
                                "{'t':'today'}",
                                "{'m':1.005}"),
                        isPostgres
                                ? Stream.of("{'a':[1.25]}", "{'b':'no'}", "{'j':'1'}", "{'c':'" + "x".repeat(64) + "'}")
                                : Stream.of("{'b':'AQ=='}", "{'e':1}"))
                .toList();
        server.post(
                "s",
                (String.join("", changed) + "{'f':0.1,'o':'10:00:00','t':'2020-01-01 02:00:00+02','m':1.5,'y':5}")
                        .replace('\'', '"'));
        server.awaitDelivered("f");
        assertThat(db.rows("SELECT f, o, CAST(t AS char(19)), y FROM s"))
                .containsExactly("0.1|10:00:00|2020-01-01 00:00:00|5");
        assertThat(server.errorCodes("f")).hasSameSizeAs(changed).containsOnly("JDBC_303");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aRecordWiderThanAnyTableIsAnErrorRecord(String kind) throws IOException {
        start(create(kind), ", drift: true");
        for (int fields : List.of(2001, 40_000)) {
            server.post(
                    "s",
                    IntStream.range(0, fields)
                            .mapToObj(i -> "\"k" + i + "\":1")
                            .collect(Collectors.joining(",", "{", "}")));
        }
        server.awaitDelivered("f");
        assertThat(server.errorCodes("f")).containsExactly("JDBC_308", "TOO_MANY_COLUMNS");
    }

    @Test
    void driftPastMariaDbsRowSizeIsAnErrorRecordAndLeavesTheTableAsItWas() throws IOException {
        Db db = DbServer.MARIADB.create();
        start(db, ", drift: true");
        String wide = IntStream.range(0, 900)
                .mapToObj(i -> "\"k" + i + "\":\"text\"")
                .collect(Collectors.joining(",", "{", "}"));
        server.post("s", wide + "{\"n\":1}" + wide + "{\"n\":2,\"added\":3}");
        server.awaitDelivered("f");
        assertThat(server.errorCodes("f")).containsExactly("JDBC_308", "JDBC_308");
        assertThat(db.rows("SELECT * FROM s ORDER BY n")).containsExactly("1|null", "2|3");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#withBinlog")
    void aRecordOverMaxAllowedPacketIsAnErrorRecord(DbServer kind) throws IOException {
        Db db = kind.create().run("CREATE TABLE s (n int, t longtext)");
        // The lengths cross the limit byte by byte. A quote takes two bytes once it is escaped, as an é does.
        deliverWithPacketsOf64KiB(
                db,
                IntStream.range(0, 100)
                                .mapToObj(n -> "{\"n\":%d,\"t\":\"%s\"}"
                                        .formatted(n + 100, "'é\\\"".repeat(10_000) + "x".repeat(5436 + n)))
                                .collect(Collectors.joining())
                        + "{\"n\":0}");
        List<String> codes = server.errorCodes("f");
        assertThat(codes).containsOnly("RECORD_TOO_LARGE").hasSizeLessThan(100);
        assertThat(db.rows("SELECT n FROM s")).contains("0", "100").hasSize(101 - codes.size());
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#withBinlog")
    void rowsThatAreOnlyTogetherOverMaxAllowedPacketAllArrive(DbServer kind) throws IOException {
        Db db = kind.create().run("CREATE TABLE s (t longtext)");
        deliverWithPacketsOf64KiB(db, ("{\"t\":\"" + "€".repeat(1000) + "\"}").repeat(100));
        assertThat(db.one("SELECT sum(char_length(t)) FROM s")).isEqualTo("100000");
    }

    private void deliverWithPacketsOf64KiB(Db db, String records) throws IOException {
        String usual = db.one("SELECT @@max_allowed_packet");
        db.run("SET GLOBAL max_allowed_packet = 65536");
        try {
            start(db, "");
            server.post("s", records);
            server.awaitDelivered("f");
        } finally {
            db.run("SET GLOBAL max_allowed_packet = " + usual);
        }
    }

    @ParameterizedTest
    @MethodSource("databases")
    void appendWritesAChangeTable(String kind) throws IOException {
        Db db = create(kind);
        start(db, ", mode: append");
        server.post(
                CHANGES,
                change("r", null, "{'id':1}", 0)
                        + change("u", null, "{'id':1,'a':'x'}", 16)
                        + change("d", "{'id':1}", null, 17)
                        + change("t", null, null, 18));
        db.awaitRows(
                "SELECT length(header__change_seq), header__change_oper, header__operation, substr(header__transaction_id, 31), id, a FROM t__ct ORDER BY header__change_seq",
                "0|I|INSERT||1|null",
                "35|U|UPDATE|10|1|x",
                "35|D|DELETE|11|1|null",
                "35|T|TRUNCATE|12|null|null");
    }

    @Test
    void theMetadataStageAltersTablesEvenInsideItsTargetsTransaction() throws IOException {
        Db db = DbServer.POSTGRESQL.create();
        server.start(
                "flows: {f: {from: s, stages: [{type: postgres-metadata, " + db.yaml()
                        + ", schema: Shop, lowerCase: true}],",
                " targets: [{type: jdbc, " + db.yaml() + "}, {type: stream, stream: seen}]}}");
        server.post(
                CHANGES,
                IntStream.range(0, 12_000)
                                .mapToObj(
                                        id -> change("c", null, "{'id':" + id + ",'Pad':'" + "x".repeat(200) + "'}", 1))
                                .collect(Collectors.joining())
                        + change("c", null, "{'id':-1,'extra':true}", 1));
        db.awaitRows("SELECT count(pad), count(extra) FROM shop.t", "12000|1");
        server.awaitDelivered("f");
        JsonNode attributes =
                Json.parse(server.get("/v1/records/seen?limit=1").body()).get("attributes");
        assertThat(Stream.of("jdbc.schema", "jdbc.tables", "jdbc.pad.jdbcType")
                        .map(name -> attributes.get(name).asText()))
                .containsExactly("shop", "t", "12");
        assertThat(Json.parse(attributes.get("jdbc.primaryKeySpecification").asText())
                        .at("/id/datatype")
                        .asText())
                .isEqualTo("INTEGER");
    }

    @Test
    void aCommitWhoseReplyIsLostIsNotRepeated() throws IOException {
        Db db = DbServer.POSTGRESQL.create().run("CREATE TABLE s (n int)");
        try (Relay proxy = new Relay(DbServer.POSTGRESQL.port(), text -> text.contains("COMMIT"))) {
            start(
                    new Db(
                            "jdbc:postgresql://127.0.0.1:" + proxy.port() + "/" + db.name() + "?preferQueryMode=simple",
                            db.user()),
                    "");
            db.awaitRows("SELECT count(*) FROM headrace_positions", "1");
            proxy.dropNextReply();
            server.post("s", "{\"n\":1} {\"n\":2} {\"n\":3}");
            await().until(proxy::hasDropped);
            server.post("s", "{\"n\":4}");
            server.awaitDelivered("f");
            assertThat(db.rows("SELECT n FROM s ORDER BY n")).containsExactly("1", "2", "3", "4");
        }
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aWriterThatAnotherHasOvertakenCommitsNothing(String kind) throws IOException {
        Db db = create(kind).run("CREATE TABLE s (n int)");
        start(db, "");
        db.awaitRows("SELECT count(*) FROM headrace_positions", "1");
        // What a second writer leaves once it has delivered the record that this one is about to.
        db.run(
                "INSERT INTO s VALUES (1)",
                "UPDATE headrace_positions SET turn = turn + 2, progress = replace(progress, '\"seq\":0', '\"seq\":1')");
        server.post("s", "{\"n\":1} {\"n\":2}");
        server.awaitDelivered("f");
        assertThat(db.rows("SELECT n FROM s ORDER BY n")).containsExactly("1", "2");
    }

    @Test
    void anOutageStallsOnlyItsOwnFlowAndShowsNoPassword() throws IOException {
        Db db = DbServer.POSTGRESQL.create().run("CREATE TABLE s (n int)");
        DbServer.POSTGRESQL.admin().run("ALTER DATABASE " + db.name() + " ALLOW_CONNECTIONS false");
        server.start(
                "flows:",
                "  f: {from: s, targets: [{type: jdbc, " + new Db(db.url() + "?password=hush", db.user()).yaml()
                        + "}]}",
                "  g: {from: s, targets: [{type: stream, stream: copy}]}");
        server.post("s", "{\"n\":1}\n".repeat(300_000));
        server.awaitDelivered("g");
        assertThat(server.awaitState("f", "retrying"))
                .contains("not currently accepting connections")
                .doesNotContain("hush");
        DbServer.POSTGRESQL.admin().run("ALTER DATABASE " + db.name() + " ALLOW_CONNECTIONS true");
        server.control("f/resume");
        db.awaitRows("SELECT count(*) FROM s", "300000");
        assertThat(server.errorCodes("f")).isEmpty();
    }

    @Test
    void twoTargetsOfAFlowCannotShareASqliteFile() {
        assertThatThrownBy(
                        () -> server.start(
                                "flows: {f: {from: s, targets: [{type: jdbc, url: 'jdbc:sqlite:a.db'}, {id: b, type: jdbc, url: 'jdbc:sqlite:./a.db'}]}}"))
                .hasMessageContaining("Give each its own flow");
    }
}
