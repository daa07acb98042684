package io.headrace.plugins.azure;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.files.FileTransfers;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.queue.MessageOptions;
import java.io.IOException;
import java.time.Duration;

/** The {@code azure-blob} source. */
public final class BlobSourceType extends Described<BlobSourceType.Config>
        implements PollingType<BlobSourceType.Config> {
    /** The config of an {@code azure-blob} source. */
    public record Config(
            @Setting(doc = "") BlobContainer where,

            @Setting(doc = "The folder in it to read.", fallback = "/")
            String path,

            @Setting(doc = RemoteOptions.SETTLE_DOC, fallback = "2s")
            Duration settle,

            @Setting(doc = "Whether records get their blob's metadata as attributes.", fallback = "true")
            boolean metadata,

            @Setting(doc = MessageOptions.TRUST_DOC, fallback = "false")
            boolean trustHeaders,

            @Setting(doc = "") RemoteOptions options) {
        public Config {
            options.checkPrefix(path);
        }
    }

    public BlobSourceType() {
        super(
                "azure-blob",
                Config.class,
                "Reads blobs as they appear in Azure Blob or Data Lake Storage, oldest first. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        config.where().client();
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return FileTransfers.installed()
                .source(
                        config.path(),
                        config.settle(),
                        config.options(),
                        inlet,
                        config.where().remote(),
                        () -> new BlobStore(config.where(), config.metadata(), config.trustHeaders()));
    }
}
