package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Reports every problem in a config, with file and line.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(paramLabel = "CONFIG", description = "A YAML config file.")
    private @Nullable Path file;

    @Override
    public Integer call() {
        ServerConfig config = ConfigLoader.loadToServe(requireNonNull(file), System.getenv(), null);
        Commands.OUT.println(
                "ok: " + file + " has " + Terminal.count(config.sources().size(), "source") + " and "
                        + Terminal.count(config.flows().size(), "flow"));
        return 0;
    }
}
