package io.headrace.app.cli;

import io.headrace.engine.io.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Writes a starter config.")
final class InitCommand implements Callable<Integer> {
    /** Where {@code config/headrace.service} has the config and the data. */
    private static final Path SERVICE_CONFIGS = Path.of("/etc/headrace");

    private static final Path SERVICE_DATA = Path.of("/var/lib/headrace/data");

    private static final String STARTER = """
            # Takes records over HTTP, and lands them in a folder for each stream and day.
            # docs/reference/settings.md lists every key. After an edit, run 'headrace reload'.
            version: 1
            data: %s
            admin: {listen: "127.0.0.1:8421"}    # the console
            sources:
              http: {type: http, listen: "127.0.0.1:8420"}
            flows:
              land:
                from: ["*"]
                stages:
                  - id: place
                    type: expression
                    attributes:
                      targetDirectory: "${record:stream()}/${YYYY()}-${MM()}-${DD()}"
                targets:
                  - {id: out, type: files, root: %s, directoryInHeader: true}
            """;

    @Parameters(arity = "0..1", paramLabel = "CONFIG", description = "The file to write. Default: ${DEFAULT-VALUE}.")
    private Path file = Path.of("headrace.yaml");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The data folder. The output goes to 'out' beside it. Default: 'data' beside the config,"
                    + " or the systemd unit's folder for a config in /etc/headrace.")
    private @Nullable Path data;

    @Override
    public Integer call() throws IOException {
        Path config = Files.isDirectory(file) ? file.resolve("headrace.yaml") : file;
        Files.createDirectories(config.toAbsolutePath().resolveSibling(""));
        Files.writeString(config, starter(config, data), StandardOpenOption.CREATE_NEW);
        Commands.OUT.println("Wrote " + config + ". Start it with: headrace run " + config);
        return 0;
    }

    static String starter(Path config, @Nullable Path data) {
        if (data == null && !config.toAbsolutePath().normalize().startsWith(SERVICE_CONFIGS)) {
            return STARTER.formatted("data", "out");
        }
        Path folder = data == null ? SERVICE_DATA : data.toAbsolutePath().normalize();
        Path out = folder.resolveSibling(folder.endsWith("out") ? "output" : "out");
        return STARTER.formatted(Documents.write(folder.toString()), Documents.write(out.toString()));
    }
}
