package io.headrace.plugins.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.RetryLater;
import io.headrace.kit.queue.FirstStart;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads its partitions without a consumer group. The journal alone knows how far it has got. */
final class KafkaSource implements PollingType.Source {
    private static final Duration WAIT = Duration.ofMillis(250);

    /** How often it looks for new topics and partitions, which is also how it notices that the brokers are gone. */
    private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(5);

    private static final Map<String, String> NONE_SHARED = Map.of();

    private final KafkaSourceType.Config config;
    private final Inlet inlet;
    private final Incoming incoming;
    private final Offsets offsets;
    private final String stream;
    private @Nullable Admin admin;
    private @Nullable KafkaConsumer<byte[], byte[]> consumer;
    private boolean isLacking;
    private long surveyDueNanos = System.nanoTime();

    /** Where the partitions ended at the start, for a run that is to end. */
    private @Nullable Map<TopicPartition, Long> ends;

    KafkaSource(KafkaSourceType.Config config, Inlet inlet) {
        this.config = config;
        this.inlet = inlet;
        this.incoming = new Incoming(config.subscription(), inlet.limits());
        this.offsets = new Offsets(inlet);
        this.stream = requireNonNullElse(config.stream(), inlet.id());
    }

    @Override
    public boolean poll() throws IOException {
        Brokers brokers = config.subscription().brokers();
        try {
            admin = admin != null ? admin : KafkaClients.admin(brokers);
            consumer = consumer != null ? consumer : KafkaClients.consumer(brokers, Map.of());
            if (System.nanoTime() - surveyDueNanos >= 0) {
                survey(admin, consumer);
                surveyDueNanos = System.nanoTime() + SURVEY_INTERVAL.toNanos();
            }
            ends = ends != null ? ends : consumer.endOffsets(consumer.assignment());
            if (!consumer.assignment().isEmpty()) {
                take(consumer);
            }
            return ends.entrySet().stream()
                    .anyMatch(end -> offsets.next.getOrDefault(end.getKey(), Long.MAX_VALUE) < end.getValue());
        } catch (KafkaException e) {
            throw KafkaClients.failure(brokers, e);
        }
    }

    @Override
    public Duration pause() {
        return consumer == null || consumer.assignment().isEmpty() ? WAIT : Duration.ZERO;
    }

    @Override
    public void close() {
        Optional.ofNullable(consumer).ifPresent(open -> open.close(CloseOptions.timeout(Duration.ZERO)));
        Optional.ofNullable(admin).ifPresent(open -> open.close(Duration.ZERO));
    }

    private void take(KafkaConsumer<byte[], byte[]> from) throws IOException {
        ConsumerRecords<byte[], byte[]> messages;
        try {
            messages = from.poll(WAIT);
        } catch (OffsetOutOfRangeException e) {
            for (TopicPartition partition : e.partitions()) {
                passGap(
                        from,
                        partition,
                        "Offset " + offsets.next.get(partition) + " of " + partition
                                + " is no longer in Kafka, which has deleted messages that were not read.");
            }
            return;
        }
        for (TopicPartition partition : messages.partitions()) {
            for (ConsumerRecord<byte[], byte[]> message : messages.records(partition)) {
                for (Item item : incoming.read(message)) {
                    inlet.add(stream, NONE_SHARED, item, item.fault == null ? "" : Incoming.placeOf(message));
                }
                if (inlet.isFull()) {
                    offsets.next.put(partition, message.offset() + 1);
                    offsets.commit();
                }
            }
        }
        // The consumer's position also passes transactions' markers, whose deletion loses nothing.
        from.assignment().forEach(partition -> offsets.next.put(partition, from.position(partition)));
        offsets.commit();
    }

    private void survey(Admin cluster, KafkaConsumer<byte[], byte[]> from) throws IOException {
        KafkaSubscription wanted = config.subscription();
        List<String> present = KafkaClients.await(cluster.listTopics().names()).stream()
                .filter(wanted::covers)
                .filter(topic -> !topic.equals(Positions.TOPIC) || wanted.pattern() == null)
                .toList();
        List<String> missing = wanted.topics().stream()
                .filter(topic -> !present.contains(topic))
                .toList();
        missing.forEach(from::partitionsFor); // A broker that creates topics on first use does so now.
        Collection<TopicDescription> topics = KafkaClients.await(
                        cluster.describeTopics(present).allTopicNames())
                .values();
        Set<TopicPartition> chosen = topics.stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(each -> new TopicPartition(topic.name(), each.partition())))
                .filter(partition ->
                        config.partitions().isEmpty() || config.partitions().contains(partition.partition()))
                .collect(Collectors.toSet());
        String lack = !missing.isEmpty()
                ? "it is waiting for these topics to exist: " + String.join(", ", missing) + "."
                : present.isEmpty()
                        ? "no topic matches the pattern yet."
                        : chosen.isEmpty()
                                ? "its topics have none of the partitions " + config.partitions()
                                        + ". They count from 0."
                                : "";
        if (!lack.isEmpty() || isLacking) {
            inlet.warn(lack);
        }
        isLacking = !lack.isEmpty();
        List<TopicPartition> added = chosen.stream()
                .filter(partition -> !from.assignment().contains(partition))
                .toList();
        from.assign(chosen);
        List<TopicPartition> unknown = added.stream()
                .filter(partition -> !offsets.next.containsKey(partition))
                .toList();
        offsets.next.putAll(
                offsets.isFirstStart() && config.start() == FirstStart.LATEST
                        ? from.endOffsets(unknown)
                        : from.beginningOffsets(unknown));
        added.forEach(partition -> from.seek(partition, requireNonNull(offsets.next.get(partition))));
        topics.forEach(topic ->
                offsets.topicIds.putIfAbsent(topic.name(), topic.topicId().toString()));
        for (TopicDescription topic : topics) {
            if (!topic.topicId().toString().equals(offsets.topicIds.get(topic.name()))) {
                startAgain(from, topic, chosen);
            }
        }
        offsets.commit();
    }

    private void startAgain(KafkaConsumer<byte[], byte[]> from, TopicDescription topic, Set<TopicPartition> chosen)
            throws IOException {
        for (TopicPartition partition : chosen) {
            if (partition.topic().equals(topic.name())) {
                passGap(
                        from,
                        partition,
                        "Topic " + topic.name()
                                + " is not the one whose offsets are stored: it was deleted and made again, or these are other brokers.");
            }
        }
        offsets.topicIds.put(topic.name(), topic.topicId().toString());
        offsets.store();
    }

    private void passGap(KafkaConsumer<byte[], byte[]> from, TopicPartition partition, String gap) throws RetryLater {
        if (!config.skipDeleted()) {
            throw new RetryLater(
                    gap + " To go on from the oldest that is there, set skipDeleted: true.", KafkaClients.PATIENCE);
        }
        long oldest = requireNonNull(from.beginningOffsets(List.of(partition)).get(partition));
        inlet.warn(gap + " It goes on from " + oldest + ".");
        inlet.addEvent(
                "messages-skipped",
                1,
                Documents.object(
                        "topic",
                        partition.topic(),
                        "partition",
                        partition.partition(),
                        "offset",
                        requireNonNull(offsets.next.get(partition)),
                        "resumed-at",
                        oldest));
        offsets.next.put(partition, oldest);
        from.seek(partition, oldest);
    }
}
