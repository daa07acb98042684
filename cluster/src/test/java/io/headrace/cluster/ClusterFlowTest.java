package io.headrace.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.plugins.kafka.Kafka;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Flows that run on Kafka Streams, against a real broker. */
class ClusterFlowTest {
    @RegisterExtension
    static final Kafka kafka = new Kafka();

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aClusterFlowGivesTheSameRecordsAsALocalOne() throws Exception {
        String stages = """
                stages: [{type: split, field: /items, keepParent: true},
                  {type: expression, attributes: {seq: "${record:attribute('Q_H_CHANGE_SEQ')}", day: "${YYYY()}${ss()}", id: "${record:id()}"}, fields: {/twice: "${record:value('/items') * 2}"}},
                  {type: filter, keep: "${record:value('/twice') != 4}"},
                  {type: javascript, script: "sdc.toEvent(sdc.createEvent('seen', 1)); sdc.output.write(sdc.records[0])"}]""".replace('\n', ' ');
        kafka.create("i-in", 1, Map.of());
        kafka.send("i-in", 0, null, "oops");
        start("flows:\n  ship: {from: in, targets: [{type: kafka, BROKERS, topic: i-in}]}\n"
                + "  local: {from: in, " + stages + ", targets: [{type: kafka, BROKERS, topic: i-local}]}\n"
                + "  i: {from: {kafka: {BROKERS, topics: i-in}}, " + stages
                + ", targets: [{type: kafka, BROKERS, topic: i-cluster}]}");
        server.post("in", "{\"items\":[1.10,2,\"x\",3]}", "X-Till", "7");

        for (String topic : List.of("i-local", "i-cluster")) {
            kafka.awaitValues(topic, "{\"items\":1.10,\"twice\":2.2}", "{\"items\":3,\"twice\":6}");
        }
        for (int i = 0; i < 2; i++) {
            Map<String, String> onCluster =
                    Kafka.headers(kafka.read("i-cluster").get(i));
            onCluster.keySet().removeAll(Set.of("topic", "partition", "offset", "timestamp"));
            assertThat(onCluster).isEqualTo(Kafka.headers(kafka.read("i-local").get(i)));
        }
        assertThat(kafka.values("errors.i")).containsExactly("oops", "{\"items\":[1.10,2,\"x\",3]}");
        assertThat(kafka.read("errors.i"))
                .extracting(message -> Kafka.headers(message).get("errorCode"))
                .containsExactly("JSON_SYNTAX", server.errorCodes("local").get(0));
        assertThat(kafka.read("events.i"))
                .extracting(message -> Kafka.headers(message).get("sdc.event.type"))
                .containsExactly("seen", "seen");
        assertThat(server.flow("i").get("partitions").toString()).isEqualTo("[\"i-in-0\"]");
        assertThat(server.control("i/pause").outcome()).isEqualTo("409 FLOW_CONFLICT");
        assertThat(server.get("/v1/errors?id=i").body()).contains("cluster flow", "errors.i");
    }

    @Test
    void aClusterFlowStopsAtABadRecordIfToldToAndAtDeletedMessages() throws Exception {
        kafka.create("j", 1, Map.of());
        kafka.send("j", 0, null, "1");
        String config =
                "flows: {j: {from: {kafka: {BROKERS, topics: j}}, targets: [{type: kafka, BROKERS, topic: j-out, onError: stop, preconditions: \"${record:value('/') == 1}\"}]}}";
        start(config);
        kafka.awaitValues("j-out", "1");
        kafka.send("j", 0, null, "2");
        assertThat(server.awaitState("j", "stopped")).contains("Topic j, partition 0, offset 1 fails", "COMMON_0001");

        server.stop();
        kafka.admin
                .deleteRecords(Map.of(new TopicPartition("j", 0), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();
        assertThat(start(config).awaitState("j", "stopped")).contains("deleted messages", "j-0=1", "headrace-j");
    }

    @Test
    void checkExplainsWhatCannotRunOnTheCluster() {
        assertThatThrownBy(
                        () -> start(
                                "flows: {f: {from: {kafka: {BROKERS, topics: a}}, start: 5, maxLag: 1h, targets: [{type: stdout},"
                                        + " {type: kafka, brokers: '127.0.0.1:1', topic: b}, {id: c, type: kafka, BROKERS, topic: a}]}}"))
                .hasMessageContainingAll(
                        "flows.f.start",
                        "flows.f.maxLag",
                        "stdout target cannot share",
                        "cannot span clusters",
                        "go round for ever");
    }

    private LocalServer start(String config) throws IOException {
        return server.start(kafka.fill(config));
    }
}
