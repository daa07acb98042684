package io.headrace.app.cli;

import io.headrace.server.config.ServerConfig;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The config and the data folder, for commands whose argument is something else. */
final class FolderOptions {
    @Option(
            names = {"-c", "--config"},
            paramLabel = "CONFIG",
            description = "The server's config.")
    private @Nullable Path file;

    @Option(names = "--data", paramLabel = "DIR", description = "The data folder. Default: the config's, or ./data.")
    private @Nullable Path data;

    ServerConfig load() {
        return ConfigOptions.load(file, data);
    }
}
