package io.headrace.cluster;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.ClusterType;
import io.headrace.engine.record.Route;
import io.headrace.plugins.kafka.KafkaClients;
import io.headrace.plugins.kafka.KafkaSubscription;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** Builds a flow as a Kafka Streams application. */
final class StreamsFlow {
    /** How long a dead worker's partitions wait for another. Kafka's default is 45 s. */
    private static final int SESSION_MILLIS = 10_000;

    /** Messages with many headers are many objects, and more of them than this outlive a small young generation. */
    private static final int POLLED_MESSAGES = 200;

    private StreamsFlow() {}

    @SuppressWarnings("removal") // The partitioner's one abstract method is marked so.
    static KafkaStreams build(KafkaCluster.Config config, ClusterType.Job job, Admin admin, Runnable onProgress) {
        KafkaSubscription from = config.subscription();
        Route route = job.flow().route(job.id(), 1, Instant.now());
        AutoOffsetReset start =
                job.flow().start().text().equals("latest") ? AutoOffsetReset.latest() : AutoOffsetReset.earliest();
        TimestampExtractor time = (message, previous) -> Math.max(0, message.timestamp());
        ByteArrayDeserializer bytes = new ByteArrayDeserializer();
        Topology topology = new Topology();
        if (from.pattern() == null) {
            topology.addSource(start, "in", time, bytes, bytes, from.topics().toArray(String[]::new));
        } else {
            topology.addSource(start, "in", time, bytes, bytes, from.pattern());
        }
        TopicNameExtractor<byte[], FlowProcessor.Sending> topics = (key, sending, context) -> sending.topic();
        Serializer<FlowProcessor.Sending> values = (topic, sending) -> sending.value();
        StreamPartitioner<byte[], FlowProcessor.Sending> partitions = (topic, key, sending, count) ->
                key == null ? Optional.of(Set.of(sending.inputPartition() % count)) : Optional.empty();
        topology.addProcessor("flow", () -> new FlowProcessor(config, job, route, admin, onProgress), "in")
                .addSink("out", topics, new ByteArraySerializer(), values, partitions, "flow");
        Map<String, Object> settings = from.brokers()
                .settings(
                        "application.id",
                        requireNonNullElse(config.group(), "headrace-" + job.id()),
                        "processing.guarantee",
                        StreamsConfig.EXACTLY_ONCE_V2,
                        "num.stream.threads",
                        config.threads(),
                        "session.timeout.ms",
                        SESSION_MILLIS,
                        "max.poll.records",
                        POLLED_MESSAGES,
                        "buffered.records.per.partition",
                        POLLED_MESSAGES,
                        "batch.size",
                        KafkaClients.BATCH_BYTES,
                        "metadata.max.age.ms",
                        SESSION_MILLIS);
        return new KafkaStreams(topology, new StreamsConfig(settings), new StrictClients());
    }

    /** Kafka Streams would pass over deleted messages in silence. */
    private static final class StrictClients extends DefaultKafkaClientSupplier {
        @Override
        public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
            return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
                @Override
                public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
                    try {
                        return super.poll(timeout);
                    } catch (OffsetOutOfRangeException e) {
                        throw new Stop(
                                "Kafka has deleted messages that were not read, at " + e.offsetOutOfRangePartitions()
                                        + ". To go on with what is left, stop the workers and reset the offsets of the group "
                                        + settings.get("group.id") + ".");
                    }
                }
            };
        }
    }
}
