package io.headrace.plugins.pulsar;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.queue.FirstStart;
import io.headrace.kit.queue.MessageOptions;
import io.headrace.kit.queue.QueueSource;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: pulsar}. */
public final class PulsarType extends Described<PulsarType.Config> implements PollingType<PulsarType.Config> {
    /** How consumers of one subscription share its messages. */
    public enum Sharing {
        FAILOVER,
        EXCLUSIVE,
        SHARED,
        KEY_SHARED
    }

    /** The config of a {@code pulsar} source. */
    public record Config(
            @Setting(doc = "The cluster, as pulsar://host:6650 or pulsar+ssl://host:6651.")
            @StandIn(before = "pulsar://")
            ServerUrl url,

            @Setting(doc = "The topics to read, such as orders or persistent://tenant/space/orders. At least one.")
            List<String> topics,

            @Setting(
                    doc =
                            "The subscription, which is made if it is missing. Left out, it is headrace- and the source's id.",
                    optional = true)
            @Nullable
            String subscription,

            @Setting(doc = "How its consumers share messages.", fallback = "failover")
            Sharing subscriptionType,

            @Setting(doc = "Where a new subscription starts.", fallback = "earliest")
            FirstStart start,

            @Setting(doc = "A token to log in with.", optional = true) @Nullable
            Secret token,

            @Setting(doc = Authorities.DOC, optional = true) @Nullable
            Path ca,

            @Setting(doc = MessageOptions.TRUST_DOC, fallback = "false")
            boolean trustHeaders,

            @Setting(doc = "") MessageOptions messages) {
        public Config {
            url.requireScheme("url", "pulsar", "pulsar+ssl");
            if (topics.isEmpty()) {
                throw new IllegalArgumentException("'topics' is required. Name at least one.");
            }
        }
    }

    public PulsarType() {
        super(
                "pulsar",
                Config.class,
                "Reads Pulsar topics, and acknowledges messages once they are on disk. At least once.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.ca());
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return new QueueSource<>(
                inlet, config.messages(), remote(config), () -> new PulsarConsumer(config, inlet.id()));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        remote(config).run(() -> PulsarConsumer.probe(config));
        return Optional.of("logged in, and looked the topics up. Subscribing was not tried");
    }

    private static Remote remote(Config config) {
        return new Remote("Pulsar at " + config.url(), failure -> PulsarConsumer.explain(failure, config.topics()));
    }
}
