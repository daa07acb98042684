package io.headrace.plugins.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Project;
import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real broker in a process of its own, for a static {@code RegisterExtension} field. It also listens with SASL over TLS, and behind a proxy. */
public final class Kafka implements BeforeAllCallback, AfterAllCallback {
    /** The request that ends a transaction, whose kind follows its length. */
    private static final String END_TXN = "\0\32";

    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d,SAFE://127.0.0.1:%3$d,PROXIED://127.0.0.1:%4$d
            advertised.listeners=PLAINTEXT://127.0.0.1:%1$d,SAFE://127.0.0.1:%3$d,PROXIED://127.0.0.1:%5$d
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SAFE:SASL_SSL,PROXIED:PLAINTEXT
            controller.quorum.voters=1@127.0.0.1:%2$d
            controller.listener.names=CONTROLLER
            sasl.enabled.mechanisms=PLAIN
            listener.name.safe.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_till="sesame";
            ssl.keystore.type=PEM
            ssl.keystore.location=both.pem
            log.dirs=logs
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            transaction.abort.timed.out.transaction.cleanup.interval.ms=1000
            group.initial.rebalance.delay.ms=0
            broker.session.timeout.ms=60000
            broker.heartbeat.interval.ms=500
            """;

    private static final String CONTROLLER_ALONE = """
            process.roles=controller
            listeners=CONTROLLER://127.0.0.1:%1$d
            advertised.listeners=CONTROLLER://127.0.0.1:%1$d
            broker.session.timeout.ms=1000
            """;

    public Admin admin;
    public Relay proxy;

    private final int[] ports = new int[4];
    private KafkaProducer<byte[], byte[]> producer;
    private Path folder;
    private Process process;

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        Needs.program("openssl");
        folder = Files.createTempDirectory("headrace-kafka");
        for (int i = 0; i < ports.length; i++) {
            ports[i] = Relay.freePort();
        }
        proxy = new Relay(ports[3], text -> text.startsWith(END_TXN, 4));
        Files.writeString(
                folder.resolve("server.properties"),
                SETTINGS.formatted(ports[0], ports[1], ports[2], ports[3], proxy.port()));
        assertThat(run(
                                "sh",
                                "-c",
                                "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=kafka -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem && cat key.pem cert.pem > both.pem")
                        .waitFor())
                .isZero();
        assertThat(java(
                                "kafka.tools.StorageTool",
                                "format",
                                "-c",
                                "server.properties",
                                "--cluster-id=" + Uuid.randomUuid())
                        .waitFor())
                .as(this::log)
                .isZero();
        start();
        admin = Admin.create(Map.of("bootstrap.servers", address()));
        producer = producer(Map.of("linger.ms", 0));
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        if (folder == null) {
            return; // The tests were skipped.
        }
        kill();
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        proxy.close();
        Project.delete(folder);
    }

    /**
     * Kills the broker and starts it again. In between, the controller runs alone until it has fenced the dead broker.
     * Otherwise Kafka 4.4 lets the new process end transactions before it is fenced, drops their markers when that happens,
     * and can leave a transaction open for ever in a partition.
     */
    public void crashAndRestart() throws IOException {
        kill();
        Files.writeString(
                folder.resolve("controller.properties"),
                Files.readString(folder.resolve("server.properties")) + CONTROLLER_ALONE.formatted(ports[1]));
        process = java("kafka.Kafka", "controller.properties");
        awaitLog("Fencing broker 1");
        process.destroy();
        process.onExit().join();
        start();
    }

    private void start() throws IOException {
        process = java("kafka.Kafka", "server.properties");
        awaitLog("Kafka Server started");
    }

    private void awaitLog(String text) {
        await().atMost(Duration.ofMinutes(3)).until(() -> log().contains(text) || !process.isAlive());
        assertThat(process.isAlive()).as(this::log).isTrue();
    }

    private void kill() {
        process.destroyForcibly().onExit().join();
    }

    public String address() {
        return "127.0.0.1:" + ports[0];
    }

    /** Puts its address in place of BROKERS. */
    public String fill(String config) {
        return config.replace("BROKERS", "brokers: '" + address() + "'");
    }

    /** The keys for its listener with SASL over TLS. */
    public String secured(String password) {
        return ("brokers: '127.0.0.1:%d', properties: {security.protocol: SASL_SSL, sasl.mechanism: PLAIN, ssl.truststore.type: PEM, ssl.truststore.location: '%s',"
                        + " sasl.jaas.config: 'org.apache.kafka.common.security.plain.PlainLoginModule required username=\"till\" password=\"%s\";'}")
                .formatted(ports[2], folder.resolve("cert.pem"), password);
    }

    public void create(String topic, int partitions, Map<String, String> configs) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(configs)))
                .all()
                .get();
        await().ignoreExceptions()
                .until(() -> producer.partitionsFor(topic).size() == partitions
                        && end(new TopicPartition(topic, partitions - 1)) == 0);
    }

    public KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(more);
        settings.put("bootstrap.servers", address());
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Key and value are text, bytes or null. The headers are names and values by turns. */
    public void send(String topic, int partition, Object key, Object value, String... headers) throws Exception {
        ProducerRecord<byte[], byte[]> message = new ProducerRecord<>(topic, partition, bytes(key), bytes(value));
        for (int i = 0; i < headers.length; i += 2) {
            message.headers().add(headers[i], bytes(headers[i + 1]));
        }
        producer.send(message).get();
    }

    /** What is committed now, partition by partition. */
    public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        address(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        10,
                        "allow.auto.create.topics",
                        false),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(each -> new TopicPartition(topic, each.partition()))
                    .toList());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            List<ConsumerRecord<byte[], byte[]>> messages = new ArrayList<>();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(50)).forEach(messages::add);
            }
            messages.sort(Comparator.comparing(ConsumerRecord::partition));
            return messages;
        }
    }

    public List<String> values(String topic) {
        return read(topic).stream()
                .map(message -> new String(message.value(), UTF_8))
                .toList();
    }

    public void awaitValues(String topic, String... expected) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(values(topic)).containsExactly(expected));
    }

    public static Map<String, String> headers(ConsumerRecord<?, ?> message) {
        return Stream.of(message.headers().toArray())
                .collect(Collectors.toMap(Header::key, header -> new String(header.value(), UTF_8)));
    }

    private long end(TopicPartition partition) throws Exception {
        return admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private static byte[] bytes(Object given) {
        return given instanceof String text ? text.getBytes(UTF_8) : (byte[]) given;
    }

    private Process java(String... arguments) throws IOException {
        return run(Stream.concat(
                        Stream.of(
                                System.getProperty("java.home") + "/bin/java",
                                "-Xmx512m",
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1",
                                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                                "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
                                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.controller.ReplicationControlManager=info",
                                "-cp",
                                System.getProperty("java.class.path")),
                        Stream.of(arguments))
                .toArray(String[]::new));
    }

    private Process run(String... command) throws IOException {
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    private String log() {
        try {
            return Files.readString(folder.resolve("log"), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
