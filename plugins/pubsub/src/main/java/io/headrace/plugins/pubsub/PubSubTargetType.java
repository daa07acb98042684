package io.headrace.plugins.pubsub;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.queue.MessageTarget;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code pubsub} target. */
public final class PubSubTargetType extends Described<PubSubTargetType.Config>
        implements TargetType<PubSubTargetType.Config> {
    /** The config of a {@code pubsub} target. */
    public record Config(
            @Setting(doc = "") Project access,
            @Setting(doc = "The topic to publish to.") String topic,

            @Setting(
                    doc = "A template for each message's ordering key. Pub/Sub keeps order only within one.",
                    optional = true)
            @Nullable
            Expression orderingKey,

            @Setting(doc = "") MessageTarget.SendOptions messages) {
        public Config {
            Project.requireName("topic", topic);
        }

        String path() {
            return access.path("topics", topic);
        }
    }

    public PubSubTargetType() {
        super(
                "pubsub",
                Config.class,
                "Publishes records to a Google Cloud Pub/Sub topic, with their attributes. At least once.");
    }

    @Override
    public void verify(Config config) {
        config.access().readKey();
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        return MessageTarget.destination(config.messages(), record -> Map.of("topic", config.topic()));
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new MessageTarget(
                context, config.messages(), config.access().remote(config.path()), () -> new TopicOutlet(config));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        config.access().remote(config.path()).run(() -> Permissions.probe(config));
        return Optional.of("logged in, and the topic can be used");
    }
}
