package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.Probes;
import io.headrace.server.config.ServerConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Reports every problem in a config, with file and line.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(paramLabel = "CONFIG", description = "A YAML config file.")
    private @Nullable Path file;

    @Option(
            names = "--connect",
            description =
                    "Also try the address, login and privileges of every source and target. It moves no data and creates nothing.")
    private boolean connects;

    @Override
    public Integer call() {
        ServerConfig config = ConfigLoader.loadToServe(requireNonNull(file), System.getenv(), null);
        Commands.OUT.println(
                "ok: " + file + " has " + Terminal.count(config.sources().size(), "source") + " and "
                        + Terminal.count(config.flows().size(), "flow"));
        return connects ? connect(config) : 0;
    }

    private static int connect(ServerConfig config) {
        List<Probes.Outcome> outcomes = Probes.run(config);
        outcomes.forEach(each -> Commands.OUT.println(each.verdict().name().toLowerCase(Locale.ROOT) + ": "
                + each.place() + " (" + each.type() + "): " + each.detail()));
        return outcomes.stream().anyMatch(each -> each.verdict() == Probes.Verdict.FAILED) ? Commands.FAILURE : 0;
    }
}
