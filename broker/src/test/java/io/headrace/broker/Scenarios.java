package io.headrace.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What clients expect of any broker. It runs against Headrace and against Kafka. */
abstract class Scenarios {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    abstract String address();

    @ParameterizedTest
    @CsvSource({
        "JAVA, none",
        "JAVA, gzip",
        "JAVA, snappy",
        "JAVA, lz4",
        "JAVA, zstd",
        "KCAT, none",
        "KCAT, gzip",
        "KCAT, snappy",
        "KCAT, lz4",
        "KCAT, zstd",
        "KAFKAJS, none",
        "KAFKAJS, gzip"
    })
    void whatAClientProducesComesBackInOrder(RealClient client, String compression) throws Exception {
        String topic = create(3);
        List<String> lines = lines(0, 2000);

        client.produce(address(), topic, compression, lines);

        List<ConsumerRecord<byte[], byte[]>> messages = new Clients(address()).read(topic);
        assertThat(messages).extracting(ConsumerRecord::partition).contains(0, 1, 2);
        assertThat(byKey(messages.stream()
                        .map(message -> Clients.text(message.key()) + "|" + Clients.text(message.value()) + "|colour="
                                + Clients.text(
                                        message.headers().lastHeader("colour").value()))
                        .toList()))
                .isEqualTo(byKey(consumed(lines)));
    }

    @ParameterizedTest
    @EnumSource
    void twoConsumersShareATopicAndOneTakesOverFromTheOthersCommits(RealClient client) throws Exception {
        String topic = create(4);
        List<String> first = new CopyOnWriteArrayList<>();
        List<String> second = new CopyOnWriteArrayList<>();
        try (Admin admin = new Clients(address()).admin();
                AutoCloseable stays = client.consume(address(), topic, topic, first::add)) {
            try (AutoCloseable leaves = client.consume(address(), topic, topic, second::add)) {
                await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> {
                    ConsumerGroupDescription group = admin.describeConsumerGroups(List.of(topic))
                            .all()
                            .get()
                            .get(topic);
                    assertThat(group.groupState()).isEqualTo(GroupState.STABLE);
                    assertThat(group.members())
                            .extracting(member ->
                                    member.assignment().topicPartitions().size())
                            .containsExactly(2, 2);
                });
                RealClient.JAVA.produce(address(), topic, "none", lines(0, 200));
                await().atMost(PATIENCE).until(() -> first.size() + second.size() >= 200);
                assertThat(List.of(first, second)).noneMatch(List::isEmpty);
            }
            RealClient.JAVA.produce(address(), topic, "none", lines(200, 400));
            await().atMost(PATIENCE).until(() -> first.size() + second.size() >= 400);
        }

        assertThat(byKey(Stream.concat(second.stream(), first.stream()).toList()))
                .isEqualTo(byKey(consumed(lines(0, 400))));
    }

    @ParameterizedTest
    @EnumSource
    void aSeekByTimeFindsTheFirstMessageThatIsLateEnough(RealClient client) throws Exception {
        String topic = create(1);
        long now = System.currentTimeMillis();
        List<Long> offsets = new ArrayList<>();
        try (KafkaProducer<byte[], byte[]> producer = new Clients(address()).producer()) {
            for (long ago : List.of(9000, 3000, 7000, 1000)) {
                offsets.add(producer.send(new ProducerRecord<>(topic, 0, now - ago, null, Clients.bytes("x")))
                        .get()
                        .offset());
            }
        }

        assertThat(client.seek(address(), topic, now - 7000)).isEqualTo(offsets.get(1));
        assertThat(client.seek(address(), topic, now - 2999)).isEqualTo(offsets.get(3));
    }

    @Test
    void anyBytesComeBackAsTheyWere() throws Exception {
        String topic = create(1);
        Random random = new Random(20);
        List<String> texts = List.of(
                "NULL",
                "",
                " ",
                "null",
                "{\"a\": 1}",
                " {\"a\":\n1}\r\n",
                "12 ",
                "{broken}",
                "[1]]",
                "blå",
                "\0x",
                "\uFEFF{}",
                "|");
        List<String> names = List.of(
                "a",
                "b",
                "",
                "timestamp",
                "partition",
                "kafkaMessageKey",
                "kafkaMessageKeyEncoding",
                "kafka.header.partition",
                "_.kafkaValue",
                "Q_H_USER",
                "sdc.operation.type",
                "blå");
        Supplier<byte[]> some = () -> {
            byte[] noise = new byte[random.nextInt(300)];
            random.nextBytes(noise);
            return random.nextInt(5) == 0 ? noise : Clients.bytes(texts.get(random.nextInt(texts.size())));
        };
        List<ProducerRecord<byte[], byte[]>> sent = Stream.generate(() -> new ProducerRecord<>(
                        topic,
                        0,
                        System.currentTimeMillis() - random.nextInt(3) * 1_000_000L,
                        some.get(),
                        some.get(),
                        Stream.<Header>generate(
                                        () -> new RecordHeader(names.get(random.nextInt(names.size())), some.get()))
                                .limit(random.nextInt(4))
                                .toList()))
                .limit(3000)
                .toList();
        List<Long> offsets = new ArrayList<>();
        try (KafkaProducer<byte[], byte[]> producer = new Clients(address()).producer()) {
            for (var answer : sent.stream().map(producer::send).toList()) {
                offsets.add(answer.get().offset());
            }
        }

        List<ConsumerRecord<byte[], byte[]>> messages = new Clients(address())
                .read(topic, "max.partition.fetch.bytes", 5000, "isolation.level", "read_committed");

        assertThat(messages).extracting(ConsumerRecord::offset).isEqualTo(offsets);
        assertThat(messages)
                .extracting(each -> tuple(
                        each.key(),
                        each.value(),
                        each.timestamp(),
                        each.headers().toArray()))
                .isEqualTo(sent.stream()
                        .map(each -> tuple(
                                each.key(),
                                each.value(),
                                each.timestamp(),
                                each.headers().toArray()))
                        .toList());
    }

    @Test
    void aMessageLargerThanAFetchStillArrives() throws Exception {
        String topic = create(2);
        List<String> lines = List.of("a|" + "x".repeat(500_000), "b|small", "c|" + "y".repeat(500_000));
        RealClient.JAVA.produce(address(), topic, "none", lines);

        assertThat(new Clients(address()).read(topic, "max.partition.fetch.bytes", 100, "fetch.max.bytes", 100))
                .extracting(each -> each.value().length)
                .containsExactlyInAnyOrder(500_000, 5, 500_000);
    }

    @Test
    void mistakesGetTheProtocolsErrors() throws Exception {
        String topic = create(1);
        Clients clients = new Clients(address());
        try (Admin admin = clients.admin();
                var producer = clients.producer();
                KafkaConsumer<byte[], byte[]> consumer = clients.consumer("auto.offset.reset", "none")) {
            assertRefused(
                    admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1)))
                            .all(),
                    TopicExistsException.class);
            assertRefused(
                    admin.createTopics(List.of(new NewTopic("copied", 1, (short) 3)))
                            .all(),
                    InvalidReplicationFactorException.class);
            assertRefused(
                    admin.describeTopics(List.of("absent")).allTopicNames(), UnknownTopicOrPartitionException.class);
            assertRefused(admin.deleteConsumerGroups(List.of("absent")).all(), GroupIdNotFoundException.class);
            assertRefused(
                    producer.send(new ProducerRecord<>(
                            topic, 0, System.currentTimeMillis() * 1000, new byte[0], new byte[0])),
                    InvalidTimestampException.class);
            assertRefused(producer.send(new ProducerRecord<>("a b", null)), InvalidTopicException.class);
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            consumer.seek(new TopicPartition(topic, 0), 1_000_000);
            assertThatThrownBy(() -> consumer.poll(PATIENCE)).isInstanceOf(OffsetOutOfRangeException.class);
        }
    }

    static void assertRefused(Future<?> answer, Class<? extends Throwable> error) {
        assertThatThrownBy(answer::get).cause().isInstanceOf(error);
    }

    private String create(int partitions) throws Exception {
        String topic = "t" + UUID.randomUUID();
        try (Admin admin = new Clients(address()).admin()) {
            admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                    .all()
                    .get();
            // Kafka elects a partition's leader a moment after it has answered.
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .until(() -> admin.listOffsets(IntStream.range(0, partitions)
                                            .boxed()
                                            .collect(Collectors.toMap(
                                                    index -> new TopicPartition(topic, index),
                                                    index -> OffsetSpec.latest())))
                                    .all()
                                    .get()
                                    .size()
                            == partitions);
        }
        return topic;
    }

    private static List<String> lines(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(n ->
                        "k" + n % 23 + "|" + (n % 50 == 7 ? "NULL" : n % 2 == 0 ? "{\"n\":" + n + "}" : "line " + n))
                .toList();
    }

    private static List<String> consumed(List<String> lines) {
        return lines.stream().map(line -> line + "|colour=blå").toList();
    }

    private static Map<String, List<String>> byKey(List<String> lines) {
        return lines.stream().collect(Collectors.groupingBy(line -> line.replaceFirst("\\|.*", "")));
    }
}
