package io.headrace.compare;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic that Kafka's own producer has filled with values, without keys or headers. */
final class KafkaHistory implements Closeable {
    static final String ZSTD = "Kafka, zstd";

    /** As large as a rewritten block. Kafka compresses each batch alone, so its default of 16 KiB would compress worse. */
    private static final int BATCH_BYTES = 256 << 10;

    /** Long enough that a batch leaves only when it is full. */
    private static final int LINGER_MILLIS = 10_000;

    private final KafkaBroker broker;
    private final List<TopicPartition> partitions;
    private final Map<TopicPartition, Long> ends;
    private final KafkaReader reader;

    /** {@code compression} is the producer's {@code compression.type}. Each partition gets one run of the bodies. */
    KafkaHistory(KafkaBroker broker, String topic, int partitionCount, String compression, List<byte[]> bodies)
            throws IOException {
        this.broker = broker;
        this.partitions = broker.create(topic, partitionCount, false);
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", broker.address.toString(),
                "compression.type", compression,
                "batch.size", BATCH_BYTES,
                "linger.ms", LINGER_MILLIS);
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int i = 0; i < bodies.size(); i++) {
                int partition = (int) ((long) i * partitionCount / bodies.size());
                // A failed send shows as a loss when the topic is read back.
                var unused = producer.send(new ProducerRecord<>(topic, partition, null, bodies.get(i)));
            }
        }
        this.ends = broker.ends(partitions);
        this.reader = new KafkaReader(broker);
    }

    long bytes() {
        return partitions.stream().mapToLong(broker::recordBytes).sum();
    }

    BodyDigest read() {
        BodyDigest read = new BodyDigest();
        reader.read(partitions.stream().collect(Collectors.toMap(Function.identity(), unused -> 0L)), ends, read::add);
        return read;
    }

    @Override
    public void close() {
        reader.close();
    }
}
