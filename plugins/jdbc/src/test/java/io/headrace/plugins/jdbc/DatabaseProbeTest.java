package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What {@code check --connect} says of the database components, and that it leaves no trace. */
class DatabaseProbeTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY)";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void postgresIsTriedWithoutASlotAPublicationOrATable() throws IOException {
        Db db = DbServer.POSTGRESQL.create().run(TABLE, "DROP ROLE IF EXISTS prober", "CREATE ROLE prober LOGIN");
        String weak = new Db(db.url(), "prober").yaml();

        assertThat(probe("""
                        sources:
                          a: {type: postgres-cdc, %1$s, tables: t}
                          b: {type: postgres-cdc, %2$s, tables: t}
                          c: {type: jdbc-tables, %2$s, tables: t}
                          d: {type: jdbc-query, %1$s, query: 'SELECT * FROM t WHERE id > ${OFFSET} ORDER BY id', offsetColumn: id, initialOffset: 0}
                          e: {type: jdbc-query, %1$s, query: SELECT lost FROM t}
                          g: {type: jdbc-query, %2$s, query: SELECT * FROM t}
                          h: {type: jdbc-query, %1$s, query: 'SELECT * FROM t WHERE id > ${OFFSET} ORDER BY id', offsetColumn: nope, initialOffset: 0}
                        flows:
                          f: {from: a, targets: [{type: jdbc, %1$s}, {id: weak, type: jdbc, %2$s}]}
                        """.formatted(db.yaml(), weak)))
                .satisfiesExactly(
                        each -> assertThat(each).startsWith("OK logged in to PostgreSQL, and can capture 1 tables"),
                        each -> assertThat(each).contains("FAILED", "ALTER ROLE \"prober\" REPLICATION"),
                        each -> assertThat(each).contains("FAILED", "permission denied for table t"),
                        each -> assertThat(each).contains("OK", "the query is valid"),
                        each -> assertThat(each).contains("FAILED", "lost"),
                        each -> assertThat(each).contains("FAILED", "permission denied"),
                        each -> assertThat(each).contains("FAILED", "no column nope"),
                        each -> assertThat(each).contains("OK", "takes writes"),
                        each -> assertThat(each).contains("FAILED", "Grant CREATE"));
        assertThat(
                        db.one(
                                "SELECT (SELECT count(*) FROM pg_replication_slots WHERE database = current_database())"
                                        + " + (SELECT count(*) FROM pg_publication) + (SELECT count(*) FROM pg_tables WHERE tablename LIKE 'headrace%')"))
                .isEqualTo("0");
    }

    @Test
    void aMySqlUserWhoMayNotReadTheLogIsToldWhatToGrant() throws IOException {
        Db db = DbServer.MARIADB
                .create()
                .run(TABLE, "CREATE OR REPLACE USER prober@'127.0.0.1'", "GRANT SELECT ON t TO prober@'127.0.0.1'");

        assertThat(probe("sources: {a: {type: mysql-cdc, %s, tables: t}, b: {type: mysql-cdc, %s, tables: t}}"
                        .formatted(db.yaml(), new Db(db.url(), "prober").yaml())))
                .satisfiesExactly(
                        each -> assertThat(each).contains("OK", "can read 1 table and the binary log"),
                        each -> assertThat(each).contains("FAILED", "GRANT SELECT, RELOAD, REPLICATION SLAVE"));
    }

    @Test
    void aSqliteFileIsNotCreated() throws IOException {
        assertThat(
                        probe(
                                "flows: {f: {from: a, targets: [{type: jdbc, url: 'jdbc:sqlite:a.db'}, {id: b, type: jdbc, url: 'jdbc:sqlite:lost/a.db'}]}}"))
                .satisfiesExactly(
                        each -> assertThat(each).contains("OK", "can be created"),
                        each -> assertThat(each).contains("FAILED", "does not exist"));
        assertThat(server.folder().resolve("a.db")).doesNotExist();
    }

    private List<String> probe(String config) throws IOException {
        Files.writeString(server.config(), config);
        return server.probe().join().stream()
                .map(each -> each.verdict() + " " + each.detail())
                .toList();
    }
}
