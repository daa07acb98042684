package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.Probes;
import io.headrace.server.config.ServerConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Reports every problem in a config, with file and line.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(paramLabel = "CONFIG", description = "A YAML config file, or a folder of them.")
    private @Nullable Path file;

    @Option(
            names = "--connect",
            description =
                    "Also try the address, login and privileges of every source and target. It moves no data and creates nothing.")
    private boolean connects;

    @Option(
            names = "--no-secrets",
            description =
                    "Check without the secrets: allow unset variables and missing key files, and list the settings that have them.")
    private boolean lacksSecrets;

    @Override
    public Integer call() {
        if (lacksSecrets && connects) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER, "--connect needs the secrets to log in with. Remove it, or --no-secrets.");
        }
        List<String> unchecked = new ArrayList<>();
        ServerConfig config = lacksSecrets
                ? ConfigLoader.loadWithoutSecrets(requireNonNull(file), System.getenv(), unchecked::addAll)
                : ConfigLoader.loadToServe(requireNonNull(file), System.getenv(), null);
        unchecked.forEach(
                key -> Commands.OUT.println("unchecked: " + key + " needs a variable or a file that is missing here"));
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
