package io.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Asks a real Prometheus, which scrapes a real server, what the Grafana dashboard would ask it. */
class DashboardTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    private final HttpClient http = HttpClient.newHttpClient();
    private final String address = "127.0.0.1:" + Relay.freePort();

    @Test
    void everyQueryGetsDataWithTheLabelsThatItsLegendNames() throws Exception {
        Path program = Needs.program("prometheus");
        JsonNode dashboard = Json.parse(Files.readString(Project.ROOT.resolve("deploy/grafana-dashboard.json")));
        List<JsonNode> targets = dashboard.findParents("expr");
        assertThat(targets).hasSizeGreaterThanOrEqualTo(dashboard.get("panels").size());
        server.start("flows: {f: {from: s, targets: [{type: stream, stream: t}]}}");
        Files.writeString(
                server.folder().resolve("prometheus.yml"),
                "scrape_configs: [{job_name: headrace, scrape_interval: 250ms, static_configs: [{targets: ['"
                        + server.address("admin") + "']}]}]");
        Process prometheus = new ProcessBuilder(
                        program.toString(),
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=series",
                        "--log.level=warn",
                        "--web.listen-address=" + address)
                .directory(server.folder().toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(250))
                    .ignoreExceptionsInstanceOf(IOException.class)
                    .untilAsserted(() -> {
                        server.post("s", "{}");
                        server.post("s", "{");
                        for (JsonNode target : targets) {
                            assertHasData(
                                    target.get("expr").asText(),
                                    target.get("legendFormat").asText());
                        }
                    });
            String[] variable =
                    dashboard.at("/templating/list/1/query").asText().split("[(,)] ?", -1);
            assertThat(variable[0]).isEqualTo("label_values");
            assertHasData(variable[1], "{{" + variable[2] + "}}");
        } finally {
            prometheus.destroyForcibly().waitFor();
        }
    }

    private void assertHasData(String expression, String legend) throws IOException, InterruptedException {
        String query = expression.replace("$instance", ".+").replace("$__rate_interval", "1m");
        HttpResponse<String> answer = http.send(
                HttpRequest.newBuilder(URI.create(
                                "http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8)))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as("%s: %s", query, answer.body()).isEqualTo(200);
        assertThat(Json.parse(answer.body()).at("/data/result"))
                .as(query)
                .isNotEmpty()
                .allSatisfy(series -> {
                    assertThat(Double.parseDouble(series.at("/value/1").asText()))
                            .isFinite();
                    assertThat(Pattern.compile("\\{\\{(\\w+)}}")
                                    .matcher(legend)
                                    .results()
                                    .map(label -> label.group(1)))
                            .allMatch(series.get("metric")::has);
                });
    }
}
