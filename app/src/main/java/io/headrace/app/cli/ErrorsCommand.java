package io.headrace.app.cli;

import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "errors", description = "Lists error records, or sends them back to their flow.")
final class ErrorsCommand {
    @Command(description = "Prints the error records that are still open, as JSON lines.")
    void list(
            @Parameters(arity = "0..1", paramLabel = "NAME", description = "Only this flow's or source's.") @Nullable
                    String id,
            @Option(names = "--all", description = "Also those that were redriven, or overtaken by a rewind.")
                    boolean all,
            @Option(names = "--where", paramLabel = "EXPR", description = "Only those for which this is true.")
                    @Nullable
                    String where,
            @Option(names = "--limit", paramLabel = "N", description = "Print at most this many.") @Nullable
                    String limit,
            @Mixin ControlOptions control)
            throws IOException {
        String path =
                "/v1/errors?all=" + all + parameter("id", id) + parameter("where", where) + parameter("limit", limit);
        StandardOutput.print(out -> control.ask(admin -> admin.copy(path, out)));
    }

    @Command(description = "Sends a flow's open error records back to it, as they were received. Each goes once.")
    void redrive(@Parameters(paramLabel = "NAME", description = "The flow.") String flow, @Mixin ControlOptions control)
            throws IOException {
        Object count = control.command(flow, "redrive").get("redriven");
        System.out.println(
                flow + ": " + Terminal.count(count instanceof Long number ? number : 0, "error record") + " redriven");
    }

    private static String parameter(String name, @Nullable String value) {
        return ControlOptions.query(name, Stream.ofNullable(value).toList());
    }
}
