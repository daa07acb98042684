package io.headrace.app.cli;

import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The config and the data folder, as the commands that work on a journal name them. */
final class ConfigOptions {
    @Parameters(arity = "0..1", paramLabel = "CONFIG", description = "A YAML config file, or a folder of them.")
    private @Nullable Path file;

    @Option(names = "--data", paramLabel = "DIR", description = "The data folder. Default: the config's, or ./data.")
    private @Nullable Path data;

    ServerConfig load() {
        return load(file, data);
    }

    boolean hasFile() {
        return file != null;
    }

    ServerConfig loadToServe() {
        return file == null ? load() : ConfigLoader.loadToServe(file, System.getenv(), data);
    }

    ServerConfig loadToDrain() {
        return file == null ? load() : ConfigLoader.loadToDrain(file, System.getenv(), data);
    }

    static ServerConfig load(@Nullable Path file, @Nullable Path data) {
        if (file != null) {
            return ConfigLoader.load(file, System.getenv(), data);
        }
        return data == null ? ServerConfig.defaults() : ServerConfig.defaults().withData(data);
    }
}
