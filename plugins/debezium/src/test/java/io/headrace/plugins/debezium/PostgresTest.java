package io.headrace.plugins.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.DbServer;
import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresTest extends SourceSuite<TableOrigin> {
    @Override
    protected TableOrigin newOrigin() throws IOException {
        return new TableOrigin(DbServer.POSTGRESQL);
    }

    @Test
    void aTransactionThatSpansAStopArrivesWholeAndALostSlotNeedsAReload() throws Exception {
        origin.send(Subject.numbered(1, 1));
        start("");
        try (Connection open = origin.db.connect();
                Statement statement = open.createStatement()) {
            awaitNumbers(1, false);
            open.setAutoCommit(false);
            statement.execute("INSERT INTO t VALUES (3)");
            origin.send(Subject.numbered(2, 2));
            // This row's place in the log is the end of the commit that the source will resume from.
            statement.execute("INSERT INTO t VALUES (4)");
            awaitNumbers(2, false);
            server.stop();
            statement.execute("UPDATE t SET n = 5 WHERE n = 1");
            open.commit();
        }
        start("");
        awaitNumbers(5, false);
        List<JsonNode> records = server.records("s");
        assertThat(records.get(4).get("before")).hasToString("{\"n\":1}");
        assertThat(records.get(4).at("/change/Q_H_OPERATION").asText()).isEqualTo("UPDATE");
        assertThat(records.get(4).at("/change/Q_H_TRANSACTION_ID"))
                .isEqualTo(records.get(2).at("/change/Q_H_TRANSACTION_ID"));
        String slot = " FROM pg_replication_slots WHERE slot_name = '" + origin.name + "'";
        origin.db.awaitRows(
                "SELECT confirmed_flush_lsn - '0/0' > "
                        + records.get(4).at("/change/Q_H_STREAM_POSITION").asText() + slot,
                "t");

        server.stop();
        origin.db.awaitRows("SELECT active" + slot, "f");
        origin.db.run("SELECT pg_drop_replication_slot(slot_name)" + slot, "DELETE FROM t WHERE n > 2");
        assertThat(start("").awaitStalled("s")).contains("is gone", "reload");

        start(", reload: again");
        Subject.eventually(() -> assertThat(server.values("s").stream().skip(5)).containsExactly("{}", "{\"n\":2}"));
    }

    @Test
    void aProbeCreatesNothingAndATableWithoutAnIdentityIsNeverPublished() throws Exception {
        DebeziumConfig config = Configs.of(
                Connector.POSTGRESQL, origin.relay.port(), origin.db.name(), "postgres", "", "public.*", Map.of());
        assertThat(new DebeziumType().probe(config))
                .hasValueSatisfying(found -> assertThat(found).startsWith("logged in, and found 1 table."));
        assertThatThrownBy(() -> new DebeziumType()
                        .probe(Configs.of(
                                Connector.POSTGRESQL,
                                origin.relay.port(),
                                origin.db.name(),
                                "postgres",
                                "",
                                "public.nope",
                                Map.of())))
                .hasMessageContaining("[public.nope]");

        origin.db.run("CREATE TABLE keyless (n int)");
        assertThat(start("").awaitStalled("s")).contains("\"keyless\" REPLICA IDENTITY FULL");
        assertThat(origin.db.rows("SELECT pubname FROM pg_publication UNION"
                        + " SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
    }
}
