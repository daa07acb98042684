package io.headrace.app.cli;

import io.headrace.app.client.ServerEndpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "reload", description = "Has a running server read its config again.")
final class ReloadCommand implements Callable<Integer> {
    @Mixin
    private ConfigOptions options;

    @Mixin
    private AdminOption admin;

    @Override
    public Integer call() throws IOException {
        ServerEndpoint server = admin.find(options::load);
        Map<String, Object> changes;
        try {
            changes = ControlOptions.require(server.command("/v1/reload")).document();
        } catch (ConnectException e) {
            throw new IOException(
                    "No server answers at " + server + ". Start one, or name its admin listener with --admin.", e);
        }
        List<String> lines = new ArrayList<>();
        for (String kind : List.of("source", "flow")) {
            if (changes.get(kind + "s") instanceof Map<?, ?> changed) {
                changed.forEach((id, how) -> lines.add(kind + " " + id + " " + how));
            }
        }
        if (Objects.equals(changes.get("tokens"), true)) {
            lines.add("tokens changed");
        }
        Commands.OUT.println("reloaded: " + (lines.isEmpty() ? "nothing has changed" : String.join(", ", lines)));
        return 0;
    }
}
