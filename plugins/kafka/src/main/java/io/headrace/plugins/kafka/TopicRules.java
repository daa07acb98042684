package io.headrace.plugins.kafka;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Finds the messages that a topic would refuse before they are sent, since one refusal fails a whole transaction. For one thread. */
public final class TopicRules {
    /** The default of both the producer and the brokers, near enough. */
    private static final int USUAL_BYTES = 1 << 20;

    /** More than a batch's and a record's own fields take, and a header's two lengths. */
    private static final int MESSAGE_OVERHEAD = 128;

    private static final int HEADER_OVERHEAD = 10;

    private record Rules(int maxBytes, boolean needsKey) {}

    private final Map<String, Rules> known = new HashMap<>();
    private final Admin admin;
    private final int requestBytes;

    public TopicRules(Admin admin, Brokers brokers) {
        this.admin = admin;
        this.requestBytes = Integer.parseInt(
                String.valueOf(brokers.settings("max.request.size", USUAL_BYTES).get("max.request.size"))
                        .strip());
    }

    /** Returns why the topic would refuse the message, or null. */
    @Nullable
    public RecordFault check(String topic, byte @Nullable [] key, byte[] value, List<Header> headers) {
        Rules rules = known.computeIfAbsent(topic, this::look);
        long bytes = MESSAGE_OVERHEAD + (long) value.length + (key == null ? 0 : key.length);
        for (Header header : headers) {
            bytes += HEADER_OVERHEAD + 3L * header.key().length() + header.value().length;
        }
        if (bytes > rules.maxBytes()) {
            return new RecordFault(
                    "KAFKA_MESSAGE_TOO_LARGE",
                    "The message would take about " + bytes + " bytes, and " + topic + " takes "
                            + rules.maxBytes()
                            + ". Raise the topic's max.message.bytes, and max.request.size in properties.");
        }
        return rules.needsKey() && key == null
                ? new RecordFault("KAFKA_KEY_MISSING", "Topic " + topic + " is compacted, and so needs keys. Set key.")
                : null;
    }

    private Rules look(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            Config config = requireNonNull(
                    KafkaClients.await(admin.describeConfigs(List.of(resource)).all())
                            .get(resource));
            ConfigEntry maxBytes = config.get("max.message.bytes");
            ConfigEntry policy = config.get("cleanup.policy");
            return new Rules(
                    maxBytes == null ? requestBytes : Math.min(requestBytes, Integer.parseInt(maxBytes.value())),
                    policy != null && policy.value().contains("compact"));
        } catch (UnknownTopicOrPartitionException | AuthorizationException notToBeKnown) {
            return new Rules(requestBytes, false);
        }
    }
}
