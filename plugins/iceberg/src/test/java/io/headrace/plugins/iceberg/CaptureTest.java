package io.headrace.plugins.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.rig.Lake;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CaptureTest extends LakeTest {
    private Db source;
    private String stages = "";

    private void capture(DbServer on, String keys, String... setUp) throws IOException {
        source = on.create().run(setUp);
        server.start(
                "sources: {db: {type: %s, %s, tables: '*'}}"
                        .formatted(
                                source.isPostgres() ? "postgres-cdc, slot: " + source.name() : "mysql-cdc",
                                source.yaml()),
                "flows: {f: {from: db, stages: [" + stages + "], targets: [{" + lake.keys()
                        + ", schema: default, commitInterval: 20ms" + keys + "}]}}");
    }

    @Test
    void postgresTypesArriveWithEveryDigit() throws IOException {
        capture(
                DbServer.POSTGRESQL,
                "",
                "CREATE TABLE t (id int PRIMARY KEY, big bigint, price numeric(6,2), free numeric, r real, d double precision, b bytea, day date, clock time,"
                        + " local timestamp, at timestamptz, u uuid, j jsonb, list int[], flag boolean)",
                "INSERT INTO t VALUES (1, 9007199254740993, 1.5, 1 / 3.0, 0.1, 0.1, '\\x00ff', '0001-01-01', '23:59:59.999999', '2026-01-02 03:04:05.678901',"
                        + " '2026-01-02 03:04:05+02', '00000000-0000-0000-0000-000000000001', '[1]', '{1,2}', true)");
        String values =
                "'big':9007199254740993,'price':'1.50','free':'0.33333333333333333333','r':0.10000000149011612,'d':0.1,'b':'00ff','day':'0001-01-01','clock':'23:59:59.999999',"
                        + "'local':'2026-01-02T03:04:05.678901','at':'2026-01-02T01:04:05+00:00','u':'00000000-0000-0000-0000-000000000001','j':'[1]','list':'{1,2}','flag':true}";
        lake.awaitRows("t", "{'id':1," + values);
        source.run("UPDATE t SET id = 2");
        lake.awaitRows("t", "{'id':2," + values);

        assertThat(lake.columns("t"))
                .containsExactly(
                        "id: int",
                        "big: long",
                        "price: decimal(6, 2)",
                        "free: string",
                        "r: float",
                        "d: double",
                        "b: binary",
                        "day: date",
                        "clock: time",
                        "local: timestamp",
                        "at: timestamptz",
                        "u: string",
                        "j: string",
                        "list: string",
                        "flag: boolean");
    }

    @Test
    void aRowWithoutAKeyIsFoundByItsBytes() throws IOException {
        capture(
                DbServer.POSTGRESQL,
                "",
                "CREATE TABLE t (n int, b bytea)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "INSERT INTO t VALUES (1, '\\x00ff'), (1, '\\x01')");
        lake.awaitRows("t", "{'n':1,'b':'00ff'}", "{'n':1,'b':'01'}");
        source.run("UPDATE t SET n = 2 WHERE b = '\\x00ff'", "DELETE FROM t WHERE b = '\\x01'");

        lake.awaitRows("t", "{'n':2,'b':'00ff'}");
    }

    @Test
    void aRowWithoutAKeyIsFoundAsTheStagesMadeIt() throws IOException {
        stages = "{type: expression, fields: {/n: \"${record:value('/n') + 10}\"}}";
        capture(
                DbServer.POSTGRESQL,
                "",
                "CREATE TABLE t (n int)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "INSERT INTO t VALUES (1), (1), (2)");
        lake.awaitRows("t", "{'n':11}", "{'n':11}", "{'n':12}");
        source.run("DELETE FROM t WHERE n = 1", "UPDATE t SET n = 3");

        lake.awaitRows("t", "{'n':13}");
    }

    @Test
    void aRenamedColumnKeepsItsFieldIdAndANewTypeComesWithALoad() throws IOException {
        capture(
                DbServer.POSTGRESQL,
                "",
                "CREATE TABLE t (id int PRIMARY KEY, a int, b int)",
                "INSERT INTO t VALUES (1, 2, 3)");
        lake.awaitRows("t", "{'id':1,'a':2,'b':3}");
        String file = lake.ask("t", "data_files(table)[0].file_path").asText();
        source.run("ALTER TABLE t RENAME a TO c", "INSERT INTO t VALUES (2, 0, 0)");
        lake.awaitRows("t", "{'id':1,'c':2,'b':3}", "{'id':2,'c':0,'b':0}");
        assertThat(Lake.texts(lake.ask("t", "[file.file_path for file in data_files(table)]")))
                .contains(file);

        source.run("ALTER TABLE t ALTER c TYPE text, ALTER b TYPE bigint");
        lake.awaitRows("t", "{'id':1,'c':'2','b':3}", "{'id':2,'c':'0','b':0}");
        assertThat(lake.columns("t")).containsExactly("id: int", "c: string", "b: long");
        assertThat(Lake.texts(lake.ask("t", "list(table.refs())"))).containsExactly("main");
    }

    @Test
    void aChangeTableKeepsAColumnWhoseTypeHasChanged() throws IOException {
        capture(
                DbServer.POSTGRESQL,
                ", mode: append",
                "CREATE TABLE t (id int PRIMARY KEY, v int)",
                "INSERT INTO t VALUES (1, 2)");
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> lake.rows("t__ct").size() == 1);
        source.run("ALTER TABLE t ALTER v TYPE text USING 'two'");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(Lake.texts(lake.ask(
                                "t__ct",
                                "['%s %s' % (row['v__8'], row.get('v')) for row in rows(table) if 'v__8' in row]")))
                        .contains("2 None", "None two"));
    }

    @Test
    void aPartitionColumnThatNeedsAnotherTypeSaysToDropTheTable() throws IOException {
        capture(
                DbServer.POSTGRESQL,
                ", partitionBy: [year(day)]",
                "CREATE TABLE t (id int PRIMARY KEY, day date)",
                "INSERT INTO t VALUES (1, '2026-01-01')");
        lake.awaitRows("t", "{'id':1,'day':'2026-01-01'}");
        source.run("ALTER TABLE t ALTER day TYPE timestamp");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(server.get("/v1/tables").body()).contains("Drop that table. Then run"));
        assertRows("t", "{'id':1,'day':'2026-01-01'}");
    }

    @Test
    void aValueThatIcebergLacksStopsItsTableUntilItIsLoadedAgain() throws IOException {
        capture(
                DbServer.POSTGRESQL,
                "",
                "CREATE TABLE t (id int PRIMARY KEY, day date)",
                "CREATE TABLE other (id int PRIMARY KEY)");
        lake.awaitRows("t");
        source.run("INSERT INTO t VALUES (1, '2026-01-01'), (2, 'infinity')", "INSERT INTO other VALUES (1)");
        lake.awaitRows("other", "{'id':1}");
        assertRows("t");
        await().untilAsserted(() -> assertThat(server.get("/v1/tables").body())
                .contains("stopped", "infinity", "headrace table reload public.t"));

        source.run("DELETE FROM t WHERE id = 2");
        assertThat(server.call("admin", "POST", "/v1/tables/reload?table=public.t", new byte[0])
                        .outcome())
                .isEqualTo("200");
        lake.awaitRows("t", "{'id':1,'day':'2026-01-01'}");
    }

    @Test
    void validationFindsWhatAnotherProgramHasChanged() throws IOException {
        capture(
                DbServer.POSTGRESQL,
                "",
                "CREATE TABLE t (id int PRIMARY KEY, at timestamptz, n numeric(5,2))",
                "INSERT INTO t SELECT i, now(), 1.5 FROM generate_series(1, 3) i");
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() ->
                        assertThat(validate().findValue("result").asText()).isEqualTo("equal"));

        lake.ask(
                "t",
                "table.overwrite(arrow(table, [{**row, 'id': {3: 4}.get(row['id'], row['id']), 'n': None if row['id'] == 2 else row['n']} for row in rows(table)]))");
        assertThat(Lake.texts(validate().findValue("examples")))
                .containsExactly("different: id = 2", "missing: id = 3", "extra: id = 4");
    }

    @Test
    void aDroppedCopyIsLoadedAgain() throws IOException {
        capture(DbServer.POSTGRESQL, "", "CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        lake.awaitRows("t", "{'id':1}");
        server.settle("f");
        lake.ask("", "catalog.drop_table('default.t')");
        source.run("INSERT INTO t VALUES (2)");

        lake.awaitRows("t", "{'id':1}", "{'id':2}");
    }

    @Test
    void aCascadeThatTheLogLeavesOutIsMadeInTheTable() throws IOException {
        capture(
                DbServer.MARIADB,
                "",
                "CREATE TABLE p (id int PRIMARY KEY)",
                "CREATE TABLE t (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO p VALUES (1), (2)",
                "INSERT INTO t VALUES (1, 1), (2, 1), (3, 2)");
        lake.awaitRows("t", "{'id':1,'p':1}", "{'id':2,'p':1}", "{'id':3,'p':2}");
        source.run("INSERT INTO t VALUES (4, 1)", "DELETE FROM p WHERE id = 1", "UPDATE p SET id = 5");

        lake.awaitRows("t", "{'id':3,'p':5}");
    }

    private JsonNode validate() throws IOException {
        return server.call("admin", "POST", "/v1/tables/validate?flow=f", new byte[0])
                .json();
    }
}
