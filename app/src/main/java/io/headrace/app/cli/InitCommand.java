package io.headrace.app.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Writes a starter config.")
final class InitCommand implements Callable<Integer> {
    private static final String STARTER = """
            # Takes records over HTTP, and lands them in a folder for each stream and day.
            # docs/reference/settings.md lists every key. After an edit, run 'headrace reload'.
            version: 1
            data: data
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
                  - {id: out, type: files, root: out, directoryInHeader: true}
            """;

    @Parameters(arity = "0..1", paramLabel = "CONFIG", description = "The file to write. Default: ${DEFAULT-VALUE}.")
    private Path file = Path.of("headrace.yaml");

    @Override
    public Integer call() throws IOException {
        Path config = Files.isDirectory(file) ? file.resolve("headrace.yaml") : file;
        Files.createDirectories(config.toAbsolutePath().resolveSibling(""));
        Files.writeString(config, STARTER, StandardOpenOption.CREATE_NEW);
        Commands.OUT.println("Wrote " + config + ". Start it with: headrace run " + config);
        return 0;
    }
}
