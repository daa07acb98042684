package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.engine.io.Documents;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.StageHarness;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The {@code sql} target and the {@code jdbc-insert} stage. */
class StatementsTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    static Stream<String> databases() {
        return Stream.concat(DbServer.all().map(DbServer::name), Stream.of("SQLITE"));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void runsEachRecordsStatementsOnceWithItsValuesAsText(String kind) throws IOException {
        Db db = create(kind)
                .run(
                        "CREATE TABLE log (note varchar(60), n int)",
                        "CREATE TABLE t (id int, day date, live int)",
                        "INSERT INTO t VALUES (1, '2020-01-01', 1), (2, '2022-01-01', 1)");
        String config = flow(
                db,
                "INSERT INTO log /* it's ${record:value('/s')} */ VALUES ('it''s ${record:value('/s')}?', 5-${record:value('/n')})",
                "UPDATE ${record:value('/t')} SET live = 0 WHERE day < '${record:value('/d')}' AND id > '${record:value('/n')}'");
        String record = "{\"s\":\"x'); -- \\\\\",\"n\":-1,\"d\":\"2021-01-01\",\"t\":\"%s\"}";
        server.start(config)
                .post("in", record.formatted("t") + record.formatted("t; DROP TABLE t") + record.formatted("gone"));
        await().until(() -> server.values("events.f").size() == 3);
        assertThat(server.errorCodes("f")).containsExactly("SQL_VALUE_INVALID", "QUERY_EXECUTOR_001");
        assertThat(server.values("events.f").get(1))
                .isEqualTo(
                        "{\"query\":\"UPDATE t SET live = 0 WHERE day < '2021-01-01' AND id > '-1'\",\"query-result\":\"1 row(s) affected\"}");
        assertThat(server.records("events.f")
                        .get(2)
                        .at("/attributes/sdc.event.type")
                        .asText())
                .isEqualTo("failed-query");
        assertThat(server.drain()).isTrue();
        assertThat(db.rows("SELECT note, n FROM log")).containsExactly("it's x'); -- \\?|6");
        assertThat(db.rows("SELECT live FROM t ORDER BY id")).containsExactly("0", "1");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void runsStatementsThatChangeTables(String kind) throws IOException {
        Db db = create(kind);
        String day = db.isPostgres() ? "DATE '${record:value('/d')}'" : "'${record:value('/d')}'";
        server.startHeld(flow(
                        db,
                        "CREATE TABLE t_${record:value('/n')} (day date)",
                        "INSERT INTO t_${record:value('/n')} VALUES (" + day + ")"))
                .post("in", "{\"n\":1,\"d\":\"2020-01-01\"}{\"n\":1}{\"n\":2,\"d\":\"2020-01-02\"}");
        assertThat(server.drain()).isTrue();
        assertThat(db.rows("SELECT day FROM t_1 UNION ALL SELECT day FROM t_2"))
                .containsExactly("2020-01-01", "2020-01-02");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '~', textBlock = """
            commit → its own transactions
            SELECT 'a → not closed
            SELECT X'${1}' → Remove the prefix
            SELECT 1; SELECT 2 → each statement by itself
            """)
    void refusesAStatementThatItCannotRun(String statement, String problem) {
        assertThatThrownBy(() -> server.start(flow(create("SQLITE"), statement)))
                .hasMessageContaining(problem);
    }

    @ParameterizedTest
    @MethodSource("databases")
    void insertsARowAndPassesTheRecordOnWithItsGeneratedValues(String kind) {
        Db db = create(kind);
        String id = db.isPostgres() ? "bigserial" : db.isMySql() ? "bigint AUTO_INCREMENT" : "integer";
        db.run("CREATE TABLE t (id " + id
                + " PRIMARY KEY, name varchar(9) NOT NULL, city varchar(9), tier int DEFAULT 3)");
        try (StageHarness stage = StageHarness.ofStages(
                "{type: jdbc-insert, " + db.yaml()
                        + ", table: \"${record:value('/t')}\", columns: {city: /at/city}, generated: {id: /key, tier: /at/tier}}")) {
            assertThat(stage.run("{\"t\":\"t\",\"Name\":\"o'x\",\"city\":\"no\",\"at\":{\"city\":\"Oslo\"}}")
                            .outcomes())
                    .containsExactly(
                            "{\"t\":\"t\",\"Name\":\"o'x\",\"city\":\"no\",\"at\":{\"city\":\"Oslo\",\"tier\":3},\"key\":1}");
            assertThat(stage.run("{\"t\":\"t\",\"name\":null}").outcomes()).containsExactly("JDBC_14");
            assertThat(stage.run("{\"t\":\"t\"}").outcomes()).containsExactly("JDBC_90");
            assertThat(stage.run("{\"t\":\"gone\"}").outcomes()).containsExactly("JDBC_16");
            assertThat(stage.run("{\"t\":\"t\",\"name\":\"b\",\"at\":1}").faults())
                    .hasSize(1);
            assertThat(stage.run("{\"t\":\"t\",\"name\":\"c\",\"at\":{\"city\":\"Rome\"}}")
                            .faults())
                    .isEmpty();
        }
        assertThat(db.rows("SELECT name, city FROM t ORDER BY id")).containsExactly("o'x|Oslo", "c|Rome");
    }

    private Db create(String kind) {
        return kind.equals("SQLITE")
                ? Db.sqlite(server.folder().resolve("t.db"))
                : DbServer.valueOf(kind).create();
    }

    private static String flow(Db db, String... statements) {
        return "flows: {f: {from: in, targets: [{type: sql, %s, events: true, statements: %s}]}}"
                .formatted(db.yaml(), Documents.write(List.of(statements)));
    }
}
