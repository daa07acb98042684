package io.headrace.plugins.kafka;

import static io.headrace.rig.Web.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headrace.engine.io.Documents;
import io.headrace.rig.Project;
import io.headrace.rig.Web;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The source and the target, against a real broker. Each test has topics of its own. */
class KafkaTest {
    @RegisterExtension
    static final Kafka kafka = new Kafka();

    private static final String UPDATE = "{\"op\":\"u\",\"before\":{\"id\":1,\"n\":1},\"after\":{\"id\":1,\"n\":2},"
            + "\"source\":{\"connector\":\"postgresql\",\"schema\":\"s\",\"table\":\"t\",\"txId\":7,\"lsn\":9,\"ts_ms\":1798191000000}}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @RegisterExtension
    final Web web = new Web();

    @Test
    void theSourceGivesAttributesAndColumnsAndResumesFromItsOwnOffsets() throws Exception {
        kafka.create("a1", 2, Map.of());
        kafka.send(
                "a1",
                1,
                "k",
                "{\"n\":1}",
                "trace",
                "t",
                "offset",
                "theirs",
                "targetDirectory",
                "/etc",
                "api-key",
                "hidden");
        kafka.send("a1", 0, null, "{\"other\":true}");
        String config = "sources: {k: {type: kafka, BROKERS, pattern: 'a\\d', partitions: [1], landingColumns: true}}";
        start(config)
                .awaitValues(
                        "k",
                        "{\"n\":1,\"hdr__kafka_topic\":\"a1\",\"hdr__kafka_partition\":1,\"hdr__kafka_offset\":0,\"hdr__kafka_key\":\"aw==\","
                                + "\"hdr__kafka_headers\":\"{\\\"trace\\\":\\\"t\\\",\\\"offset\\\":\\\"theirs\\\",\\\"targetDirectory\\\":\\\"/etc\\\"}\"}");
        assertThat(((ObjectNode) server.records("k").get(0).get("attributes"))
                        .without("timestamp")
                        .toString())
                .isEqualTo(
                        "{\"trace\":\"t\",\"offset\":\"0\",\"topic\":\"a1\",\"partition\":\"1\",\"kafka.header.offset\":\"theirs\",\"kafkaMessageKey\":\"k\"}");

        server.stop();
        kafka.send("a1", 1, null, "[2]");
        kafka.create("a2", 2, Map.of());
        kafka.send("a2", 1, null, "3");
        assertThat(server.drain()).isTrue();
        assertThat(start("").values("k").stream().skip(1)).containsExactlyInAnyOrder("[2]", "3");
    }

    @Test
    void aMessageThatCannotBeReadBecomesAnErrorRecordAndAbortedOnesAreLeftOut() throws Exception {
        kafka.create("b", 1, Map.of());
        kafka.send("b", 0, null, "1 {");
        kafka.send("b", 0, null, new byte[] {(byte) 0xFF, 0});
        kafka.send("b", 0, "gone", null);
        kafka.send("b", 0, null, "2", "headrace.origin", "1 CHANGE 1 1 s http", "Q_H_OPERATION", "EXPLODE");
        try (KafkaProducer<byte[], byte[]> other = kafka.producer(Map.of("transactional.id", "b"))) {
            other.initTransactions();
            other.beginTransaction();
            other.send(new ProducerRecord<>("b", "3".getBytes(UTF_8))).get();
            other.abortTransaction();
        }
        kafka.send("b", 0, null, "\uFEFF{\r\n\"n\": 4}\r\n");

        start("sources: {k: {type: kafka, BROKERS, topics: [b], stream: s}}").awaitValues("s", "{\"n\":4}");
        assertThat(server.values("errors.k"))
                .containsExactly("{\"text\":\"1 {\"}", "{\"bytes\":\"/wA=\"}", "{\"text\":\"2\"}");
        assertThat(server.records("errors.k"))
                .extracting(error -> error.at("/attributes/offset").asText())
                .containsExactly("0", "1", "3");
        assertThat(server.records("errors.k")
                        .get(1)
                        .at("/internal/errorMessage")
                        .asText())
                .contains("Topic b, partition 0, offset 1");
    }

    @Test
    void anSdcRecordComesBackWithItsTypesAndAttributes() throws Exception {
        kafka.create("sdc", 1, Map.of());
        start("""
                sources: {http: {type: http}, k: {type: kafka, BROKERS, topics: sdc, format: sdc}}
                flows:
                  out:
                    from: in
                    stages: [{type: expression, attributes: {colour: blå}, fields: {/at: "${time:millisecondsToDateTime(1000)}"}}]
                    targets: [{type: kafka, BROKERS, topic: sdc, format: sdc, attributes: false}]
                  back:
                    from: k
                    stages: [{type: expression, fields: {/at: "${record:type('/at')}", /colour: "${record:attribute('colour')}"}}]
                    targets: [{type: stream, stream: back}]
                """).post("in", "{\"n\":1}");
        server.awaitValues("back", "{\"n\":1,\"at\":\"DATETIME\",\"colour\":\"blå\"}");
        assertThat(kafka.read("sdc").get(0).value()).startsWith(0xA1, '{');
    }

    @Test
    void debeziumsKeysComeFromTheMessageKey() throws Exception {
        kafka.create("c", 1, Map.of());
        kafka.send("c", 0, "{\"schema\":{},\"payload\":{\"id\":1}}", UPDATE);
        kafka.send("c", 0, "{\"id\":1}", "{\"op\":\"?\"}");
        kafka.send("c", 0, "{\"n\":2}", UPDATE);

        start("sources: {k: {type: kafka, BROKERS, topics: c, envelope: debezium}}")
                .awaitValues("k", "{\"id\":1,\"n\":2}", "{\"id\":1,\"n\":2}");
        assertThat(server.records("k"))
                .extracting(record -> Json.parse(record.at("/attributes/jdbc.primaryKeySpecification")
                                .asText())
                        .fieldNames()
                        .next())
                .containsExactly("id", "n");
        assertThat(server.errorCodes("k")).containsExactly("ENVELOPE_INVALID");
    }

    @Test
    void deletedMessagesStopTheSourceUntilItIsToldToGoOn() throws Exception {
        kafka.create("d", 1, Map.of());
        kafka.send("d", 0, null, "1");
        String config = "sources: {k: {type: kafka, BROKERS, topics: d%s}}";
        start(config.formatted("")).awaitValues("k", "1");
        server.stop();
        kafka.send("d", 0, null, "2");
        kafka.send("d", 0, null, "3");
        kafka.admin
                .deleteRecords(Map.of(new TopicPartition("d", 0), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();

        assertThat(start(config.formatted("")).awaitStalled("k")).contains("Offset 1 of d-0", "skipDeleted");
        start(config.formatted(", skipDeleted: true")).awaitValues("k", "1", "3");
        assertThat(server.values("events.k"))
                .containsExactly("{\"topic\":\"d\",\"partition\":0,\"offset\":1,\"resumed-at\":2}");

        server.stop();
        kafka.admin.deleteTopics(List.of("d")).all().get();
        await().ignoreExceptions().untilAsserted(() -> kafka.create("d", 1, Map.of()));
        assertThat(start(config.formatted("")).awaitStalled("k")).contains("deleted and made again");
    }

    @Test
    void whatTheTargetWritesTheSourceRestoresOverSaslAndTls() throws Exception {
        String keys = kafka.secured("sesame");
        start("sources: {k: {type: kafka, " + keys
                + ", topics: e, stream: back}}\nflows: {f: {from: in, stages: [{type: convert, fields: {/n: decimal}}],"
                + " targets: [{type: stream, stream: local}, {type: kafka, " + keys
                + ", topic: e, key: \"${record:value('/id')}\"}]}}");
        server.post("in?envelope=debezium&keys=id", UPDATE + UPDATE.replace("\"u\"", "\"r\""), "X-Till", "7");
        server.post("in", "{\"id\":1,\"n\":1.50}");
        server.awaitValues("back", "{\"id\":1,\"n\":2}", "{\"id\":1,\"n\":2}", "{\"id\":1,\"n\":1.50}");

        for (int i = 0; i < 3; i++) {
            JsonNode sent = server.records("in").get(i);
            JsonNode back = server.records("back").get(i);
            sent.get("attributes")
                    .properties()
                    .forEach(each -> assertThat(back.get("attributes").get(each.getKey()))
                            .isEqualTo(each.getValue()));
            assertThat(back.at("/attributes/headrace.changeSeq").asText())
                    .isEqualTo(sent.at("/change/Q_H_CHANGE_SEQ").asText());
            assertThat(back.at("/attributes/headrace.journal"))
                    .isEqualTo(server.get("/v1/status").json().at("/journal/id"));
            assertThat(((ObjectNode) back.get("change"))
                            .without("Q_H_CHANGE_SEQ")
                            .toString())
                    .isEqualTo(((ObjectNode) sent.get("change"))
                            .without("Q_H_CHANGE_SEQ")
                            .toString());
            assertThat(back.get("before")).isEqualTo(sent.get("before"));
            assertThat(back.at("/fieldTypes/~1n").asText()).isEqualTo("DECIMAL");
        }
        assertThat(start("sources: {k: {type: kafka, " + kafka.secured("hidden") + ", topics: e}}")
                        .awaitStalled("k"))
                .contains("credentials")
                .doesNotContain("hidden");
    }

    @Test
    void recordsThatATopicWouldRefuseBecomeErrors() throws Exception {
        kafka.create("f-small", 1, Map.of("max.message.bytes", "4000", "cleanup.policy", "compact"));
        start(
                        "flows: {f: {from: in, targets: [{type: kafka, BROKERS, topic: \"f-${record:value('/t')}\", key: \"${record:value('/k')}\"}]}}")
                .post(
                        "in",
                        "{\"t\":\"small\"} {\"t\":\"a b\"} {\"t\":\"small\",\"k\":\"" + "x".repeat(4000)
                                + "\"} {\"t\":\"small\",\"k\":1}");

        kafka.awaitValues("f-small", "{\"t\":\"small\",\"k\":1}");
        assertThat(server.errorCodes("f"))
                .containsExactly("KAFKA_KEY_MISSING", "KAFKA_TOPIC_INVALID", "KAFKA_MESSAGE_TOO_LARGE");
    }

    @Test
    void aCommitWhoseAnswerIsLostAndAnOldWriterThatWakesRepeatNothing() throws Exception {
        kafka.create("g", 1, Map.of());
        String config = "flows: {f: {from: in, targets: [{type: kafka, brokers: '127.0.0.1:" + kafka.proxy.port()
                + "', topic: g}]}}";
        start(config).post("in", "1");
        server.awaitDelivered("f");
        kafka.proxy.dropNextReply();
        server.post("in", "2");
        await().until(kafka.proxy::hasDropped);
        String id =
                "headrace/" + server.get("/v1/status").json().at("/journal/id").asText() + "/f/kafka";
        server.stop();

        try (KafkaProducer<byte[], byte[]> old = kafka.producer(Map.of("transactional.id", id))) {
            old.initTransactions();
            old.beginTransaction();
            old.send(new ProducerRecord<>("g", "3".getBytes(UTF_8))).get();
            start(config).post("in", "3");
            server.awaitDelivered("f");
            assertThatThrownBy(old::commitTransaction).isInstanceOf(KafkaException.class);
        }
        kafka.awaitValues("g", "1", "2", "3");
        assertThat(server.control("f/rewind?to=3").status()).isEqualTo(200);
        kafka.awaitValues("g", "1", "2", "3", "3");
    }

    /** The registry here answers as the published API says. It is not a real one. */
    @Test
    void avroGoesBothWaysInTheRegistrysWireFormat() throws Exception {
        String schema = "{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"n\",\"type\":\"int\"}]}";
        web.handler = request -> switch (request.target()) {
            case "/subjects/h-value/versions" ->
                json(200, Json.parse(request.body()).get("schema").asText().equals(schema) ? "{\"id\":258}" : "{}");
            case "/schemas/ids/258" -> json(200, Documents.write(Map.of("schema", schema)));
            default -> json(404, "{\"error_code\":40403,\"message\":\"Schema not found\"}");
        };
        kafka.create("h", 1, Map.of());
        kafka.send("h", 0, null, new byte[] {0, 0, 0, 0, 9, 2});
        kafka.send("h", 0, new byte[] {0, 0, 0, 1, 2, 2}, new byte[] {0, 0, 0, 1, 2, 3});
        start(web.fill("sources: {k: {type: kafka, BROKERS, topics: h, registry: {url: WEB}}}\n"
                        + "flows: {f: {from: in, targets: [{type: kafka, BROKERS, topic: h, registry: {url: WEB}, schema: '"
                        + schema + "'}]}}"))
                .post("in", "{\"n\":5} {\"n\":\"x\"}");

        server.awaitValues("k", "{\"n\":-2}", "{\"n\":5}");
        assertThat(kafka.read("h").get(2).value()).containsExactly(0, 0, 0, 1, 2, 10);
        assertThat(server.records("k").get(0).at("/attributes/kafkaMessageKey").asText())
                .isEqualTo("{\"n\":1}");
        assertThat(server.errorCodes("k")).containsExactly("AVRO_INVALID");
        assertThat(server.errorCodes("f")).hasSize(1);
    }

    @Test
    void brokersThatAreDownStallOnlyWhatUsesThem() throws Exception {
        String down = "brokers: '127.0.0.1:" + Relay.freePort() + "'";
        start("sources: {k: {type: kafka, " + down + ", topics: x}}\nflows: {a: {from: in, targets: [{type: kafka, "
                        + down + ", topic: x}]}, b: {from: in, targets: [{type: stream, stream: out}]}}")
                .post("in", "1");

        server.awaitValues("out", "1");
        assertThat(server.awaitState("a", "retrying")).contains("Kafka at 127.0.0.1", "brokers are up");
        assertThat(server.awaitStalled("k")).contains("brokers are up");
        assertThat(server.get("/v1/status").json().at("/warnings/sources").asText())
                .contains("Not reading: k.");
    }

    @Test
    void checkExplainsMistakesInTheClientsProperties() {
        assertThatThrownBy(() ->
                        start("sources: {k: {type: kafka, BROKERS, topics: a, properties: {security.protocol: TLS}}}"))
                .hasMessageContainingAll("sources.k", "security.protocol");
        assertThatThrownBy(() ->
                        start("sources: {k: {type: kafka, BROKERS, topics: a, properties: {securty.protocol: SSL}}}"))
                .hasMessageContaining("Did you mean 'security.protocol'?");
        assertThatThrownBy(() -> start(
                        "sources: {k: {type: kafka, BROKERS, topics: a, properties: {security.protocol: SASL_SSL}}}"))
                .hasMessageContaining("sasl.jaas.config");
    }

    /** Headers as version 1 wrote them, which every later release must read. Never change them. */
    @Test
    void versionOneStaysReadable() throws Exception {
        kafka.create("v1", 1, Map.of());
        kafka.send(
                "v1",
                0,
                null,
                "{\"d\":\"2026-12-25\"}",
                "headrace.origin",
                "1 CHANGE 42 1798191000000000 shop pg",
                "headrace.journal",
                "j",
                "Q_H_OPERATION",
                "DELETE",
                "Q_H_TIMESTAMP",
                "2026-12-25T09:30:00.000001Z",
                "headrace.before",
                "{\"d\":null}",
                "headrace.fields",
                "{\"/d\":{\"\":\"DATE\",\"unit\":\"day\"}}");
        start("sources: {k: {type: kafka, BROKERS, topics: v1}}").awaitValues("k", "{\"d\":\"2026-12-25\"}");

        assertThat(server.records("k").get(0).toString())
                .contains(
                        "\"Q_H_OPERATION\":\"DELETE\"",
                        "09:30:00.000001Z",
                        "\"before\":{\"d\":null}",
                        "{\"/d\":\"DATE\"}",
                        "{\"unit\":\"day\"}");
    }

    /** The fixture's source has read two messages and its target has delivered them. Never regenerate it. */
    @Test
    void storedOffsetsAndPositionsOfVersionOneAreHonoured() throws Exception {
        Path fixture = Project.ROOT.resolve("plugins/kafka/src/test/fixtures/kafka-v1");
        Project.copy(fixture, server.folder());
        kafka.create("old", 1, Map.of());
        kafka.send(
                "headrace-positions",
                0,
                Files.readString(fixture.resolve("position.key")),
                Files.readString(fixture.resolve("position.json")));
        start(Files.readString(fixture.resolve("flows.yaml"))).post("k", "3");

        assertThat(server.awaitStalled("k")).contains("Topic old is not the one whose offsets are stored");
        kafka.awaitValues("old-out", "3");
    }

    private LocalServer start(String config) throws IOException {
        return server.start(kafka.fill(config));
    }
}
