package io.headrace.plugins.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import io.headrace.engine.Names;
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

/** {@code type: mqtt}. */
public final class MqttType extends Described<MqttType.Config> implements PollingType<MqttType.Config> {
    /** The config of an {@code mqtt} source. */
    public record Config(
            @Setting(doc = "The broker, as tcp://host:1883, ssl://host:8883, ws://host/path or wss://host/path.")
            @StandIn(before = "tcp://")
            ServerUrl url,

            @Setting(doc = "The topic filters to subscribe to, such as plant/#. At least one.")
            List<String> topics,

            @Setting(doc = "The user to connect as.", optional = true) @Nullable
            String user,

            @Setting(doc = "Its password.", optional = true) @Nullable
            Secret password,

            @Setting(doc = Authorities.DOC, optional = true) @Nullable
            Path ca,

            @Setting(
                    doc = "The name of its session at the broker. Left out, it makes one up and remembers it.",
                    optional = true)
            @Nullable
            String clientId,

            @Setting(doc = "") MessageOptions messages) {
        public Config {
            url.requireScheme("url", "tcp", "ssl", "ws", "wss", "mqtt", "mqtts");
            if (topics.isEmpty()) {
                throw new IllegalArgumentException("'topics' is required. Write it like [\"plant/#\"].");
            }
            for (String topic : topics) {
                try {
                    var unused = MqttTopicFilter.of(topic);
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(
                            "topics: " + Names.quote(topic)
                                    + " is not a filter. A + or # stands for a whole level, and # only for the last.",
                            e);
                }
            }
        }
    }

    public MqttType() {
        super(
                "mqtt",
                Config.class,
                "Subscribes to MQTT topics, and acknowledges messages once they are on disk. At least once.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.ca());
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return new QueueSource<>(inlet, config.messages(), remote(config), () -> MqttSession.resume(config, inlet));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        // Under the source's own id, this would end a running source's connection.
        MqttConnection connection = new MqttConnection(config, MqttSession.newClientId());
        try {
            remote(config).run(connection::logInOnly);
        } finally {
            connection.close();
        }
        return Optional.of("logged in. Subscribing was not tried");
    }

    private static Remote remote(Config config) {
        return new Remote("The MQTT broker " + config.url(), MqttConnection::explain);
    }
}
