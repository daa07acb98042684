package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ValidationTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @MethodSource("io.headrace.plugins.jdbc.Mirror#targets")
    void theRowsThatDifferAreNamedAndRepaired(String target) throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL, target)
                .after(
                        "CREATE TABLE t (id int PRIMARY KEY, d numeric(6,2), f real, b bytea, at timestamptz, day date, j jsonb, ok boolean, c char(3))",
                        "INSERT INTO t SELECT id, 1.5, 0.1, '\\x00ff', '2020-01-01 10:00:00.5+02', '2020-01-01', '{\"b\": 1.0, \"a\": [null]}', true, 'x' FROM generate_series(1, 4) id");
        mirror.serve();
        assertThat(mirror.act("validate?flow=f").at("/tables/0/result").asText())
                .isEqualTo("equal");
        mirror.copy.run(
                "UPDATE t SET d = '1.51' WHERE id = 1", "DELETE FROM t WHERE id = 2", "INSERT INTO t (id) VALUES (5)");

        JsonNode results = mirror.act("validate?flow=f&repair=true").get("tables");

        assertThat(results.at("/0/examples"))
                .extracting(JsonNode::asText)
                .containsExactly("different: id = 1", "missing: id = 2", "extra: id = 5");
        assertThat(results.at("/1/result").asText()).isEqualTo("equal");
        assertThat(mirror.copy.rows("SELECT id, d FROM t ORDER BY id"))
                .containsExactly("1|1.50", "2|1.50", "3|1.50", "4|1.50");
        JsonNode shown = server.get("/console/api/system").json();
        assertThat(shown.at("/tables/0/copies").size()).isOne();
        assertThat(shown.get("validations")).singleElement().satisfies(last -> {
            assertThat(last.get("result").asText()).isEqualTo("equal");
            assertThat(last.get("table")).isEqualTo(shown.at("/tables/0/table"));
            assertThat(last.get("source")).isEqualTo(shown.at("/tables/0/source"));
            assertThat(shown.at("/tables/0/copies")
                            .has("f/" + last.get("target").asText()))
                    .isTrue();
            assertThat(last.has("examples")).isFalse();
        });
    }

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void writesRaiseNoFalseAlarmAndHideNoOtherRow(DbServer kind) throws Exception {
        Mirror mirror = new Mirror(server, kind);
        mirror.stages = "{type: filter, keep: \"${record:value('/n') != 2}\"}";
        mirror.after(
                "CREATE TABLE t (id int PRIMARY KEY, n int)",
                IntStream.range(0, 200)
                        .mapToObj(id -> "(" + id + ", 0)")
                        .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
        mirror.copy.run("UPDATE t SET n = 9 WHERE id = 0");
        mirror.serve();
        FutureTask<JsonNode> validation = new FutureTask<>(() -> mirror.act("validate?flow=f"));
        Random random = new Random(1);

        new Thread(validation).start();
        while (!validation.isDone()) {
            int id = 1 + random.nextInt(199);
            mirror.source.run(
                    "UPDATE t SET n = (n + 1) % 3 WHERE id > 100", "UPDATE t SET id = -id WHERE abs(id) = " + id);
        }

        assertThat(validation.get().at("/tables/0/examples"))
                .extracting(JsonNode::asText)
                .containsExactly("different: id = 0");
    }

    @Test
    void theListAndTheStatusShowCountsAndLag() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL)
                .after("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)")
                .after("INSERT INTO t VALUES (3)", "UPDATE t SET id = -id", "DELETE FROM t WHERE id < -1");

        mirror.serve();

        JsonNode table = mirror.listed("t");
        assertThat(Stream.of("state", "loaded", "inserts", "updates", "deletes")
                        .map(name -> table.get(name).asText()))
                .containsExactly("streaming", "2", "1", "3", "2");
        assertThat(Instant.parse(table.get("lastChange").asText()))
                .isBetween(Instant.now().minusSeconds(600), Instant.now());
        await().until(() -> server.metric("headrace_source_held_log_bytes{source=\"c\"}") > 0);
        server.disk.stall();
        mirror.source.run("INSERT INTO t VALUES (4)");
        await().until(() ->
                server.get("/v1/status").json().at("/sources/c/secondsBehind").asLong() >= 2);
        server.disk.release();
        await().until(() -> server.metric("headrace_source_seconds_behind{source=\"c\"}") == 0);
    }

    @Test
    void comparingNothingIsNoPass() throws IOException {
        Mirror mirror = new Mirror(server, DbServer.POSTGRESQL);
        mirror.stages = "{type: filter, keep: \"${record:attribute('jdbc.tables') == 'other'}\"}";
        mirror.after("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)")
                .serve();

        Client.Reply reply = server.call("admin", "POST", "/v1/tables/validate?flow=f&table=t", new byte[0]);

        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.body()).contains("nothing to compare");
    }
}
