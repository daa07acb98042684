package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.config.FlowStart;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "flow", description = "Pauses, resumes, rewinds or forgets a flow, or resets its state.")
final class FlowCommand {
    @Command(description = "Finishes the flow's files and holds it, across restarts, until it is resumed.")
    void pause(@Parameters(paramLabel = "NAME") String flow, @Mixin ControlOptions control) throws IOException {
        control.command(flow, "pause");
        System.out.println(flow + ": paused");
    }

    @Command(description = "Lets a paused or stopped flow go on.")
    void resume(@Parameters(paramLabel = "NAME") String flow, @Mixin ControlOptions control) throws IOException {
        control.command(flow, "resume");
        System.out.println(flow + ": resumed");
    }

    @Command(description = "Drops the position of a flow that has left the config.")
    void forget(@Parameters(paramLabel = "NAME") String flow, @Mixin ControlOptions control) throws IOException {
        control.command(flow, "forget");
        System.out.println(flow + ": forgotten");
    }

    @Command(name = "reset-state", description = "Lets a flow go on without the state that it can no longer rebuild.")
    void resetState(@Parameters(paramLabel = "NAME") String flow, @Mixin ControlOptions control) throws IOException {
        System.out.println(flow + ": " + control.command(flow, "reset-state").get("effect"));
    }

    @Command(description = "Delivers again from a position, as a new generation.")
    int rewind(
            @Parameters(paramLabel = "NAME") String flow,
            @Option(
                            names = "--to",
                            required = true,
                            paramLabel = "POS",
                            description = "The first record to deliver again: a position, earliest or latest.")
                    FlowStart to,
            @Option(names = "--replace", description = "Delete what earlier generations wrote to files from there on.")
                    boolean replace,
            @Option(names = "--skip", description = "Let a target that is behind POS jump to it, leaving records out.")
                    boolean skip,
            @Option(names = "--dry-run", description = "Say what would happen, and change nothing.") boolean dryRun,
            @Mixin ControlOptions control)
            throws IOException {
        Map<String, Object> done = control.command(
                flow,
                "rewind?to=" + URLEncoder.encode(to.text(), UTF_8) + "&replace=" + replace + "&skip=" + skip
                        + "&dryRun=" + dryRun);
        System.out.println(flow + ": generation " + done.get("generation") + (dryRun ? " would start" : " starts")
                + " at sequence " + done.get("from"));
        if (done.get("targets") instanceof Map<?, ?> targets) {
            targets.forEach((target, lines) ->
                    ((List<?>) lines).forEach(line -> System.out.println("  " + target + " " + line)));
        }
        if (done.containsKey("pending")) {
            System.err.println("headrace: " + done.get("pending"));
            return Commands.FAILURE;
        }
        return 0;
    }
}
