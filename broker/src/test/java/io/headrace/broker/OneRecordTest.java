package io.headrace.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.plugins.kafka.Kafka;
import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a Kafka client produces is a record to the rest of the server, and every other record is a message. */
class OneRecordTest {
    private static final String SOURCES = "sources: {kafka: {type: kafka-server, listen: 0%s}, http: {type: http}}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aJsonValueIsARecordAndAnyOtherIsBytes() throws Exception {
        server.start(
                SOURCES.formatted(""),
                "flows: {f: {from: s, stages: [{type: filter, keep: \"${record:attribute('colour') == 'blå'}\"}], targets: [{type: stream, stream: t}]}}");

        RealClient.JAVA.produce(clients().address(), "s", "none", List.of("a| {\"n\":1}\r", "b|hi", "c|NULL"));

        server.awaitValues("t", "{\"n\":1}", "{\"bytes\":\"aGk=\"}", "null");
        assertThat(server.records("s").get(0).get("attributes").properties())
                .extracting(each -> each.getKey() + "=" + each.getValue().asText())
                .contains("kafkaMessageKey=a", "colour=blå", "partition=0");
        assertThat(clients().read("t"))
                .extracting(each -> Clients.text(each.key()))
                .containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void credentialsAreNeverStoredAndOnlyATrustedHeaderIsActedOn(boolean isTrusted) throws Exception {
        server.start(SOURCES.formatted(", trustHeaders: " + isTrusted));
        try (var producer = clients().producer()) {
            producer.send(new ProducerRecord<>(
                            "s",
                            0,
                            (byte[]) null,
                            Clients.bytes("{}"),
                            Stream.of("Authorization", "sdc.operation.type", "Q_H_USER")
                                    .<Header>map(name -> new RecordHeader(
                                            name, Clients.bytes(name.startsWith("A") ? "sesame" : "2")))
                                    .toList()))
                    .get();
        }

        JsonNode attributes = server.records("s").get(0).get("attributes");
        assertThat(attributes.has("sdc.operation.type")).isEqualTo(isTrusted);
        assertThat(attributes.toString()).doesNotContain("sesame", "Q_H_USER");
        assertThat(clients().read("s").get(0).headers())
                .extracting(Header::key)
                .containsExactly("sdc.operation.type", "Q_H_USER");
    }

    @Test
    void aRecordSentOverHttpHasItsSequenceAsOffsetAndItsAttributesAsHeaders() throws IOException {
        server.start(SOURCES.formatted(""));
        server.post("s", "{\"n\":1}", "X-Till", "7");
        server.post("other", "1\n2\n3");
        server.post("s", "{\"n\":2}");

        List<ConsumerRecord<byte[], byte[]>> messages = clients().read("s");

        assertThat(messages)
                .extracting(ConsumerRecord::offset, each -> Clients.text(each.value()))
                .containsExactly(tuple(1L, "{\"n\":1}"), tuple(5L, "{\"n\":2}"));
        assertThat(Kafka.headers(messages.get(0)))
                .containsEntry("x-till", "7")
                .containsEntry("Q_H_OPERATION", "INSERT")
                .containsKey("Q_H_CHANGE_SEQ");
    }

    @Test
    void aKeyHasTheJavaProducersPartitionAndANewRuleMovesNoOldRecord() throws IOException {
        String rule = "streams: {s: {partitions: %d, partitionKey: \"${record:value('/k')}\"}}";
        String body = IntStream.range(0, 60)
                .mapToObj(n -> "{\"k\":\"" + "blå".repeat(n % 5) + n + "\"}\n")
                .collect(Collectors.joining());
        server.start(SOURCES.formatted(""), rule.formatted(5)).post("s", body);
        server.start(SOURCES.formatted(""), rule.formatted(2)).post("s", body);
        server.start(SOURCES.formatted("")).post("s", body);

        assertThat(clients().read("s"))
                .hasSize(180)
                .allSatisfy(message -> assertThat(message.partition())
                        .isEqualTo(
                                message.offset() > 120
                                        ? 0
                                        : Utils.toPositive(Utils.murmur2(message.key()))
                                                % (message.offset() > 60 ? 2 : 5)));
    }

    @Test
    void theAnswerWaitsForTheDiskWhateverAcksAsks() throws Exception {
        server.start(SOURCES.formatted(""), "journal: {durability: os}");
        try (var producer = clients().producer("acks", "1")) {
            producer.partitionsFor("s");
            server.disk.stall();
            Future<?> answer = producer.send(new ProducerRecord<>("s", Clients.bytes("1")));
            server.disk.awaitStalled();
            assertThatThrownBy(() -> answer.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);
            server.disk.release();
            answer.get();
        }
        try (var producer = clients().producer("acks", "0")) {
            producer.send(new ProducerRecord<>("s", Clients.bytes("2"))).get();
            server.awaitValues("s", "1", "2");
        }
    }

    @Test
    void aProducerRetriesThroughAFullDiskAndKeepsItsOrder() throws Exception {
        server.start(SOURCES.formatted(""));
        server.disk.leaveFree(0);
        await().until(() -> server.post("other", "1").status() != 200);
        List<String> values =
                IntStream.range(0, 200).mapToObj(Integer::toString).toList();
        try (var producer = clients().producer("batch.size", 100)) {
            List<? extends Future<?>> answers = values.stream()
                    .map(value -> producer.send(new ProducerRecord<>("s", Clients.bytes(value))))
                    .toList();
            await().ignoreExceptions()
                    .until(() ->
                            server.metric("headrace_source_refusals_total{source=\"kafka\",code=\"NO_SPACE\"}") > 0);
            server.disk.leaveFree(1L << 40);
            for (Future<?> answer : answers) {
                answer.get();
            }
        }

        assertThat(server.values("s")).isEqualTo(values);
    }

    @Test
    void aStreamBeyondTheLimitFailsNoOtherStreamsMessages() throws Exception {
        server.start(SOURCES.formatted(""), "limits: {streams: 1}").post("s", "1");
        try (var producer = clients().producer("linger.ms", 200)) {
            List<String> topics = List.of("a", "s", "z");
            topics.forEach(producer::partitionsFor);
            var answers = topics.stream()
                    .map(topic -> producer.send(new ProducerRecord<>(topic, Clients.bytes("2"))))
                    .toList();
            Scenarios.assertRefused(answers.get(0), PolicyViolationException.class);
            answers.get(1).get();
        }

        assertThat(server.values("s")).containsExactly("1", "2");
    }

    /** The fixture has a created topic, a partition rule, a group that holds retention, and messages in each stored form. */
    @Test
    void opensWhatVersion1Stored() throws Exception {
        Project.copy(Project.ROOT.resolve("broker/src/test/fixtures/messages-v1"), server.folder());
        server.start(SOURCES.formatted(""));

        assertThat(clients().read("s"))
                .extracting(each ->
                        each.partition() + " " + Arrays.toString(each.key()) + " " + Clients.text(each.value()) + " "
                                + Stream.of(each.headers().toArray())
                                        .limit(2)
                                        .map(header -> header.key() + "=" + Clients.text(header.value()))
                                        .toList())
                .contains("1 [107] {\"n\":1}  [colour=red]", "1 [-1] NULL [a=1, a=2]", "2 null text []")
                .anyMatch(each -> each.startsWith("0 [98, 111, 98] {\"k\":\"bob\"}"));
        assertThat(server.get("/v1/groups").json().at("/groups/g").toString())
                .contains("\"holdsRetention\":true", "\"offsets\":[2,2,2]", "\"waitingRecords\":3");
        try (var producer = clients().producer()) {
            assertThat(producer.partitionsFor("created")).hasSize(4);
        }
    }

    @Test
    void whatIsNotOfferedIsRefused() throws Exception {
        server.start(SOURCES.formatted(""), "streams: {fixed: {partitions: 3}}", "limits: {attributeBytes: 1KiB}");
        try (Admin admin = clients().admin();
                var transactional = clients().producer("transactional.id", "t");
                var producer = clients().producer()) {
            assertThatThrownBy(transactional::initTransactions)
                    .isInstanceOf(TransactionalIdAuthorizationException.class);
            Scenarios.assertRefused(admin.deleteTopics(List.of("s")).all(), UnsupportedVersionException.class);
            Scenarios.assertRefused(
                    admin.createTopics(List.of(
                                    new NewTopic("s", 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                            .all(),
                    InvalidConfigurationException.class);
            Scenarios.assertRefused(
                    admin.createTopics(List.of(new NewTopic("fixed", 2, (short) 1)))
                            .all(),
                    InvalidPartitionsException.class);
            Scenarios.assertRefused(
                    producer.send(new ProducerRecord<>("errors.http", null)), InvalidTopicException.class);
            Scenarios.assertRefused(
                    producer.send(new ProducerRecord<>("s", new byte[2000], null)), InvalidRecordException.class);
            producer.send(new ProducerRecord<>("s", Clients.bytes("1"))).get();
        }

        assertThat(server.values("s")).containsExactly("1");
    }

    private Clients clients() {
        return new Clients(server.address("kafka").toString());
    }
}
