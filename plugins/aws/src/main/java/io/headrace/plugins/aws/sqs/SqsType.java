package io.headrace.plugins.aws.sqs;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.queue.MessageOptions;
import io.headrace.kit.queue.QueueSource;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.aws.Account;
import java.io.IOException;
import java.util.Optional;

/** {@code type: sqs}. */
public final class SqsType extends Described<SqsType.Config> implements PollingType<SqsType.Config> {
    /** Which of a message's attributes its records get. */
    public enum Kept {
        NONE,
        BASIC,
        ALL
    }

    /** The config of an {@code sqs} source. */
    public record Config(
            @Setting(doc = "The queue's name or URL.") String queue,
            @Setting(doc = "") Account account,

            @Setting(
                    doc = "Which attributes records get. With all, they include the sender's, and a copy of the body.",
                    fallback = "basic")
            Kept attributes,

            @Setting(doc = "") MessageOptions messages) {
        public Config {
            if (queue.startsWith("arn:")) {
                throw new IllegalArgumentException(
                        "queue is an ARN. Give the queue's name, which is its last part, or its URL.");
            }
        }
    }

    public SqsType() {
        super(
                "sqs",
                Config.class,
                "Reads an Amazon SQS queue, and deletes messages once they are on disk. At least once.");
    }

    @Override
    public void verify(Config config) {
        config.account().verify();
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return new QueueSource<>(inlet, config.messages(), remote(config), () -> new SqsQueue(config, inlet.limits()));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return Optional.of(remote(config).call(() -> SqsQueue.probe(config)));
    }

    private static Remote remote(Config config) {
        return config.account().remote("The queue " + config.queue());
    }
}
