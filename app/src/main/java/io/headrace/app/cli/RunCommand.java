package io.headrace.app.cli;

import io.headrace.engine.io.Disk;
import io.headrace.kit.config.Address;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "run", description = "Serves until it is stopped.")
final class RunCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private ConfigOptions options;

    @Option(
            names = "--http",
            paramLabel = "ADDR",
            description = "Where the http source listens. Default: 127.0.0.1:8420.")
    private @Nullable Address http;

    @Option(
            names = "--tcp",
            paramLabel = "ADDR",
            description = "Where the tcp source listens. Default: 127.0.0.1:8422.")
    private @Nullable Address tcp;

    @Option(names = "--admin", paramLabel = "ADDR", description = "Where admin listens. Default: 127.0.0.1:8421.")
    private @Nullable Address admin;

    @Option(
            names = "--once",
            description =
                    "Open no listener: read the other sources to their end, drain every flow, finish its files and exit.")
    private boolean once;

    @Option(
            names = "--close-windows",
            description =
                    "With --once: emit the windows that are still open at the end. Records that come for them later are late.")
    private boolean closesWindows;

    @Option(
            names = "--log-format",
            paramLabel = "F",
            description = "text, or json for a JSON object on each line. Default: text.")
    private LogFormat logFormat = LogFormat.TEXT;

    private enum LogFormat {
        TEXT,
        JSON
    }

    @Override
    public Integer call() throws IOException {
        if (closesWindows && !once) {
            throw new ParameterException(
                    spec.commandLine(), "--close-windows needs --once. A server closes windows by the clock.");
        }
        if (logFormat == LogFormat.JSON) {
            JsonLogs.install();
        }
        return once
                ? Foreground.drain(load(), closesWindows, new Disk())
                : Foreground.serve(load(), options.hasFile() ? this::load : null, new Disk());
    }

    private ServerConfig load() {
        ServerConfig config = once ? options.loadToDrain() : options.loadToServe();
        config = override(config, "--http", http, (old, address) -> old.withListener("http", address));
        config = override(config, "--tcp", tcp, (old, address) -> old.withListener("tcp", address));
        return override(config, "--admin", admin, ServerConfig::withAdmin);
    }

    private ServerConfig override(
            ServerConfig config,
            String option,
            @Nullable Address address,
            BiFunction<ServerConfig, Address, ServerConfig> change) {
        try {
            return address == null ? config : change.apply(config, address);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), option + ": " + e.getMessage());
        }
    }
}
