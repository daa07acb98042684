package io.headrace.plugins.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.ClientSession;
import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class MongoTest extends SourceSuite<MongoOrigin> {
    @Override
    protected MongoOrigin newOrigin() throws IOException {
        return new MongoOrigin();
    }

    @Test
    void documentsKeepTheirTypesOldImagesAndTransactions() throws Exception {
        origin.send(
                List.of("{_id: ObjectId('0123456789abcdef01234567'), big: NumberLong(5), price: NumberDecimal('1.50'),"
                        + " in: [{at: ISODate('2020-07-17T01:02:03Z')}], bytes: BinData(0, 'AQI='), odd: NaN}"));
        origin.start(server, origin.wholeKeys());
        server.awaitValues(
                "s",
                "{\"_id\":\"0123456789abcdef01234567\",\"big\":5,\"price\":1.50,\"in\":[{\"at\":\"2020-07-17T01:02:03Z\"}],"
                        + "\"bytes\":\"AQI=\",\"odd\":\"NaN\"}");
        try (ClientSession session = origin.client.startSession()) {
            session.startTransaction();
            origin.collection.insertOne(session, Document.parse("{_id: 1, a: 1, b: 2}"));
            origin.collection.updateOne(
                    session, new Document("_id", 1), Document.parse("{$set: {a: 3}, $unset: {b: 1}}"));
            session.commitTransaction();
        }
        Subject.eventually(() -> assertThat(server.values("s")).hasSize(3));
        origin.collection.deleteOne(new Document("_id", 1));
        Subject.eventually(() -> assertThat(server.values("s")).hasSize(4));

        List<JsonNode> records = server.records("s");
        assertThat(records.get(0).toString()).contains("LONG", "DECIMAL", "DATETIME", "BYTE_ARRAY");
        assertThat(records.get(2).get("value")).hasToString("{\"_id\":1,\"a\":3,\"b\":null}");
        assertThat(records.get(2).get("before")).hasToString("{\"_id\":1,\"a\":1,\"b\":2}");
        assertThat(records.get(2).at("/change/Q_H_TRANSACTION_ID").asText())
                .hasSize(32)
                .isEqualTo(records.get(1).at("/change/Q_H_TRANSACTION_ID").asText());
        assertThat(records.get(3).at("/change/Q_H_OPERATION").asText()).isEqualTo("DELETE");
        assertThat(new DebeziumType()
                        .probe(Configs.of(
                                Connector.MONGODB,
                                origin.relay.port(),
                                null,
                                "root",
                                "r00t-pw",
                                origin.name + ".*",
                                Map.of())))
                .contains("logged in, and found 1 table. Reading the log was not tried");
    }
}
