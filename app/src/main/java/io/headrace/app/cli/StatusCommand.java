package io.headrace.app.cli;

import io.headrace.app.client.ServerEndpoint;
import io.headrace.engine.io.Documents;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows what a running server holds.")
final class StatusCommand implements Callable<Integer> {
    @Mixin
    private ConfigOptions options;

    @Mixin
    private AdminOption admin;

    @Option(names = "--json", description = "Print the status as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        Map<String, Object> status = fetch(admin.find(options::load));
        if (json) {
            Commands.OUT.println(Documents.write(status));
        } else {
            print(status, "");
        }
        return 0;
    }

    private static Map<String, Object> fetch(ServerEndpoint server) throws IOException {
        ServerEndpoint.ServerAnswer answer;
        try {
            answer = server.get("/v1/status");
        } catch (ServerEndpoint.Distrust e) {
            throw e;
        } catch (IOException e) {
            throw new IOException(
                    "No server answers at " + server + " (" + IoErrors.describe(e)
                            + "). Start one, or name its admin listener with --admin.",
                    e);
        }
        if (answer.status() == 401 || answer.status() == 403) {
            throw new IOException(server + " answered: " + answer.problem());
        }
        if (answer.status() != 200 || !answer.document().containsKey("journal")) {
            throw new IOException(server + " is not an admin listener: " + answer.problem());
        }
        return answer.document();
    }

    private static void print(Map<?, ?> section, String indent) {
        int width = section.keySet().stream()
                .mapToInt(name -> name.toString().length())
                .max()
                .orElse(0);
        section.forEach((name, value) -> {
            if (value instanceof Map<?, ?> inner) {
                Commands.OUT.println(indent + name + (inner.isEmpty() ? ": none" : ":"));
                print(inner, indent + "  ");
            } else {
                Commands.OUT.println(indent + name + ":"
                        + " ".repeat(width + 1 - name.toString().length())
                        + value.toString().replace("\n", "\n" + indent + " ".repeat(width + 2)));
            }
        });
    }
}
