package io.headrace.plugins.pubsub;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.queue.MessageOptions;
import io.headrace.kit.queue.QueueSource;
import java.io.IOException;
import java.util.Optional;

/** The {@code pubsub} source. */
public final class PubSubSourceType extends Described<PubSubSourceType.Config>
        implements PollingType<PubSubSourceType.Config> {
    /** The config of a {@code pubsub} source. */
    public record Config(
            @Setting(doc = "") Project access,
            @Setting(doc = "The subscription to pull from.") String subscription,

            @Setting(doc = MessageOptions.TRUST_DOC, fallback = "false")
            boolean trustHeaders,

            @Setting(doc = "") MessageOptions messages) {
        public Config {
            Project.requireName("subscription", subscription);
        }

        String path() {
            return access.path("subscriptions", subscription);
        }
    }

    public PubSubSourceType() {
        super(
                "pubsub",
                Config.class,
                "Pulls from a Google Cloud Pub/Sub subscription, and acknowledges messages once they are on disk. At least once.");
    }

    @Override
    public void verify(Config config) {
        config.access().readKey();
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return new QueueSource<>(
                inlet, config.messages(), config.access().remote(config.path()), () -> new Puller(config));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        config.access().remote(config.path()).run(() -> Permissions.probe(config));
        return Optional.of("logged in, and the subscription can be used");
    }
}
