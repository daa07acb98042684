package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.app.client.ServerEndpoint;
import io.headrace.app.client.ServerEndpoint.ServerAnswer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.Io;
import io.headrace.server.Server;
import io.headrace.server.config.ServerConfig;
import io.headrace.storage.FolderReader;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a command reaches the flows: through their running server or, given a config, by opening the journal itself. */
final class ControlOptions {

    @Mixin
    private AdminOption admin;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "CONFIG",
            description = "The server's config. With it, this works while no server runs.")
    private @Nullable Path file;

    @Option(names = "--data", paramLabel = "DIR", description = "The data folder. Default: the config's, or ./data.")
    private @Nullable Path data;

    private boolean needsFlows = true;

    /** Has a flow do something, and returns the answer. */
    Map<String, Object> command(String flow, String actionAndQuery) throws IOException {
        return ask(server -> server.command("/v1/flows/" + URLEncoder.encode(flow, UTF_8) + "/" + actionAndQuery))
                .document();
    }

    /** Has the server act on its tables, and returns the answer. */
    StoredDocument onTables(String action, String query) throws IOException {
        String path = "/v1/tables/" + action + "?" + query.replaceFirst("^&", "");
        return new StoredDocument(
                "The server's answer", ask(server -> server.command(path)).document());
    }

    /** Posts a command that also works with neither a server nor a config, if the journal has no flows. */
    StoredDocument onJournal(String pathAndQuery) throws IOException {
        needsFlows = false;
        return new StoredDocument(
                "The server's answer",
                ask(server -> server.command(pathAndQuery)).document());
    }

    /** The parameter once for each value, each after an ampersand. */
    static String query(String name, List<String> values) {
        return values.stream()
                .map(value -> "&" + name + "=" + URLEncoder.encode(value, UTF_8))
                .collect(Collectors.joining());
    }

    /** For a command that takes its config as an argument. */
    void useConfig(Path config) {
        file = config;
    }

    ServerAnswer ask(Io.Function<ServerEndpoint, ServerAnswer> request) throws IOException {
        return require(send(request));
    }

    /** Returns a success, and throws the problem that any other answer reports. */
    static ServerAnswer require(ServerAnswer answer) {
        if (answer.status() != 200) {
            String code = String.valueOf(answer.document().get("code"));
            throw Stream.of(ErrorCode.values())
                    .filter(known -> known.name().equals(code))
                    .findFirst()
                    .map(known -> new HeadraceException(
                            known, String.valueOf(answer.document().get("detail"))))
                    .orElse(new HeadraceException(ErrorCode.HTTP_MALFORMED, answer.problem()));
        }
        return answer;
    }

    private ServerAnswer send(Io.Function<ServerEndpoint, ServerAnswer> request) throws IOException {
        ServerConfig config = ConfigOptions.load(admin.isGiven() ? null : file, data);
        if (!admin.isGiven()
                && (file != null || data != null || !needsFlows)
                && !FolderReader.isServed(config.data())) {
            return withoutServer(config, request);
        }
        ServerEndpoint server = admin.find(() -> config);
        try {
            return request.apply(server);
        } catch (ConnectException e) {
            throw new IOException(
                    "No server answers at " + server
                            + ". Name its admin listener with --admin, or its config with --config.",
                    e);
        }
    }

    /** Takes the command on a server of its own, which runs no source and no flow. */
    private ServerAnswer withoutServer(ServerConfig config, Io.Function<ServerEndpoint, ServerAnswer> request)
            throws IOException {
        if (file == null && needsFlows) {
            throw new IOException("No server has " + config.data() + ". Start it, or name its config with --config.");
        }
        FolderReader.open(config.data()); // Refuses a folder with no journal, rather than making one.
        try (Server server = Server.start(config.forOneCommand(), new Disk(), InstantSource.system())) {
            List<String> flows = server.engine().flows().orphanIds();
            if (file == null && !flows.isEmpty()) {
                throw new IOException("The journal in " + config.data() + " has flows (" + String.join(", ", flows)
                        + "), whose targets only the config can name. Add --config.");
            }
            return request.apply(admin.find(() -> config));
        }
    }
}
