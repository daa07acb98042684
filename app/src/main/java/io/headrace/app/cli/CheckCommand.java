package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "check", description = "Reports every problem in a config, with file and line.")
final class CheckCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "CONFIG", description = "A YAML config file.")
    private @Nullable Path file;

    @Override
    public Integer call() {
        ServerConfig config = ConfigLoader.loadToServe(requireNonNull(file), System.getenv(), null);
        spec.commandLine()
                .getOut()
                .println("ok: " + file + " has "
                        + Terminal.count(config.sources().size(), "source") + " and "
                        + Terminal.count(config.flows().size(), "flow"));
        return 0;
    }
}
