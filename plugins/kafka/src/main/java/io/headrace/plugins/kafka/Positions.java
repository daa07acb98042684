package io.headrace.plugins.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One target's position, in a compacted topic that all targets share. A consumer group's offsets would expire. */
record Positions(Brokers brokers, Admin admin, String id) {
    static final String TOPIC = "headrace-positions";

    private static final TopicPartition PARTITION = new TopicPartition(TOPIC, 0);

    /** Longer than any transaction of ours stays open, with the time that brokers take to notice. */
    private static final Duration OTHERS_TRANSACTIONS = Duration.ofSeconds(60);

    /** Small segments, since the open one is never compacted and every start reads it. */
    void createTopic() {
        KafkaClients.createUnlessPresent(
                admin,
                TOPIC,
                Map.of(
                        "cleanup.policy",
                        "compact",
                        "segment.bytes",
                        Integer.toString(1 << 20),
                        "segment.ms",
                        "3600000"));
    }

    ProducerRecord<byte[], byte[]> message(Progress progress) {
        return new ProducerRecord<>(
                TOPIC, PARTITION.partition(), id.getBytes(UTF_8), StoredDocument.encode(progress.document()));
    }

    /**
     * The last position that is committed, or null. Any node's open transaction hides all that follows it, so the answer is sure only
     * with {@code toTheEnd}, which waits for those.
     */
    @Nullable
    Progress read(boolean toTheEnd) throws IOException {
        if (!toTheEnd && !KafkaClients.await(admin.listTopics().names()).contains(TOPIC)) {
            return null;
        }
        KafkaConsumer<byte[], byte[]> consumer = KafkaClients.consumer(
                brokers,
                Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest", "fetch.max.wait.ms", 50));
        try {
            consumer.assign(List.of(PARTITION));
            long end = requireNonNull(consumer.endOffsets(List.of(PARTITION)).get(PARTITION));
            end = toTheEnd
                    ? KafkaClients.await(admin.listOffsets(Map.of(PARTITION, OffsetSpec.latest()))
                                    .partitionResult(PARTITION))
                            .offset()
                    : end;
            byte[] key = id.getBytes(UTF_8);
            byte[] last = null;
            for (long started = System.nanoTime(); consumer.position(PARTITION) < end; ) {
                for (ConsumerRecord<byte[], byte[]> message : consumer.poll(Duration.ofMillis(100))) {
                    last = Arrays.equals(message.key(), key) ? message.value() : last;
                }
                if (System.nanoTime() - started > OTHERS_TRANSACTIONS.toNanos()) {
                    throw new IOException("Kafka at " + brokers + ": " + TOPIC
                            + " cannot be read to its end. Check the brokers, and look for a hanging transaction.");
                }
            }
            return last == null
                    ? null
                    : Progress.from(StoredDocument.decode("The position " + id + " in the topic " + TOPIC, last));
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
