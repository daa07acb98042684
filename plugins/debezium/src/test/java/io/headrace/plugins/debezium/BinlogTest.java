package io.headrace.plugins.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BinlogTest extends SourceSuite<TableOrigin> {
    @Override
    protected TableOrigin newOrigin() throws IOException {
        return new TableOrigin(TableOrigin.binlogServer());
    }

    @Test
    void aHistoryOfSeveralPagesOutlivesARestartInTheMiddleOfSchemaChanges() throws Exception {
        origin.db.run(IntStream.range(0, 300)
                .mapToObj(i -> "é" + i + " int")
                .collect(Collectors.joining(",", "CREATE TABLE wide (", ")")));
        origin.send(Subject.numbered(1, 1));
        start("");
        awaitNumbers(1, false);
        origin.db.run("INSERT INTO t VALUES (2)", "ALTER TABLE t RENAME COLUMN n TO m");
        Subject.eventually(() -> assertThat(server.values("events.s")).hasSize(1));
        server.stop();
        origin.db.run(
                "INSERT INTO t VALUES (3)",
                "ALTER TABLE t ADD n int DEFAULT 7",
                "INSERT INTO t VALUES (4, NULL)",
                "TRUNCATE t");

        start("");

        Subject.eventually(() -> assertThat(server.values("s"))
                .containsExactly("{\"n\":1}", "{\"n\":2}", "{\"m\":3}", "{\"m\":4,\"n\":null}", "{}"));
        assertThat(server.values("events.s")).hasSize(2).first().asString().contains("RENAME COLUMN");
    }
}
