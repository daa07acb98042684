package io.headrace.plugins.kafka;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.kit.Suggestions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Makes Kafka's clients, and words their failures. */
public final class KafkaClients {
    /** Kafka's clients wait for a minute or two by default, during which nobody would be told. */
    public static final Duration PATIENCE = Duration.ofSeconds(10);

    public static final int BATCH_BYTES = 256 << 10;

    private static final int PATIENCE_MILLIS = (int) PATIENCE.toMillis();

    private KafkaClients() {}

    public static Admin admin(Brokers brokers) {
        return Admin.create(
                brokers.settings("default.api.timeout.ms", PATIENCE_MILLIS, "request.timeout.ms", PATIENCE_MILLIS));
    }

    /** A consumer that joins no group, and reads only the partitions that it is assigned. */
    static KafkaConsumer<byte[], byte[]> consumer(Brokers brokers, Map<String, Object> fixed) {
        Map<String, Object> settings = consumerSettings(brokers);
        settings.putAll(fixed);
        return new KafkaConsumer<>(settings);
    }

    static KafkaProducer<byte[], byte[]> producer(Brokers brokers, String transactionalId) {
        Map<String, Object> settings = producerSettings(brokers);
        settings.put("transactional.id", transactionalId);
        return new KafkaProducer<>(settings);
    }

    /** Has Kafka check the user's properties. A mistake is an {@link IllegalArgumentException}. */
    public static void verify(Brokers brokers, Set<String> otherNames) {
        Set<String> known = Stream.of(ConsumerConfig.configNames(), ProducerConfig.configNames(), otherNames)
                .flatMap(Set::stream)
                .collect(Collectors.toSet());
        for (String name : brokers.properties().keySet()) {
            // Plugins of Kafka's have names of their own, so only a near miss is taken for a mistake.
            String nearest = Suggestions.nearest(name, known);
            if (!known.contains(name)
                    && Math.abs(name.length() - nearest.length()) <= 2
                    && Suggestions.isNear(name, nearest)) {
                throw new IllegalArgumentException("properties: Kafka does not know " + Names.quote(name) + ". "
                        + Suggestions.advice(name, known));
            }
        }
        Map<String, Object> given = brokers.settings();
        if (String.valueOf(given.get("security.protocol"))
                        .toUpperCase(Locale.ROOT)
                        .startsWith("SASL")
                && !given.containsKey("sasl.jaas.config")
                && System.getProperty("java.security.auth.login.config") == null) {
            throw new IllegalArgumentException("properties: SASL needs credentials. Set sasl.jaas.config.");
        }
        try {
            var unused = List.of(
                    new ConsumerConfig(consumerSettings(brokers)), new ProducerConfig(producerSettings(brokers)));
        } catch (KafkaException e) {
            throw new IllegalArgumentException("properties: " + e.getMessage(), e);
        }
    }

    /** Throws what the call failed with. */
    public static <T> T await(Future<T> call) {
        try {
            return call.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException known ? known : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Creates a topic of one partition, with the brokers' default number of replicas. */
    public static void createUnlessPresent(Admin admin, String topic, Map<String, String> configs) {
        if (!await(admin.listTopics().names()).contains(topic)) {
            try {
                await(admin.createTopics(
                                List.of(new NewTopic(topic, Optional.of(1), Optional.empty()).configs(configs)))
                        .all());
            } catch (TopicExistsException byAnotherNode) {
                // Another node has just created the topic, which is as good.
            }
        }
    }

    public static IOException failure(Brokers brokers, Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof ApiException)) {
            cause = cause.getCause();
        }
        String fix = cause instanceof TimeoutException
                ? "Check that the brokers are up, that security.protocol is theirs, and that the topics exist."
                : cause instanceof AuthenticationException
                        ? "Check the credentials and certificates in properties."
                        : cause instanceof AuthorizationException
                                ? "Grant this user access."
                                : cause instanceof ProducerFencedException
                                        ? "If this goes on, two servers are running on copies of one data folder."
                                        : "";
        String said = cause instanceof TimeoutException
                ? "no answer in time"
                : requireNonNullElse(cause.getMessage(), cause.toString()).replaceFirst("\\.$", "");
        return new IOException(("Kafka at " + brokers + ": " + said + ". " + fix).strip(), failure);
    }

    private static Map<String, Object> consumerSettings(Brokers brokers) {
        return brokers.settings(
                "key.deserializer",
                ByteArrayDeserializer.class,
                "value.deserializer",
                ByteArrayDeserializer.class,
                "isolation.level",
                "read_committed",
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "none",
                "default.api.timeout.ms",
                PATIENCE_MILLIS,
                "max.poll.records",
                2000,
                "fetch.max.bytes",
                8 << 20);
    }

    /** A node that dies holds its topics' readers up until its transaction times out, or it is back. */
    private static Map<String, Object> producerSettings(Brokers brokers) {
        return brokers.settings(
                "key.serializer",
                ByteArraySerializer.class,
                "value.serializer",
                ByteArraySerializer.class,
                "batch.size",
                BATCH_BYTES,
                "max.block.ms",
                PATIENCE_MILLIS,
                "transaction.timeout.ms",
                3 * PATIENCE_MILLIS);
    }
}
