package io.headrace.plugins.files.source;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.files.After;
import io.headrace.kit.files.FileOptions;
import io.headrace.kit.files.FolderProbes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: directory}. */
public final class DirectoryType extends Described<DirectoryType.Config> implements PollingType<DirectoryType.Config> {
    /** The config of a {@code directory} source. */
    public record Config(
            @Setting(doc = "The folder to read.") Path path,

            @Setting(doc = "How long a file must have been left alone before it is read.", fallback = "2s")
            Duration settle,

            @Setting(doc = After.DOC, optional = true) @Nullable
            After after,

            @Setting(doc = "The folder that archive moves files to.", optional = true) @Nullable
            Path archiveTo,

            @Setting(doc = "") FileOptions files) {
        public Config {
            after = After.of(after, archiveTo != null);
            if (archiveTo != null && archiveTo.equals(path)) {
                throw new IllegalArgumentException("archiveTo is the folder that is read. Name another.");
            }
        }
    }

    public DirectoryType() {
        super("directory", Config.class, "Reads whole files as they appear in a folder, oldest first. Exactly once.");
    }

    @Override
    public List<Path> folders(Config config) {
        return List.of(config.path());
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new DirectorySource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.reading(config.path(), config.after() != After.KEEP);
    }
}
