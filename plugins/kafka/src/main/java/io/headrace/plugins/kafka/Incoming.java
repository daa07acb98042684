package io.headrace.plugins.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Utf8;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.MessageReader;
import io.headrace.kit.record.SentHeaders;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Turns messages into records, alike for a source and a cluster flow. For one thread. */
public final class Incoming {
    public static final String KEY = "kafkaMessageKey";

    /** Says that the key is not text, and so is given in Base64. */
    public static final String KEY_ENCODING = "kafkaMessageKeyEncoding";

    /** A message header that has the name of one of Kafka's own attributes goes under this prefix. */
    public static final String DISPLACED = "kafka.header.";

    private final KafkaSubscription config;
    private final Limits limits;
    private final @Nullable RegistryClient registry;
    private final MessageReader reader;

    public Incoming(KafkaSubscription config, Limits limits) {
        RegistryClient client = config.registry() == null ? null : new RegistryClient(config.registry());
        this.config = config;
        this.limits = limits;
        this.registry = client;
        this.reader = new MessageReader(
                requireNonNullElse(config.format(), Format.JSON),
                config.reading(),
                limits,
                client == null ? null : (bytes, item) -> client.read(bytes, item, config.reading(), limits));
    }

    public static String placeOf(ConsumerRecord<?, ?> message) {
        return "Topic " + message.topic() + ", partition " + message.partition() + ", offset " + message.offset();
    }

    /** What the message holds, valid until the next call. */
    public List<Item> read(ConsumerRecord<byte[], byte[]> message) throws IOException {
        Map<String, String> own = placeAttributes(message);
        addKey(message.key(), own);
        Map<String, String> headers = new LinkedHashMap<>();
        for (Header header : message.headers()) {
            headers.put(header.key(), header.value() == null ? "" : text(header.value()));
        }
        List<Item> items = reader.read(message.value(), keyColumns(own.get(KEY)));
        try {
            for (Item item : items) {
                describe(item, message, headers, own);
            }
            return items;
        } catch (HeadraceException fault) {
            byte[] value = requireNonNullElse(message.value(), new byte[0]);
            items.get(0).reject(value, 0, Math.min(value.length, limits.maxRequestBytes()), fault);
            placeAttributes(message).forEach(items.get(0)::attribute);
            return items.subList(0, 1);
        }
    }

    private static Map<String, String> placeAttributes(ConsumerRecord<?, ?> message) {
        Map<String, String> place = new LinkedHashMap<>();
        place.put("topic", message.topic());
        place.put("partition", Integer.toString(message.partition()));
        place.put("offset", Long.toString(message.offset()));
        place.put("timestamp", Long.toString(message.timestamp()));
        return place;
    }

    private void describe(
            Item item, ConsumerRecord<byte[], byte[]> message, Map<String, String> headers, Map<String, String> own) {
        if (item.role == Item.Role.MARKER) {
            return;
        }
        Map<String, String> attributes = headers.isEmpty() ? own : merge(item, headers, own);
        if (config.landingColumns() && item.fault == null && item.role == Item.Role.RECORD) {
            item.addFields(landingColumns(message, headers));
        }
        item.attributesUnlessSet(attributes);
        if (item.own().isOver(limits.attributeBytes().bytes())) {
            throw new HeadraceException(
                    ErrorCode.ATTRIBUTES_TOO_LARGE,
                    "Its key and headers are over limits.attributeBytes (" + limits.attributeBytes()
                            + "). Raise the limit.");
        }
    }

    /** The attributes that the message's headers give, and then Kafka's own. */
    private Map<String, String> merge(Item item, Map<String, String> headers, Map<String, String> own) {
        String origin = item.fault == null ? headers.get(Origin.HEADER) : null;
        Map<String, String> attributes = origin == null
                ? HeaderReader.foreign(headers, config.trustHeaders())
                : HeaderReader.restore(headers, Origin.parse(origin), item, limits);
        attributes.remove(KEY_ENCODING);
        own.forEach((name, text) -> {
            String sent = attributes.put(name, text);
            if (sent != null && !name.equals(KEY)) {
                attributes.put(DISPLACED + name, sent);
            }
        });
        return attributes;
    }

    /** A key in the registry's format becomes JSON. */
    private void addKey(byte @Nullable [] key, Map<String, String> own) throws IOException {
        if (key == null) {
            return;
        }
        if (registry != null && RegistryClient.isFramed(key)) {
            try {
                Item item = new Item();
                registry.read(key, item, config.reading(), limits);
                own.put(KEY, item.value.toString());
                return;
            } catch (HeadraceException notAvro) {
                // The key only starts like the registry's format, and is kept as it is.
            }
        }
        own.put(KEY, text(key));
        if (!isText(key)) {
            own.put(KEY_ENCODING, "base64");
        }
    }

    /** Debezium's key is an object of the key columns, with or without a schema around it. */
    private List<String> keyColumns(@Nullable String key) {
        if (key == null || !config.reading().changes().envelope().equals("debezium")) {
            return List.of();
        }
        try {
            Map<?, ?> outer = Documents.read(key);
            Map<?, ?> columns =
                    outer.size() <= 2 && outer.get("payload") instanceof Map<?, ?> payload ? payload : outer;
            return columns.keySet().stream()
                    .map(String::valueOf)
                    .filter(name -> !name.startsWith("__dbz__"))
                    .toList();
        } catch (IOException notAnObject) {
            return List.of();
        }
    }

    private static TextBuffer landingColumns(ConsumerRecord<byte[], byte[]> message, Map<String, String> headers) {
        TextBuffer out = JsonText.quote(message.topic(), new TextBuffer().append("\"hdr__kafka_topic\":"))
                .append(",\"hdr__kafka_partition\":" + message.partition() + ",\"hdr__kafka_offset\":"
                        + message.offset() + ",\"hdr__kafka_key\":");
        new Value().set(message.key()).writeJson(out).append(",\"hdr__kafka_headers\":");
        Map<String, String> shown = new LinkedHashMap<>(headers);
        shown.keySet().removeIf(SentHeaders::isCredential);
        return new Value().set(shown.isEmpty() ? null : Documents.write(shown)).writeJson(out);
    }

    private static String text(byte[] bytes) {
        return isText(bytes) ? new String(bytes, UTF_8) : Trees.text(bytes);
    }

    private static boolean isText(byte[] bytes) {
        return (bytes.length == 0 || bytes[0] != 0) && Utf8.isValid(new UnsafeBuffer(bytes), 0, bytes.length);
    }
}
