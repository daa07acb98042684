package io.headrace.plugins.aws.kinesis;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.queue.FirstStart;
import io.headrace.kit.queue.MessageOptions;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.aws.Account;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.services.kinesis.KinesisClient;

/** {@code type: kinesis}. */
public final class KinesisType extends Described<KinesisType.Config> implements PollingType<KinesisType.Config> {
    /** The config of a {@code kinesis} source. */
    public record Config(
            @Setting(doc = "The name of the Kinesis data stream.")
            String dataStream,

            @Setting(doc = "") Account account,

            @Setting(doc = "Where it starts the first time.", fallback = "earliest")
            FirstStart start,

            @Setting(
                    doc =
                            "How often a shard is asked when it had nothing more. All its readers share five requests a second.",
                    fallback = "1s",
                    min = "200ms")
            Duration interval,

            @Setting(
                    doc =
                            "Whether records get the fields hdr__kinesis_stream, hdr__kinesis_shard and hdr__kinesis_offset.",
                    fallback = "false")
            boolean landingColumns,

            @Setting(
                    doc =
                            "Whether to drop and count the members of an aggregate that lie outside their shard's hash range. The Kinesis Producer Library sends those again after a reshard, but from other producers they would be lost.",
                    fallback = "false")
            boolean dropOutOfRange,

            @Setting(doc = "") MessageOptions messages) {
        Remote remote() {
            return account.remote("The Kinesis stream " + dataStream);
        }
    }

    public KinesisType() {
        super(
                "kinesis",
                Config.class,
                "Reads an Amazon Kinesis data stream, and stores each shard's position with its records. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        config.account().verify();
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return new KinesisSource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return config.remote().call(() -> {
            try (KinesisClient client = config.account().connect(KinesisClient.builder())) {
                return Optional.of("logged in, and found "
                        + client.listShards(ask -> ask.streamName(config.dataStream()))
                                .shards()
                                .size() + " shards");
            }
        });
    }
}
