package io.headrace.plugins.debezium.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.debezium.config.Configuration;
import io.debezium.connector.common.BaseSourceInfo;
import io.debezium.connector.db2.Db2ConnectorConfig;
import io.debezium.connector.informix.InformixConnectorConfig;
import io.debezium.connector.oracle.OracleConnectorConfig;
import io.debezium.connector.oracle.Scn;
import io.debezium.connector.sqlserver.SqlServerConnectorConfig;
import io.debezium.data.Envelope;
import io.debezium.data.VariableScaleDecimal;
import io.debezium.relational.TableId;
import io.debezium.time.NanoTimestamp;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.plugins.debezium.Configs;
import io.headrace.plugins.debezium.Connector;
import io.headrace.testkit.LocalServer;
import java.lang.reflect.Constructor;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Maps an update whose {@code source} block each connector's own classes have built, and compares it with the envelope's. */
class VendorEventsTest {
    private static final Instant TIME = Instant.parse("2020-07-17T01:02:03.456Z");
    private static final TableId TABLE = new TableId("shop", "app", "orders");
    private static final Schema KEY =
            SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();
    private static final Schema ROW = SchemaBuilder.struct()
            .optional()
            .field("id", Schema.INT32_SCHEMA)
            .field("price", Decimal.schema(2))
            .field("any", VariableScaleDecimal.schema())
            .field("at", NanoTimestamp.schema())
            .field("lob", Schema.STRING_SCHEMA)
            .build();

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void oracleGivesItsUserAndTheOracleAttributes() throws Exception {
        var source = create(
                io.debezium.connector.oracle.SourceInfo.class, new OracleConnectorConfig(settings(Connector.ORACLE)));
        source.tableEvent(TABLE);
        source.setSourceTime(TIME);
        source.setCommitTime(TIME.plusSeconds(1));
        source.setEventScn(Scn.valueOf(2868546));
        source.setTransactionId("0a001b00c3020000");
        source.setUserName("SCOTT");
        source.setRowId("AAAR1");
        source.setRsId("0x01.02.03");
        source.setRedoSql("update orders");

        assertThat(map(Connector.ORACLE, source, "2868546", "a001b00c3020000"))
                .containsEntry(ChangeHeader.Q_H_USER.storedName(), "SCOTT")
                .containsEntry(ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP.storedName(), "1594947724456000")
                .containsEntry("oracle.cdc.rowId", "AAAR1")
                .containsEntry("oracle.cdc.precisionTimestamp", "2020-07-17 01:02:03.456000");
    }

    @Test
    void sqlServerGroupsByItsCommit() throws Exception {
        var source = create(
                io.debezium.connector.sqlserver.SourceInfo.class,
                new SqlServerConnectorConfig(settings(Connector.SQLSERVER)));
        source.setTableId(TABLE);
        source.setSourceTime(TIME);
        source.setCommitLsn(io.debezium.connector.sqlserver.Lsn.valueOf("00000027:00000758:0005"));
        source.setChangeLsn(io.debezium.connector.sqlserver.Lsn.valueOf("00000027:00000758:0003"));
        source.setEventSerialNo(2L);

        assertThat(map(
                        Connector.SQLSERVER,
                        source,
                        "00000027:00000758:0005:00000027:00000758:0003:2",
                        "27000007580005"))
                .containsEntry(ChangeHeader.Q_H_DB_COMMIT_TIMESTAMP.storedName(), "1594947723456000")
                .doesNotContainKey(ChangeHeader.Q_H_XACT_ID.storedName());
    }

    @Test
    void db2GroupsByItsCommit() throws Exception {
        var source =
                create(io.debezium.connector.db2.SourceInfo.class, new Db2ConnectorConfig(settings(Connector.DB2)));
        var commit = io.debezium.connector.db2.Lsn.valueOf("00000000:00001771:000000000004b1e5");
        source.setTableId(TABLE);
        source.setSourceTime(TIME);
        source.setCommitLsn(commit);
        source.setChangeLsn(commit);

        assertThat(map(Connector.DB2, source, commit + ":" + commit, "1771000000000004b1e5"))
                .doesNotContainKey(ChangeHeader.Q_H_USER.storedName());
    }

    @Test
    void informixGivesItsTransactionsNumber() throws Exception {
        var source = new io.debezium.connector.informix.SourceInfo(
                new InformixConnectorConfig(settings(Connector.INFORMIX)));
        source.setTableId(TABLE);
        source.setTimestamp(TIME);
        source.setCommitLsn(io.debezium.connector.informix.Lsn.of(900L));
        source.setChangeLsn(io.debezium.connector.informix.Lsn.of(800L));
        source.setBeginLsn(io.debezium.connector.informix.Lsn.of(700L));
        source.setTxId(255);

        assertThat(map(Connector.INFORMIX, source, "900:800", "ff"))
                .doesNotContainKey(ChangeHeader.Q_H_USER.storedName());
    }

    /** Returns the record's attributes, with the internal ones. */
    private Map<String, String> map(Connector connector, BaseSourceInfo source, String position, String transaction)
            throws Exception {
        Envelope envelope = Envelope.defineSchema()
                .withName("t.Envelope")
                .withRecord(ROW)
                .withSource(source.schema())
                .build();
        Struct value = envelope.update(row("1.50"), row("2.50"), source.struct(), Instant.now());
        Item item = new Item();
        Map<String, String> attributes = new HashMap<>(new ChangeWriter(connector, Set.of())
                .write(
                        new SourceRecord(
                                Map.of(), Map.of(), "t", KEY, new Struct(KEY).put("id", 7), envelope.schema(), value),
                        null,
                        item));
        attributes.putAll(item.own().toMap());

        String row = "{\"id\":7,\"price\":2.50,\"any\":0.125,\"at\":\"1970-01-01T00:00:01.000000001\"}";
        assertThat(item.value).hasToString(row);
        assertThat(attributes)
                .containsEntry(ChangeHeader.BEFORE, row.replace("2.50", "1.50"))
                .containsEntry(ChangeHeader.Q_H_STREAM_POSITION.storedName(), position)
                .containsEntry(
                        ChangeHeader.Q_H_TRANSACTION_ID.storedName(),
                        "0".repeat(32 - transaction.length()) + transaction)
                .containsEntry(ChangeHeader.Q_H_TIMESTAMP.storedName(), "1594947723456000");

        try (JsonConverter json = new JsonConverter()) {
            json.configure(Map.of(), false);
            server.start("")
                    .post(
                            "e?envelope=debezium&keys=id",
                            new String(json.fromConnectData("t", envelope.schema(), value), UTF_8));
        }
        assertThat(server.values("e")).containsExactly(row);
        JsonNode unwrapped = server.records("e").get(0);
        assertThat(unwrapped.at("/change/Q_H_STREAM_POSITION").asText()).isEqualTo(position);
        assertThat(unwrapped.at("/change/Q_H_TRANSACTION_ID").asText()).endsWith(transaction);
        assertThat(unwrapped.get("attributes").properties())
                .filteredOn(each -> each.getKey().matches("oracle\\..*|sdc\\..*|schema|jdbc\\.(?!primaryKeySpec).*"))
                .hasSizeGreaterThan(5)
                .allSatisfy(each -> assertThat(attributes)
                        .containsEntry(each.getKey(), each.getValue().asText()));
        return attributes;
    }

    private static Struct row(String price) {
        return new Struct(ROW)
                .put("id", 7)
                .put("price", new BigDecimal(price))
                .put("any", VariableScaleDecimal.fromLogical(ROW.field("any").schema(), new BigDecimal("0.125")))
                .put("at", 1_000_000_001L)
                .put("lob", "__debezium_unavailable_value");
    }

    private static Configuration settings(Connector connector) {
        return Configuration.from(
                ConnectorProperties.of(Configs.of(connector, 0, "shop", "app", "pw", "app.*", Map.of()), "s"));
    }

    private static <T> T create(Class<T> type, Object config) throws ReflectiveOperationException {
        Constructor<T> constructor = type.getDeclaredConstructor(config.getClass());
        constructor.setAccessible(true);
        return constructor.newInstance(config);
    }
}
