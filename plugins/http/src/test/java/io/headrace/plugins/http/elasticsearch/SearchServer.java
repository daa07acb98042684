package io.headrace.plugins.http.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.config.Secret;
import io.headrace.kit.remote.Remote;
import io.headrace.rig.Daemon;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The tests' one server: the OpenSearch in the folder {@code HEADRACE_OPENSEARCH}. If {@code HEADRACE_SEARCH_PORT} is set, the
 * server that already listens there on loopback is used instead. It must have the {@link #USER}, if it checks logins, and
 * {@code http.max_content_length: 1mb}.
 */
record SearchServer(int port) {
    static final String USER = "app";
    static final String PASSWORD = "sixteen-characters";

    private static final Supplier<SearchServer> ONE = Daemon.once(SearchServer::start);
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static SearchServer get() {
        return ONE.get();
    }

    private static SearchServer start() throws IOException {
        String running = System.getenv("HEADRACE_SEARCH_PORT");
        if (running != null) {
            return new SearchServer(Integer.parseInt(running));
        }
        String installed = System.getenv("HEADRACE_OPENSEARCH");
        Needs.that(
                installed != null,
                "OpenSearch",
                "conda-forge's opensearch 2, and name its folder libexec/opensearch in HEADRACE_OPENSEARCH");
        Path from = Path.of(installed);
        Daemon daemon = new Daemon();
        // A home of its own with only these modules starts in a few seconds.
        for (String module : List.of("transport-netty4", "ingest-common", "lang-painless", "reindex")) {
            Project.copy(from.resolve("modules/" + module), daemon.folder.resolve("modules/" + module));
        }
        Project.copy(from.resolve("lib"), daemon.folder.resolve("lib")); // Deleting the folder would follow a link.
        Files.createDirectories(daemon.folder.resolve("plugins"));
        Files.createDirectories(daemon.folder.resolve("config"));
        daemon.write(
                "config/log4j2.properties",
                "appender.out.type=Console\nappender.out.name=out\nrootLogger.level=warn\nrootLogger.appenderRef.out.ref=out\n");
        daemon.write("config/opensearch.yml", """
                discovery.type: single-node
                network.host: 127.0.0.1
                http.port: %d
                transport.port: %d
                http.max_content_length: 1mb
                cluster.routing.allocation.disk.threshold_enabled: false
                """.formatted(daemon.port, Relay.freePort()));
        List<String> command = new ArrayList<>();
        if (System.getProperty("user.name").equals("root")) { // OpenSearch refuses to run as root.
            daemon.run("chown", "-R", "nobody", ".");
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.addAll(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "-Djava.security.manager=allow",
                "-Dlog4j2.disable.jmx=true",
                "-Dopensearch.path.home=" + daemon.folder,
                "-Dopensearch.path.conf=" + daemon.folder.resolve("config"),
                "-cp",
                "lib/*",
                "org.opensearch.bootstrap.OpenSearch"));
        SearchServer server = new SearchServer(daemon.start(command.toArray(String[]::new)).port);
        server.call("GET", "/_cluster/health?wait_for_status=yellow", "");
        return server;
    }

    /** Skips the test on a server that was built without this module. */
    void assumeModule(String name) {
        assumeTrue(
                call("GET", "/_nodes/plugins?filter_path=nodes.*.modules.name", "")
                        .findValuesAsText("name")
                        .contains(name),
                "The server at HEADRACE_SEARCH_PORT lacks the module " + name + ".");
    }

    /** Makes a request that must succeed. A single quote in the body stands for a double one. */
    JsonNode call(String method, String path, String body) {
        HttpResponse<String> response = CLIENT.sendAsync(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .header("content-type", "application/json")
                                .header("authorization", Remote.basicLogin(USER, Secret.parse(PASSWORD)))
                                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 201);
        return Json.parse(response.body());
    }
}
