package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the comparison works, against the real peers. Its speeds are not judged here. */
class CompareIT {
    @Test
    void measuresEveryContenderLosesNothingAndCleansUp(@TempDir Path folder) throws Exception {
        assumeTrue(
                System.getenv("CI") != null
                        || new ProcessBuilder("sh", "-c", "command -v redis-server")
                                        .start()
                                        .waitFor()
                                == 0,
                "This test needs redis-server. Install Debian's package redis-server.");
        ProcessBuilder builder = new ProcessBuilder((Path.of(System.getProperty("headrace.root"), "bin/compare")
                                + "\n--warm-ups=0\n--rounds=1\n--duration=100ms\n--max-bytes=1MiB\n--without=os,default")
                        .split("\n", -1))
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();

        assertThat(folder.toFile().list()).containsExactly("comparison");
        JsonNode results = new ObjectMapper()
                .readTree(folder.resolve("comparison/results.json").toFile());
        assertThat(results.get("targets"))
                .hasSize(Stream.of(Measure.values())
                        .mapToInt(each -> each.targets.size())
                        .sum());
        assertThat(results.get("losses"))
                .hasSize(7)
                .allSatisfy(each -> assertThat(each.get("checked").asLong()).isPositive());
        for (String chart : List.of("throughput", "percentiles", "load")) {
            assertThat(DocumentBuilderFactory.newInstance()
                            .newDocumentBuilder()
                            .parse(folder.resolve("comparison/" + chart + ".svg")
                                    .toFile())
                            .getDocumentElement()
                            .getTextContent())
                    .contains("Redis");
        }
    }
}
