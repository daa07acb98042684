package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Db;
import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Captured tables in their second layout, notices, a request and copies' entries, which every later release must open whole. Never regenerate them. */
class StoredReplicasTest {
    private static final Path FIXTURE = Project.ROOT.resolve("plugins/jdbc/src/test/fixtures/replicas-v2");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private String config;

    @BeforeEach
    void copy() throws IOException {
        Project.copy(FIXTURE, server.folder());
        config =
                Files.readString(FIXTURE.resolve("flows.yaml")).replaceAll(":264\\d\\d/", ":" + Relay.freePort() + "/");
    }

    @Test
    void tablesAndCopiesKeepTheirStates() throws IOException {
        server.start(config);

        await().untilAsserted(() -> assertThat(server.get("/v1/tables").json().get("tables"))
                .extracting(table -> Stream.of("/table", "/state", "/loaded", "/inserts", "/copies/merged~1jdbc/state")
                        .map(path -> table.at(path).asText())
                        .collect(Collectors.joining(" ")))
                .containsExactly(
                        "shop.m diverged 1 0 ", "public.p streaming 2 1 diverged", "public.q waiting 1 0 streaming"));
    }

    @Test
    void theNoticesRebuildACopy() throws IOException {
        server.start(config + "  again: {from: pg, targets: [{type: jdbc, url: 'jdbc:sqlite:again.db', drift: true}]}");

        Db.sqlite(server.folder().resolve("again.db")).awaitRows("SELECT * FROM p ORDER BY id", "1|10", "2|20");
    }
}
