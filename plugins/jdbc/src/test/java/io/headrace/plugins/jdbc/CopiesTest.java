package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a target makes of captured rows that its database takes differently from the source. */
class CopiesTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"eu.orders;us.orders", "eu.\"Site\";eu.site"})
    void twoTablesThatWouldBecomeOneStopTheFlow(String one, String other) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, "SQLITE");
        mirror.sourceSettings = "tables: '*.*'";
        mirror.source.run("CREATE SCHEMA eu", "CREATE SCHEMA us");
        Stream.of(one, other)
                .forEach(table -> mirror.source.run(
                        "CREATE TABLE " + table + " (id int PRIMARY KEY)", "INSERT INTO " + table + " VALUES (1)"));

        mirror.serve();

        assertThat(server.awaitState("f", "stopped")).contains("TABLE_CLASH", one.replace("\"", ""), other);
    }

    @Test
    void aTransactionWhoseLastChangeIsErasedIsAppliedWithoutIt() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, "SQLITE");
        mirror.after("CREATE TABLE t (id int PRIMARY KEY)").serve();
        server.control("f/pause");
        mirror.source.run("INSERT INTO t VALUES (1), (2), (3)");
        server.awaitValues("c", "{\"id\":1}", "{\"id\":2}", "{\"id\":3}");
        assertThat(server.call("admin", "POST", "/v1/erase?yes=true&where=record:value('/id')%20eq%203", new byte[0])
                        .body())
                .contains("has yet to apply 1 of these changes");
        server.control("f/resume");
        mirror.after();
        assertThat(mirror.copy.rows("SELECT id FROM t")).containsExactly("1", "2");
    }

    @Test
    void keysThatTheCopyTakesForOneStopTheFlow() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, "MARIADB");
        mirror.copy.run("CREATE TABLE t (k varchar(9) PRIMARY KEY, n int)");
        mirror.source.run(
                "CREATE TABLE t (k varchar(9) PRIMARY KEY, n int)", "INSERT INTO t VALUES ('a', 1), ('A', 2)");

        mirror.serve();

        assertThat(server.awaitState("f", "stopped")).contains("JDBC_14", "the row with k = 'a' of public.t");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#postgres")
    void aCopyWithItsSourcesSchemaSetsOffNothingTwiceButKeepsItsOwnTriggers(DbServer kind) throws IOException {
        String[] schema = {
            "CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.n = new.n + 1; RETURN new; END'",
            "CREATE TABLE z (id int, n int, PRIMARY KEY (id) INCLUDE (n))",
            "CREATE TABLE a (id int PRIMARY KEY, z int REFERENCES z)",
            "CREATE TABLE own (id int PRIMARY KEY, n int)",
            "CREATE TRIGGER bump BEFORE INSERT OR UPDATE ON z FOR EACH ROW EXECUTE FUNCTION bump()"
        };
        Mirror mirror = new Mirror(server, kind);
        mirror.targetSettings = "drift: false";
        mirror.copy.run(schema).run("CREATE TRIGGER audit BEFORE INSERT ON own FOR EACH ROW EXECUTE FUNCTION bump()");
        mirror.source.run(schema);

        mirror.after("INSERT INTO z VALUES (1, 0)", "INSERT INTO a VALUES (1, 1)")
                .after(
                        "TRUNCATE a, z",
                        "INSERT INTO z VALUES (2, 0), (3, 0)",
                        "INSERT INTO a VALUES (2, 2)",
                        "UPDATE z SET n = 5",
                        "INSERT INTO own VALUES (1, 0)")
                .reload("z")
                .after();

        mirror.assertEqual("SELECT * FROM z", "SELECT * FROM a");
        assertThat(mirror.copy.one("SELECT n FROM own")).isEqualTo("1");
    }

    @Test
    void aTriggerThatCannotBeKeptFromFiringAgainMarksTheCopy() throws IOException {
        String[] schema = {
            "CREATE TABLE t (id int PRIMARY KEY, n int)",
            "CREATE TRIGGER bump BEFORE INSERT ON t FOR EACH ROW SET new.n = new.n + 1"
        };
        Mirror mirror = new Mirror(server, DbServer.MARIADB);
        mirror.copy.run(schema);
        mirror.source.run(schema).run("INSERT INTO t VALUES (1, 0)");

        assertThat(mirror.awaitCopy("t", "diverged")).contains("trigger bump", "fireTriggers");
    }

    @Test
    void aValueThatDoesNotFitIsNamedAndCanBeStoredAsNull() throws IOException {
        String longName = "x".repeat(63);
        Mirror mirror = new Mirror(server, DbServer.MARIADB, "POSTGRESQL");
        mirror.targetSettings += ", schema: public";
        mirror.source.run(
                "SET sql_mode = ''",
                "CREATE TABLE t (id int PRIMARY KEY, d date, s varchar(9), o time, %sa int, %1$sb int)"
                        .formatted(longName),
                "INSERT INTO t VALUES (1, '2020-01-01', 'fine', '01:00', 0, 0), (7, '0000-00-00', 'a\\0', '-838:59:59', 1, 2)");

        mirror.serve();

        assertThat(server.awaitState("f", "stopped"))
                .contains("JDBC_303", "'d' is '0000-00-00' in the row with id = '7'", "public.t", "unfitValues");
        mirror.targetSettings += ", unfitValues: nullify";
        assertThat(mirror.after().copy.rows("SELECT * FROM t WHERE id = 7"))
                .containsExactly("7|null|null|-838:59:59|1|2");
    }

    @Test
    void aTableWhoseChangeFailsCanBeSetAsideAndReloaded() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.targetSettings += ", setAside: true";
        mirror.after("CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE u (id int PRIMARY KEY)");
        mirror.copy.run("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 3)");

        assertThat(mirror.tryAfter("INSERT INTO t VALUES (1), (2), (3)", "INSERT INTO u VALUES (1)"))
                .isFalse();

        assertThat(mirror.awaitCopy("t", "stopped")).contains("id = '3'", "small", "headrace table reload public.t");
        mirror.assertEqual("SELECT * FROM u");
        mirror.copy.run("ALTER TABLE t DROP CONSTRAINT small");
        mirror.reload("t").after().assertEqual("SELECT * FROM t");
    }

    @Test
    void aRowThatEntersAFilterWithoutItsLargeValueHasTheTableLoadedAgain() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.stages = "{type: filter, keep: \"${record:value('/region') == 'eu'}\"}";
        mirror.after(
                "CREATE TABLE t (id int PRIMARY KEY, region text, big text)",
                "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
                "INSERT INTO t VALUES (1, 'us', repeat('x', 9000)), (2, 'eu', ''), (3, 'eu', '')");

        mirror.after(
                "UPDATE t SET region = 'eu' WHERE id = 1",
                "UPDATE t SET region = 'us' WHERE id = 2",
                "DELETE FROM t WHERE id = 3");

        assertThat(mirror.copy.rows("SELECT id, length(big) FROM t")).containsExactly("1|9000");
    }

    @Test
    void aFilterOnTheOperationStillKeepsDeletedRows() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, "SQLITE");
        mirror.stages =
                "{type: filter, keep: \"${record:value('/n') > 0 && record:attribute('Q_H_OPERATION') != 'DELETE'}\"}";

        mirror.after("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)")
                .after("DELETE FROM t");

        assertThat(mirror.copy.rows("SELECT * FROM t")).containsExactly("1|1");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.plugins.jdbc.Mirror#targets")
    void historyKeepsEveryVersionWhole(String target) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, target);
        mirror.targetSettings = "mode: history";
        mirror.after(
                "CREATE TABLE t (id int PRIMARY KEY, n int, big text)",
                "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
                "INSERT INTO t VALUES (1, 0, repeat('x', 9000))");
        String versions =
                "SELECT id, n, length(big), CASE WHEN header__valid_to IS NULL THEN 'now' ELSE 'old' END FROM t__history ORDER BY header__valid_from, header__change_seq";

        mirror.after(
                "UPDATE t SET n = 1",
                "UPDATE t SET id = 2",
                "INSERT INTO t VALUES (3, 0, '')",
                "DELETE FROM t WHERE id = 3");

        assertThat(mirror.copy.rows(versions))
                .containsExactly("1|0|9000|old", "1|1|9000|old", "2|1|9000|now", "3|0|0|old");
        assertThat(
                        mirror.copy.one(
                                "SELECT count(*) FROM t__history a JOIN t__history b ON a.header__valid_to = b.header__valid_from"))
                .isEqualTo("2");
        mirror.after("ALTER TABLE t ALTER n TYPE bigint USING n * 100");
        assertThat(mirror.copy.rows(versions)).endsWith("2|1|9000|old", "3|0|0|old", "2|100|9000|now");
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void sequencesAreCarriedOver(DbServer kind) throws IOException {
        Mirror mirror = new Mirror(server, kind)
                .after(
                        "CREATE TABLE t (id serial PRIMARY KEY, n int)",
                        "INSERT INTO t (n) VALUES (1), (2), (3)",
                        "DELETE FROM t WHERE n = 3");
        mirror.serve();

        assertThat(mirror.act("sequences?flow=f").get("sequences").toString()).contains("t.id goes on from 4");

        assertThat(mirror.copy.run("INSERT INTO t (n) VALUES (4)").one("SELECT id FROM t WHERE n = 4"))
                .isEqualTo("4");
    }

    @Test
    void aDeleteFindsItsMappedRowInATableWithoutAKey() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.MARIADB, "SQLITE");
        mirror.stages = "{type: expression, fields: {/code: \"x:${record:value('/code')}\"}}";

        mirror.after("CREATE TABLE t (code varchar(9))", "INSERT INTO t VALUES ('a'), ('b')")
                .after("DELETE FROM t WHERE code = 'a'");

        assertThat(mirror.copy.rows("SELECT * FROM t")).containsExactly("x:b");
    }

    @Test
    void aFlowDoesNotRemoveTheRowThatAnotherHasTakenOver() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.source.run(
                "CREATE TABLE t (id int PRIMARY KEY, region text)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "INSERT INTO t VALUES (1, 'eu'), (2, 'us'), (3, 'eu')");
        String flow = "  %s: {from: c, targets: [{type: jdbc, drift: true, " + mirror.copy.yaml()
                + ", when: \"${record:value('/region') == '%1$s'}\"}]}";
        server.startHeld(
                mirror.config(mirror.source).lines().findFirst().orElseThrow(),
                "flows:",
                flow.formatted("eu"),
                flow.formatted("us"));
        assertThat(server.drain()).isTrue();

        mirror.source.run("UPDATE t SET region = CASE id WHEN 1 THEN 'us' WHEN 2 THEN 'eu' ELSE 'asia' END");
        assertThat(server.drain()).isTrue();

        assertThat(mirror.copy.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|us", "2|eu");
    }

    @Test
    void aFlowThatLeavesLoadsOutKeepsItsRows() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.stages =
                "{type: filter, keep: \"${record:attribute('Q_H_CHANGE_SEQ') != '' && record:attribute('Q_H_OPERATION') != 'TRUNCATE'}\"}";
        mirror.after("CREATE TABLE t (id int PRIMARY KEY, n int)").after("INSERT INTO t VALUES (1, 1)");

        assertThat(mirror.tryAfter("ALTER TABLE t ALTER n TYPE int USING n * 2"))
                .isFalse();

        assertThat(mirror.copy.rows("SELECT * FROM t")).containsExactly("1|1");
        assertThat(mirror.reload("t").after().copy.rows("SELECT * FROM t")).containsExactly("1|1");
    }
}
