package io.headrace.plugins.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.flow.Outage;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.StageHarness;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class QueryLookupTest {
    private static final String LOOKUP =
            "{type: lookup, key: \"${record:value('/k')}\", into: /row, jdbc: {%s, query: 'SELECT id, name FROM t WHERE %s = ?'}}";

    @TempDir
    Path folder;

    static Stream<String> databases() {
        return Stream.concat(DbServer.all().map(DbServer::name), Stream.of("SQLITE"));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void bindsTheKeyAndReusesAnAnswerForAMinute(String kind) {
        Db db = (kind.equals("SQLITE")
                        ? Db.sqlite(folder.resolve("t.db"))
                        : DbServer.valueOf(kind).create())
                .run(
                        "CREATE TABLE t (id int, name varchar(20))",
                        "INSERT INTO t VALUES (1, 'ada'), (2, '7 up'), (3, 'ada')");
        try (StageHarness byId = StageHarness.ofStages(LOOKUP.formatted(db.yaml(), "id"));
                StageHarness byName = StageHarness.ofStages(LOOKUP.formatted(db.yaml(), "name"))) {
            assertThat(byId.run("{\"k\":1}").outcomes())
                    .containsExactly("{\"k\":1,\"row\":{\"id\":1,\"name\":\"ada\"}}");
            assertThat(byName.run("{\"k\":7}").outcomes()).containsExactly("{\"k\":7,\"row\":null}");
            assertThat(byName.run("{\"k\":\"x' OR '1'='1\"}").values().get(0)).endsWith("\"row\":null}");
            assertThat(byName.run("{\"k\":\"ada\"}").outcomes()).containsExactly("LOOKUP_AMBIGUOUS");
            if (db.isPostgres()) {
                assertThat(byId.run("{\"k\":\"one\"}").outcomes()).containsExactly("LOOKUP_KEY_INVALID");
            }

            db.run("UPDATE t SET name = 'eve' WHERE id = 1");
            assertThat(byId.run("{\"k\":1}").values().get(0)).contains("ada");
            byId.clock().advance(Duration.ofMinutes(1));
            assertThat(byId.run("{\"k\":1}").values().get(0)).contains("eve");
            db.run("DROP TABLE t");
            assertThatThrownBy(() -> byId.run("{\"k\":9}")).isInstanceOf(Outage.class);
        }
    }
}
