package io.headrace.plugins.jms;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.queue.MessageTarget;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code type: jms}. */
public final class JmsType extends Described<JmsType.Config> implements TargetType<JmsType.Config> {
    /** The config of a {@code jms} target. */
    public record Config(
            @Setting(doc = "The provider's URL, such as tcp://host:61616.")
            Secret url,

            @Setting(doc = "The queue to send to. It may hold expressions.", optional = true) @Nullable
            Expression queue,

            @Setting(doc = "The topic to send to instead.", optional = true) @Nullable
            Expression topic,

            @Setting(doc = "The user to connect as.", optional = true) @Nullable
            String user,

            @Setting(doc = "Its password.", optional = true) @Nullable
            Secret password,

            @Setting(
                    doc = "A folder with another provider's jars. Left out, the provider is Apache Artemis.",
                    optional = true)
            @Nullable
            Path jars,

            @Setting(
                    doc = "The provider's JNDI class.",
                    fallback = "org.apache.activemq.artemis.jndi.ActiveMQInitialContextFactory")
            String contextFactory,

            @Setting(doc = "The JNDI name of its connection factory.", fallback = "ConnectionFactory")
            String connectionFactory,

            @Setting(doc = "More JNDI properties.") Map<String, Secret> jndi,
            @Setting(doc = "") MessageTarget.SendOptions messages) {
        public Config {
            if ((queue == null) == (topic == null)) {
                throw new IllegalArgumentException("it needs either queue or topic. Set one of them.");
            }
            if (jars == null && url.reveal().matches("(?is)amqps?:.*")) {
                throw new IllegalArgumentException(
                        "url is for AMQP, which Artemis's client does not speak. Use tcp://host:61616, or name an AMQP client in jars and contextFactory.");
            }
        }

        /** The URL without the parts that can hold passwords. */
        String address() {
            return url.reveal().replaceAll("//[^/]*@", "//").replaceFirst("(?s)[?;].*", "");
        }
    }

    public JmsType() {
        super(
                "jms",
                Config.class,
                "Sends records as JMS messages, with their attributes as properties. At least once.");
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        Evaluator names = requireNonNull(config.queue() == null ? config.topic() : config.queue())
                .compile();
        return MessageTarget.destination(
                config.messages(),
                record -> Map.of(
                        config.queue() == null ? "topic" : "queue",
                        names.evaluate(record).string()));
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new MessageTarget(context, config.messages(), remote(config), () -> new JmsOutlet(config));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        remote(config).run(() -> new JmsOutlet(config).close());
        return Optional.of("logged in. Sending was not tried");
    }

    private static Remote remote(Config config) {
        return new Remote("The JMS broker " + config.address(), JmsOutlet::explain);
    }
}
