package io.headrace.plugins.azure;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.files.FileTransfers;
import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.queue.MessageOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** The {@code azure-blob} source. */
public final class BlobSourceType extends Described<BlobSourceType.Config>
        implements PollingType<BlobSourceType.Config> {
    /** The config of an {@code azure-blob} source. */
    public record Config(
            @Setting(doc = "") BlobContainer where,

            @Setting(doc = "The folder in it to read.", fallback = "/")
            String path,

            @Setting(
                    doc =
                            "Whether the account has Data Lake Storage's hierarchical namespace. Records then get their file's owner, group and permissions, and archiving renames the file.",
                    fallback = "false")
            boolean dataLake,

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
                        () -> connect(config));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.listing(config.where().remote(), () -> connect(config), config.path());
    }

    private static RemoteFiles connect(Config config) {
        return config.dataLake()
                ? new DataLakeFiles(config.where(), config.metadata(), config.trustHeaders())
                : new BlobStore(config.where(), config.metadata(), config.trustHeaders());
    }
}
