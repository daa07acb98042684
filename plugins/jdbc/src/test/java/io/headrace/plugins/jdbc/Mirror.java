package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Client;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.stream.Stream;

/** A source database, its copy, and a server that replicates the one to the other. */
final class Mirror {
    final Db source;
    final Db copy;

    String sourceSettings = "tables: '*'";
    String serverSettings = "";
    String stages = "";
    String targetSettings = "drift: true";

    private final LocalServer server;

    /** {@code to} is a server's name, or SQLITE. */
    Mirror(LocalServer server, DbServer from, String to) {
        this.server = server;
        this.source = from.create();
        this.copy = to.equals("SQLITE")
                ? Db.sqlite(server.folder().resolve("copy.db"))
                : DbServer.valueOf(to).create();
    }

    Mirror(LocalServer server, DbServer both) {
        this(server, both, both.name());
    }

    static Stream<String> targets() {
        return Stream.concat(DbServer.all().map(DbServer::name), Stream.of("SQLITE"));
    }

    String config(Db from) {
        return """
                sources: {c: {type: %s, %s, %s}}
                flows: {f: {from: c, stages: [%s], targets: [{type: jdbc, %s, commitInterval: 5ms, %s}]}}
                %s
                """.formatted(
                        from.isPostgres() ? "postgres-cdc, slot: " + from.name() : "mysql-cdc",
                        from.yaml(),
                        sourceSettings,
                        stages,
                        copy.yaml(),
                        targetSettings,
                        serverSettings);
    }

    void serve() throws IOException {
        server.start(config(source));
    }

    /** Runs these statements on the source and then {@code run --once}, and returns whether that succeeded. */
    boolean tryAfter(String... statements) throws IOException {
        source.run(statements);
        server.startHeld(config(source));
        return server.drain();
    }

    Mirror after(String... statements) throws IOException {
        assertThat(tryAfter(statements)).isTrue();
        return this;
    }

    /** Stores a request to load these tables, as {@code table reload} does while no server runs. */
    Mirror reload(String... tables) throws IOException {
        server.startHeld(config(source));
        act("reload?table=" + String.join("&table=", tables));
        return this;
    }

    JsonNode act(String actionAndQuery) throws IOException {
        Client.Reply reply = server.call("admin", "POST", "/v1/tables/" + actionAndQuery, new byte[0]);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return reply.json();
    }

    /** The table's entry in the running server's list. */
    JsonNode listed(String table) throws IOException {
        for (JsonNode entry : server.get("/v1/tables").json().get("tables")) {
            if (entry.get("table").asText().endsWith("." + table)) {
                return entry;
            }
        }
        return Json.parse("{}");
    }

    /** Serves until the copy of this table is in this state, and returns the reason. */
    String awaitCopy(String table, String state) throws IOException {
        serve();
        return await().until(
                        () -> listed(table).path("copies").path("f/jdbc"),
                        copy -> copy.path("state").asText().equals(state))
                .path("reason")
                .asText();
    }

    /** How many loads the journal has, of all tables. */
    long loads() throws IOException {
        server.startHeld(config(source));
        return server.records("events.c").stream()
                .filter(event -> event.at("/attributes/sdc.event.type").asText().equals("table-started"))
                .count();
    }

    void assertEqual(String... queries) {
        for (String query : queries) {
            assertThat(copy.rows(query)).as(query).containsExactlyInAnyOrderElementsOf(source.rows(query));
        }
    }
}
