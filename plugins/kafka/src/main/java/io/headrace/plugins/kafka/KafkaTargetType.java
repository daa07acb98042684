package io.headrace.plugins.kafka;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.WriteOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** The {@code kafka} target. */
public final class KafkaTargetType extends Described<KafkaTargetType.Config>
        implements TargetType<KafkaTargetType.Config> {
    /** What a message's value is. */
    public enum ValueFormat {
        JSON,
        TEXT,
        AVRO,
        SDC
    }

    /** The config of a {@code kafka} target. */
    public record Config(
            @Setting(doc = "") Brokers brokers,
            @Setting(doc = "The topic.") Expression topic,

            @Setting(
                    doc =
                            "The message's key. Left out, it is the attribute kafkaMessageKey. A node's records without a key all go to one partition.",
                    optional = true)
            @Nullable
            Expression key,

            @Setting(
                    doc =
                            "The value: the record, its field /text, Avro, or an SDC Record. Left out, it is json, or with a registry avro.",
                    optional = true)
            @Nullable
            ValueFormat format,

            @Setting(doc = "Avro: the schema. Left out, it is each record's avroSchema attribute.", optional = true)
            @Nullable
            String schema,

            @Setting(doc = "The schema registry, for Avro in its wire format.", optional = true) @Nullable
            Registry registry,

            @Setting(
                    doc = "Whether attributes become message headers. Change headers and the origin always do.",
                    fallback = "true")
            boolean attributes,

            @Setting(
                    doc = "How long written records may wait for a commit.",
                    fallback = "100ms",
                    max = "10s",
                    min = "0ms")
            Duration commitInterval) {
        public Config {
            fixedTopic(topic).ifPresent(KafkaSubscription::requireTopic);
            if ((registry != null && format != null && format != ValueFormat.AVRO)
                    || (registry == null && schema != null && format != ValueFormat.AVRO)) {
                throw new IllegalArgumentException(
                        "schema and registry are for format: avro. Set that, or remove them.");
            }
            if (schema != null) {
                avroOptions(schema).check(Format.parse("avro"));
            }
        }

        ValueFormat body() {
            return requireNonNullElse(format, registry == null ? ValueFormat.JSON : ValueFormat.AVRO);
        }
    }

    /** The topic, unless records have a say in it. */
    public static Optional<String> fixedTopic(Expression topic) {
        try {
            return topic.needsRecord()
                    ? Optional.empty()
                    : Optional.of(
                            topic.compile().evaluate(new FlowRecord(Route.NONE)).string());
        } catch (RecordFault fault) {
            throw new IllegalArgumentException(fault.getMessage(), fault);
        }
    }

    static WriteOptions avroOptions(@Nullable String schema) {
        return Settings.of(
                WriteOptions.class, schema == null ? Map.of("schemaInHeader", "true") : Map.of("schema", schema));
    }

    public KafkaTargetType() {
        super(
                "kafka",
                Config.class,
                "Writes to Kafka topics in transactions, with attributes and change headers as message headers. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        KafkaClients.verify(config.brokers(), Set.of());
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        return new Outgoing(config, null, null)::describe;
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new KafkaTarget(config, context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return KafkaProbe.of(
                config.brokers(),
                config.registry(),
                fixedTopic(config.topic()).stream().toList(),
                AclOperation.WRITE);
    }
}
