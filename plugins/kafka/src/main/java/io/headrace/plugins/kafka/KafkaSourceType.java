package io.headrace.plugins.kafka;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.queue.FirstStart;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code kafka} source. */
public final class KafkaSourceType extends Described<KafkaSourceType.Config>
        implements PollingType<KafkaSourceType.Config> {
    /** The config of a {@code kafka} source. */
    public record Config(
            @Setting(doc = "") KafkaSubscription subscription,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(doc = "The partitions to read of each topic, so that nodes can share them. Left out, it is all.")
            List<Integer> partitions,

            @Setting(
                    doc = "Where it starts the first time. Partitions that appear later are read whole.",
                    fallback = "earliest")
            FirstStart start,

            @Setting(
                    doc =
                            "Whether to go on with what is left when Kafka has deleted unread messages, rather than stop.",
                    fallback = "false")
            boolean skipDeleted) {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        }
    }

    public KafkaSourceType() {
        super("kafka", Config.class, "Reads Kafka topics, and stores their offsets with the records. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        KafkaClients.verify(config.subscription().brokers(), Set.of());
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new KafkaSource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return KafkaProbe.reading(config.subscription());
    }
}
