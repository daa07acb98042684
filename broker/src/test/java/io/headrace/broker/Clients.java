package io.headrace.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's Java clients for one broker. Settings are names and values by turns. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Clients(String address, Object... settings) {
    Admin admin() {
        return Admin.create(with());
    }

    KafkaProducer<byte[], byte[]> producer(Object... more) {
        return new KafkaProducer<>(with(more), new ByteArraySerializer(), new ByteArraySerializer());
    }

    KafkaConsumer<byte[], byte[]> consumer(Object... more) {
        Map<String, Object> all = with(more);
        all.putIfAbsent("auto.offset.reset", "earliest");
        all.putIfAbsent("fetch.max.wait.ms", 20);
        return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Every message of a topic, partition by partition. It ends only if each partition's position reaches its end. */
    List<ConsumerRecord<byte[], byte[]>> read(String topic, Object... more) {
        List<ConsumerRecord<byte[], byte[]>> messages = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> consumer = consumer(more)) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(each -> new TopicPartition(topic, each.partition()))
                    .toList());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            await().pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .atMost(Duration.ofSeconds(60))
                    .until(() -> {
                        consumer.poll(Duration.ofMillis(20)).forEach(messages::add);
                        return ends.keySet().stream().allMatch(each -> consumer.position(each) >= ends.get(each));
                    });
        }
        messages.sort(Comparator.comparingInt(ConsumerRecord::partition));
        return messages;
    }

    public List<String> values(String topic) {
        return read(topic).stream().map(message -> text(message.value())).toList();
    }

    static String text(byte[] bytes) {
        return bytes == null ? "NULL" : new String(bytes, UTF_8);
    }

    static byte[] bytes(String text) {
        return text.equals("NULL") ? null : text.getBytes(UTF_8);
    }

    private Map<String, Object> with(Object... more) {
        Map<String, Object> all = new HashMap<>(Map.of("bootstrap.servers", address));
        for (Object[] pairs : List.of(settings, more)) {
            for (int i = 0; i < pairs.length; i += 2) {
                all.put((String) pairs[i], pairs[i + 1]);
            }
        }
        return all;
    }
}
