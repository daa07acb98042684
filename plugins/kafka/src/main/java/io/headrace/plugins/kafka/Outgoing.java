package io.headrace.plugins.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.format.WriteOptions;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Turns records into messages, alike for a target and a cluster flow. For one thread. */
public final class Outgoing {
    private static final AttributeName KEY = new AttributeName(Incoming.KEY);
    private static final AttributeName KEY_ENCODING = new AttributeName(Incoming.KEY_ENCODING);
    private static final AttributeName SCHEMA = new AttributeName(SchemaFormat.AVRO_SCHEMA);
    private static final FieldPath TEXT = FieldPath.parse("/text");

    /** The byte that SDC Record data in JSON opens with. StreamSets expects it in each message. */
    private static final byte[] SDC_OPENING = {(byte) 0xA1};

    private final TextBuffer body = new TextBuffer();
    private final Value scratch = new Value();
    private final KafkaTargetType.Config config;
    private final @Nullable TopicRules rules;
    private final HeaderWriter headers;
    private final Evaluator topics;
    private final @Nullable Evaluator keys;
    private final @Nullable Encoder avro;
    private final @Nullable Encoder sdc;
    private final @Nullable RegistryClient registry;
    private String topic = "";

    /** Without {@code rules} it can only {@link #describe}. */
    public Outgoing(KafkaTargetType.Config config, @Nullable TopicRules rules, @Nullable String journalId) {
        this.config = config;
        this.rules = rules;
        this.topics = config.topic().compile();
        this.keys = config.key() == null ? null : config.key().compile();
        this.avro = config.body() == KafkaTargetType.ValueFormat.AVRO
                ? KafkaTargetType.avroOptions(config.schema()).encoder(Format.parse("avro"))
                : null;
        this.sdc = config.body() == KafkaTargetType.ValueFormat.SDC
                ? new WriteOptions(Map.of()).encoder(Format.parse("sdc"))
                : null;
        this.registry = config.registry() == null ? null : new RegistryClient(config.registry());
        Set<String> carriedOtherwise =
                Set.of(Incoming.KEY, Incoming.KEY_ENCODING, config.registry() == null ? "" : SCHEMA.toString());
        this.headers = new HeaderWriter(journalId, name -> config.attributes() && !carriedOtherwise.contains(name));
    }

    /** The key of the message that a record came in, if it had one. */
    public static byte @Nullable [] keyOf(FlowRecord record, Value scratch) {
        if (record.attribute(KEY, scratch).isNull()) {
            return null;
        }
        String key = scratch.string();
        try {
            return record.attribute(KEY_ENCODING, scratch).isNull()
                    ? key.getBytes(UTF_8)
                    : Base64.getDecoder().decode(key);
        } catch (IllegalArgumentException changedSince) {
            return key.getBytes(UTF_8);
        }
    }

    /** {@code unkeyed} gives a topic's partition for messages without a key. A message that cannot be made or would be refused is a {@link RecordFault}. */
    public ProducerRecord<byte[], byte[]> write(FlowRecord record, ToIntFunction<String> unkeyed) throws IOException {
        if (topic.isEmpty() || config.topic().needsRecord()) {
            chooseTopic(topics.evaluate(record).string());
        }
        byte[] key = key(record);
        byte[] value = value(record);
        List<Header> all = headers.write(record);
        RecordFault refusal = requireNonNull(rules).check(topic, key, value, all);
        if (refusal != null) {
            throw refusal;
        }
        return new ProducerRecord<>(topic, key == null ? unkeyed.applyAsInt(topic) : null, null, key, value, all);
    }

    /** A record's topic and key, after the checks that need neither the brokers nor the registry. */
    Map<String, Object> describe(FlowRecord record) {
        chooseTopic(topics.evaluate(record).string());
        byte[] key = key(record);
        encode(record);
        return key == null ? Map.of("topic", topic) : Documents.object("topic", topic, "key", new String(key, UTF_8));
    }

    private void chooseTopic(String name) {
        if (name.equals(Positions.TOPIC) || name.startsWith("__")) {
            throw new RecordFault(
                    "KAFKA_TOPIC_INVALID", Names.quote(name) + " is kept for bookkeeping. Choose another topic.");
        }
        try {
            topic = !name.isEmpty() && name.equals(topic) ? topic : KafkaSubscription.requireTopic(name);
        } catch (IllegalArgumentException e) {
            throw new RecordFault("KAFKA_TOPIC_INVALID", String.valueOf(e.getMessage()));
        }
    }

    private byte @Nullable [] key(FlowRecord record) {
        if (keys == null) {
            return keyOf(record, scratch);
        }
        Value key = keys.evaluate(record);
        return key.isNull()
                ? null
                : !key.isContainer() && key.object() instanceof byte[] bytes
                        ? bytes
                        : key.stringAsWritten().getBytes(UTF_8);
    }

    private void encode(FlowRecord record) {
        body.clear();
        if (avro != null) {
            avro.encode(record, body);
        } else if (sdc != null) {
            sdc.encode(record, body.append(SDC_OPENING, 0, SDC_OPENING.length));
        } else if (config.body() == KafkaTargetType.ValueFormat.JSON) {
            record.writeValue(body);
        } else if (record.fields().get(TEXT, scratch)) {
            body.append(scratch.stringAsWritten());
        } else {
            throw new RecordFault(
                    "TEXT_MISSING",
                    "The record has no field /text. Set it in an expression stage, or use format: json.");
        }
    }

    private byte[] value(FlowRecord record) throws IOException {
        encode(record);
        return registry == null
                ? Arrays.copyOf(body.array(), body.length())
                : registry.frame(
                        topic,
                        config.schema() != null
                                ? config.schema()
                                : record.attribute(SCHEMA, scratch).string(),
                        body);
    }
}
