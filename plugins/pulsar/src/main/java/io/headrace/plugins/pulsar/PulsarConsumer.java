package io.headrace.plugins.pulsar;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.Names;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.queue.FirstStart;
import io.headrace.kit.queue.QueueSubscription;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.jspecify.annotations.Nullable;

/** A consumer of one subscription. */
final class PulsarConsumer implements QueueSubscription<Message<byte[]>> {
    private static final int MAX_TAKEN = 1000;

    /** The client tries again in silence for this long before it says why. */
    private static final int PATIENCE_SECONDS = 5;

    private final PulsarType.Config config;
    private final PulsarClient client;
    private final Consumer<byte[]> consumer;

    PulsarConsumer(PulsarType.Config config, String id) throws PulsarClientException {
        this.config = config;
        this.client = connect(config);
        try {
            consumer = client.newConsumer()
                    .topics(config.topics())
                    .subscriptionName(requireNonNullElse(config.subscription(), "headrace-" + id))
                    .subscriptionType(
                            switch (config.subscriptionType()) {
                                case FAILOVER -> SubscriptionType.Failover;
                                case EXCLUSIVE -> SubscriptionType.Exclusive;
                                case SHARED -> SubscriptionType.Shared;
                                case KEY_SHARED -> SubscriptionType.Key_Shared;
                            })
                    .subscriptionInitialPosition(
                            config.start() == FirstStart.LATEST
                                    ? SubscriptionInitialPosition.Latest
                                    : SubscriptionInitialPosition.Earliest)
                    // Otherwise the client would acknowledge, and so drop, a message whose chunks are slow to come.
                    .expireTimeOfIncompleteChunkedMessage(0, SECONDS)
                    .subscribe();
        } catch (PulsarClientException | RuntimeException e) {
            client.shutdown();
            throw e;
        }
    }

    static @Nullable String explain(Throwable failure, List<String> topics) {
        if (failure instanceof PulsarClientException.AuthenticationException
                || failure instanceof PulsarClientException.AuthorizationException) {
            return "it refused the login, or this topic. Check token, and its role's rights.";
        }
        if (failure instanceof PulsarClientException.ConsumerBusyException) {
            return "another consumer has the subscription. Stop it, or set another subscription or subscriptionType.";
        }
        return failure instanceof PulsarClientException.TopicDoesNotExistException
                        || failure instanceof PulsarClientException.NotFoundException
                        || failure instanceof PulsarClientException.InvalidTopicNameException
                ? "a topic of " + topics + ", or its namespace, does not exist. Check topics."
                : null;
    }

    @Override
    public List<Message<byte[]>> receive() throws IOException {
        List<Message<byte[]>> taken = new ArrayList<>();
        for (Message<byte[]> next = consumer.receive((int) WAIT.toMillis(), MILLISECONDS);
                next != null;
                next = taken.size() < MAX_TAKEN ? consumer.receive(0, MILLISECONDS) : null) {
            taken.add(next);
        }
        if (taken.isEmpty() && !consumer.isConnected()) {
            throw new Remote.Trouble("the connection was lost. Check that it is running.");
        }
        return taken;
    }

    /**
     * Asks the broker of each partition for its last message. That proves it alive and no more: the message may have been
     * confirmed in an earlier run, be delayed, or be another consumer's.
     */
    @Override
    public boolean hasMore() throws Exception {
        try {
            consumer.getLastMessageIdsAsync().get(Remote.TIMEOUT.toMillis(), MILLISECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof PulsarClientException.TimeoutException) {
                throw new Remote.Trouble(Remote.SILENT);
            }
            // A topic that stores nothing has no last message, and the broker's refusal is an answer too.
            if (!consumer.isConnected()
                    || config.topics().stream().noneMatch(topic -> topic.startsWith("non-persistent:"))) {
                throw e;
            }
        }
        return false;
    }

    @Override
    public BrokerMessage open(Message<byte[]> message) {
        Map<String, String> properties = new LinkedHashMap<>();
        message.getProperties().forEach((name, text) -> properties.put(name, requireNonNullElse(text, "")));
        return new BrokerMessage(
                        requireNonNullElse(message.getData(), new byte[0]),
                        BrokerMessage.attributes(
                                "pulsar.topic",
                                message.getTopicName(),
                                "pulsar.messageId",
                                message.getMessageId(),
                                "pulsar.key",
                                message.getKey(),
                                "pulsar.publishTime",
                                message.getPublishTime()),
                        "Topic " + message.getTopicName() + ", message " + message.getMessageId())
                .withHeaders(properties, config.trustHeaders());
    }

    @Override
    public void confirm(List<Message<byte[]>> stored) throws PulsarClientException {
        consumer.acknowledge(stored.stream().map(Message::getMessageId).toList());
    }

    @Override
    public void close() throws PulsarClientException {
        Remote.close(() -> consumer.closeAsync().get(1, SECONDS));
        client.shutdown();
    }

    static void probe(PulsarType.Config config) throws Exception {
        PulsarClient client = connect(config);
        try {
            for (String topic : config.topics()) {
                try {
                    client.getPartitionsForTopic(topic, /* metadataAutoCreationEnabled= */ false)
                            .get();
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof PulsarClientException.TopicDoesNotExistException) {
                        throw new Remote.Trouble(
                                "the topic " + Names.quote(topic)
                                        + " does not exist. Check its name, or create it. If the broker creates topics when they are first used, the source works all the same.");
                    }
                    throw e;
                }
            }
        } finally {
            client.shutdown();
        }
    }

    private static PulsarClient connect(PulsarType.Config config) throws PulsarClientException {
        ClientBuilder builder = PulsarClient.builder()
                .serviceUrl(config.url().toString())
                .operationTimeout(2 * PATIENCE_SECONDS, SECONDS)
                .lookupTimeout(PATIENCE_SECONDS, SECONDS)
                .ioThreads(1)
                .listenerThreads(1)
                .enableTlsHostnameVerification(true);
        Optional.ofNullable(config.ca()).ifPresent(file -> builder.tlsTrustCertsFilePath(file.toString()));
        Optional.ofNullable(config.token())
                .ifPresent(token -> builder.authentication(
                        AuthenticationFactory.token(token.reveal().strip())));
        return builder.build();
    }
}
