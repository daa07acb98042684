package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.plugins.kafka.Kafka;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The {@code kafka} source beside a consumer with the same settings, which syncs after each poll. */
final class KafkaTrial extends SourceTrial {
    private static final String TOPIC = "orders";

    private final Kafka kafka = new Kafka();

    KafkaTrial(int count) throws Exception {
        super(count);
        kafka.beforeAll(null);
        try {
            kafka.create(TOPIC, 1, Map.of());
            try (KafkaProducer<byte[], byte[]> producer = kafka.producer(Map.of("batch.size", 256 << 10))) {
                for (String order : Orders.first(count)) {
                    var unused = producer.send(new ProducerRecord<>(TOPIC, order.getBytes(UTF_8)));
                }
            }
        } catch (Exception e) {
            close();
            throw e;
        }
    }

    @Override
    String keys() {
        return "type: kafka, brokers: '" + kafka.address() + "', topics: [" + TOPIC + "]";
    }

    @Override
    void read(SyncedLog log) throws IOException {
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        kafka.address(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "max.poll.records",
                        2000,
                        "fetch.max.bytes",
                        8 << 20,
                        "receive.buffer.bytes",
                        -1,
                        "enable.metrics.push",
                        false),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(List.of(new TopicPartition(TOPIC, 0)));
        for (int taken = 0; taken < count; log.sync()) {
            for (ConsumerRecord<byte[], byte[]> message : consumer.poll(Duration.ofMillis(250))) {
                log.add(message.value());
                taken++;
            }
        }
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    @Override
    public void close() throws IOException {
        kafka.afterAll(null);
    }
}
