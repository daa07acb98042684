package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.plugins.pulsar.PulsarTopic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;

/** The {@code pulsar} source beside Pulsar's client. Each turn reads the same topic through a new subscription. */
final class PulsarTrial extends SourceTrial {
    /** The most that the source takes for one sync. */
    private static final int BATCH = 1000;

    private final PulsarTopic topic = new PulsarTopic();
    private int turns;

    PulsarTrial(int count) throws IOException {
        super(count);
        try (Producer<byte[]> producer = PulsarTopic.client()
                .newProducer()
                .topic(topic.name)
                .blockIfQueueFull(true)
                .create()) {
            Orders.first(count).stream()
                    .map(order -> producer.sendAsync(order.getBytes(UTF_8)))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @Override
    void fill() {
        turns++;
    }

    @Override
    String keys() {
        return topic.keys().replace(topic.address(), PulsarTopic.serverAddress()) + ", subscription: turn" + turns;
    }

    @Override
    void read(SyncedLog log) throws IOException {
        Consumer<byte[]> consumer = PulsarTopic.client()
                .newConsumer()
                .topic(topic.name)
                .subscriptionName("turn" + turns)
                .subscriptionType(SubscriptionType.Failover)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .subscribe();
        for (int taken = 0; taken < count; ) {
            List<MessageId> ids = new ArrayList<>();
            for (Message<byte[]> next = requireNonNull(consumer.receive(60, SECONDS));
                    next != null;
                    next = ids.size() < BATCH ? consumer.receive(0, SECONDS) : null) {
                log.add(next.getData());
                ids.add(next.getMessageId());
            }
            log.sync();
            consumer.acknowledge(ids);
            taken += ids.size();
        }
        var unused = consumer.closeAsync();
    }
}
