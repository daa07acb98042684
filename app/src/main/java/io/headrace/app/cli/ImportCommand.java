package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.importer.StreamSetsImport;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "import", description = "Turns another product's pipelines into a config.")
final class ImportCommand {
    @Command(
            name = "streamsets",
            description =
                    "Prints the config for exported StreamSets pipelines. Exits 1 if something was not carried over.")
    int streamSets(
            @Parameters(paramLabel = "FILE", description = "A pipeline's JSON, or a zip of pipelines.") Path file)
            throws IOException {
        StreamSetsImport result = StreamSetsImport.of(file);
        StandardOutput.print(out -> out.write(result.config().getBytes(UTF_8)));
        result.notes().forEach(note -> System.err.println("note: " + note));
        if (!result.variables().isEmpty()) {
            System.err.println("note: Set these environment variables: " + String.join(", ", result.variables()));
        }
        result.undecided().forEach(each -> System.err.println("undecided: " + each));
        if (result.undecided().isEmpty()) {
            return 0;
        }
        System.err.println(
                "headrace: not everything was carried over. Settle each 'undecided' key in the config, and then remove the key.");
        return Commands.FAILURE;
    }
}
