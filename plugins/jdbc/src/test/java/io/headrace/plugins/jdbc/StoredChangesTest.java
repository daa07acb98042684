package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Change records and database positions at version 1, which every later release must open whole. Never regenerate them. */
class StoredChangesTest {
    private static final Path FIXTURE = Project.ROOT.resolve("plugins/jdbc/src/test/fixtures/changes-v1");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private List<String> config;

    @BeforeEach
    void copy() throws IOException {
        Project.copy(FIXTURE, server.folder());
        config = Files.readAllLines(FIXTURE.resolve("flows.yaml"));
    }

    @Test
    void recordsKeepTheirHeadersAndCanBeApplied() throws IOException {
        server.start(
                "flows: {history: {from: pg, targets: [{id: new, type: jdbc, url: 'jdbc:sqlite:copy.db', drift: true}]}}");
        assertThat(server.get("/v1/records?to=22").body()).isEqualTo(Files.readString(FIXTURE.resolve("replay.jsonl")));
        Db.sqlite(server.folder().resolve("copy.db")).awaitRows("SELECT * FROM p", "3|1.50");
    }

    @Test
    void querySourcesAndTheTargetResume() throws IOException {
        Db.sqlite(server.folder().resolve("shop.db")).run("INSERT INTO q VALUES (9)");
        server.startHeld(config.stream().filter(line -> !line.contains("-cdc")).toArray(String[]::new));
        assertThat(server.drain()).isTrue();
        assertThat(Db.sqlite(server.folder().resolve("history.db")).rows("SELECT id FROM every ORDER BY rowid"))
                .containsExactly("1", "2", "1", "2", "1", "2", "1", "3", "2", "1", "9", "9");
    }

    /** These servers are not the ones that were read, and only a source that knows its place can tell. */
    @Test
    void captureSourcesKnowWhereTheyWere() throws IOException {
        Db postgres = DbServer.POSTGRESQL.create().run("CREATE TABLE p (id int PRIMARY KEY)");
        Db maria = DbServer.MARIADB.create().run("CREATE TABLE m (id int PRIMARY KEY)");
        server.start(
                "sources:",
                "  pg: {type: postgres-cdc, tables: p, " + postgres.yaml() + "}",
                "  my: {type: mysql-cdc, tables: m, " + maria.yaml() + "}");
        await().untilAsserted(() -> {
            JsonNode sources = server.get("/v1/status").json().get("sources");
            assertThat(sources.at("/pg/reason").asText()).contains("headrace_pg is gone");
            assertThat(sources.at("/my/reason").asText()).contains("old.000001");
        });
        assertThat(server.get("/v1/tables").json().get("tables"))
                .extracting(table ->
                        table.get("table").asText() + " " + table.get("state").asText())
                .containsExactly("shop.m streaming", "public.p streaming");
    }
}
