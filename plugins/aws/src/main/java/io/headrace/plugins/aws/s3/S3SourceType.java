package io.headrace.plugins.aws.s3;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.files.FileTransfers;
import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.queue.MessageOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** The {@code s3} source. */
public final class S3SourceType extends Described<S3SourceType.Config> implements PollingType<S3SourceType.Config> {
    /** The config of an {@code s3} source. */
    public record Config(
            @Setting(doc = "") Bucket where,

            @Setting(doc = "The folder in it to read.", fallback = "/")
            String path,

            @Setting(doc = "Whether records get their object's metadata as attributes.", fallback = "true")
            boolean metadata,

            @Setting(doc = MessageOptions.TRUST_DOC, fallback = "false")
            boolean trustHeaders,

            @Setting(doc = "") RemoteOptions options) {
        public Config {
            options.checkPrefix(path);
        }
    }

    public S3SourceType() {
        super("s3", Config.class, "Reads objects as they appear in an S3 bucket, oldest first. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        config.where().account().verify();
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return FileTransfers.installed()
                .source(
                        config.path(),
                        Duration.ZERO,
                        config.options(),
                        inlet,
                        config.where().remote(),
                        () -> new S3Store(config.where(), config.metadata(), config.trustHeaders()));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.listing(
                config.where().remote(), () -> new S3Store(config.where(), false, false), config.path());
    }
}
