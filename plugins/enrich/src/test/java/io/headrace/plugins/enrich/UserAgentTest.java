package io.headrace.plugins.enrich;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.io.Documents;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.StageHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;
import ua_parser.Parser;

class UserAgentTest {
    private static final String FIREFOX =
            "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:121.0) Gecko/20100101 Firefox/121.0";

    @AutoClose
    final StageHarness stage = StageHarness.ofStages("{type: user-agent, field: /agent}");

    @TempDir
    Path folder;

    @Test
    void aHeaderIsDescribedWithOrWithoutTheQuotesOfAnAccessLog() {
        assertThat(describe(stage, FIREFOX))
                .hasToString(
                        "{\"browser\":\"Firefox\",\"browserVersion\":\"121.0\",\"os\":\"Windows\",\"osVersion\":\"10\",\"device\":\"Other\"}");
        assertThat(describe(stage, "\"curl/8.5.0\""))
                .hasToString(
                        "{\"browser\":\"curl\",\"browserVersion\":\"8.5.0\",\"os\":\"Other\",\"osVersion\":null,\"device\":\"Other\"}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{}", "{\"agent\":null}", "{\"agent\":\"\"}", "{\"agent\":\"-\"}", "{\"agent\":\"\\\"-\\\"\"}"})
    void anAbsentHeaderGivesNull(String record) {
        assertThat(stage.run(record).values()).singleElement().asString().endsWith("\"ua\":null}");
    }

    @Test
    void aMapFailsTheRecord() {
        assertThat(stage.run("{\"agent\":{}}").outcomes()).containsExactly("NOT_TEXT");
    }

    @Test
    void onlyTheStartOfAVeryLongHeaderIsRead() {
        assertThat(describe(stage, "; ".repeat(100_000) + FIREFOX)
                        .get("browser")
                        .asText())
                .isEqualTo("Other");
    }

    /** Of the 16,000 devices only every twentieth is tried, to keep the test short. */
    @ParameterizedTest
    @CsvSource({"ua, browser, major minor patch, 1", "os, os, major minor patch patch_minor, 1", "device, device, , 20"
    })
    void uapCoresOwnCasesGiveTheirPublishedAnswers(String file, String member, String versionParts, int step)
            throws IOException {
        Map<String, List<Map<String, String>>> published = new Yaml(Parser.getDefaultLoaderOptions())
                .load(Files.readString(Project.sharedCase("public/user-agents/test_" + file + ".yaml")));
        List<Map<String, String>> cases = published.get("test_cases");
        assertThat(cases).hasSizeGreaterThan(400);
        for (int i = 0; i < cases.size(); i += step) {
            Map<String, String> wanted = cases.get(i);
            String header = wanted.get("user_agent_string");
            JsonNode found = describe(stage, header);
            assertThat(found.path(member).asText()).as(header).isEqualTo(wanted.get("family"));
            if (versionParts != null) {
                assertThat(found.path(member + "Version").asText(""))
                        .as(header)
                        .isEqualTo(Stream.of(versionParts.split(" ", -1))
                                .map(wanted::get)
                                .takeWhile(part -> part != null && !part.isEmpty())
                                .collect(Collectors.joining(".")));
            }
        }
    }

    @Test
    void replacedRulesAlsoReplaceTheCachedAnswers() throws IOException {
        String rules =
                "{user_agent_parsers: [{regex: '(till)', family_replacement: %s}], os_parsers: [], device_parsers: []}";
        Path file = Files.writeString(folder.resolve("regexes.yaml"), rules.formatted("Till"));
        try (StageHarness own = withRules(file)) {
            assertThat(describe(own, "till").get("browser").asText()).isEqualTo("Till");
            Files.writeString(file, rules.formatted("Register"));
            own.clock().advance(Duration.ofSeconds(1));
            assertThat(describe(own, "till").get("browser").asText()).isEqualTo("Register");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a: 1", "[", "text"})
    void aFileWithoutRulesIsAMistakeInTheConfig(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("regexes.yaml"), text);
        assertThatThrownBy(() -> withRules(file))
                .hasMessageContaining("regexes.yaml does not hold sound user agent rules");
    }

    private static StageHarness withRules(Path file) {
        return StageHarness.ofStages("{type: user-agent, field: /agent, regexes: '" + file + "'}");
    }

    private static JsonNode describe(StageHarness harness, String header) {
        return Json.parse(harness.run(Documents.write(Map.of("agent", header)))
                        .values()
                        .get(0))
                .get("ua");
    }
}
