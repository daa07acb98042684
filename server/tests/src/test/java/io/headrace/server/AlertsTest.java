package io.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AlertsTest {
    private static final Path RULES = Project.ROOT.resolve("config/alerts.yml");
    private static final Path CASES = Project.ROOT.resolve("server/tests/src/test/resources/alerts-test.yml");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void prometheusFiresEveryRule() throws Exception {
        assertThat(found("- alertname: (\\w+)", CASES)).isEqualTo(found("- alert: (\\w+)", RULES));
        Files.copy(RULES, server.folder().resolve("alerts.yml"));
        Path cases = Files.copy(CASES, server.folder().resolve("cases.yml"));

        Process promtool = new ProcessBuilder(Needs.program("promtool").toString(), "test", "rules", cases.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);
        assertThat(promtool.waitFor()).as(output).isZero();
    }

    @Test
    void theCountersThatRulesWatchStartAtZero() throws IOException {
        server.start("flows: {f: {from: s, targets: [{id: t, type: stream, stream: t}]}}");

        assertThat(server.get("/metrics").body().lines())
                .contains(
                        "headrace_flow_errors_total{flow=\"f\",outcome=\"keep\"} 0",
                        "headrace_flow_errors_total{flow=\"f\",outcome=\"discard\"} 0",
                        "headrace_flow_skipped_total{flow=\"f\",target=\"t\"} 0",
                        "headrace_source_refusals_total{source=\"http\",code=\"JSON_SYNTAX\"} 0",
                        "headrace_source_refusals_total{source=\"tcp\",code=\"NO_SPACE\"} 0");
    }

    private static List<String> found(String pattern, Path file) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
    }
}
