package io.headrace.plugins.rabbitmq;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.StandIn;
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

/** {@code type: rabbitmq}. */
public final class RabbitType extends Described<RabbitType.Config> implements PollingType<RabbitType.Config> {
    /** The config of a {@code rabbitmq} source. */
    public record Config(
            @Setting(doc = "The broker and virtual host, as amqp://host:5672/vhost or amqps://host:5671/vhost.")
            @StandIn(before = "amqp://")
            ServerUrl url,

            @Setting(doc = "The queue to read.") String queue,

            @Setting(doc = "The user to connect as.", fallback = "guest")
            String user,

            @Setting(doc = "Its password.", fallback = "guest")
            Secret password,

            @Setting(doc = Authorities.DOC, optional = true) @Nullable
            Path ca,

            @Setting(
                    doc = "An exchange to bind the queue to. With it, a missing queue is declared as durable.",
                    optional = true)
            @Nullable
            String exchange,

            @Setting(doc = "The keys to bind by. Left out, it is #, which on a topic exchange is everything.")
            List<String> routingKeys,

            @Setting(
                    doc = "The most messages that are in memory and not yet acknowledged.",
                    fallback = "500",
                    min = "1",
                    max = "65535")
            int prefetch,

            @Setting(doc = MessageOptions.TRUST_DOC, fallback = "false")
            boolean trustHeaders,

            @Setting(doc = "") MessageOptions messages) {
        public Config {
            url.requireScheme("url", "amqp", "amqps");
            if (exchange == null && !routingKeys.isEmpty()) {
                throw new IllegalArgumentException("routingKeys bind the queue to an exchange. Set exchange too.");
            }
        }
    }

    public RabbitType() {
        super(
                "rabbitmq",
                Config.class,
                "Reads a RabbitMQ queue, and acknowledges messages once they are on disk. At least once.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.ca());
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return new QueueSource<>(inlet, config.messages(), remote(config), () -> new RabbitQueue(config, inlet.id()));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return Optional.of(remote(config).call(() -> RabbitQueue.probe(config)));
    }

    private static Remote remote(Config config) {
        return new Remote("RabbitMQ at " + config.url(), RabbitQueue::explain);
    }
}
