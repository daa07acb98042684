package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The records that are hardest on each format, against a server with 256 MiB of heap. */
class LargeRecordsIT {
    private static final List<String> FORMATS = List.of("sdc", "csv", "xml", "avro", "parquet");

    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void eachIsWrittenOrIsAnErrorRecordAndTheServerLives() throws IOException {
        String config = FORMATS.stream()
                .map("%1$s: {from: %1$s, targets: [{type: files, root: %1$s, format: %1$s}]}"::formatted)
                .collect(Collectors.joining(", ", "flows: {", "}"));
        Child server = shell.sh("echo '" + config
                        + "' > c.yaml && JAVA_OPTS=-Xmx256m exec headrace run c.yaml --http 0 --tcp 0 --admin 0")
                .awaitReady();
        String records = "{\"v\":[" + "1,".repeat(1_000_000) + "1]}\n" + "{\"sparse\":[" + wide(1900)
                + ",{}".repeat(200_000) + "]}\n" + wide(600_000);
        List<String> outcomes = new ArrayList<>();
        for (String format : FORMATS) {
            assertThat(server.post(format, records).outcome()).isEqualTo("200");
            server.settle(format);
            outcomes.add(format + server.errorCodes(format));
        }
        assertThat(outcomes)
                .containsExactly(
                        "sdc[RECORD_TOO_LARGE, RECORD_TOO_LARGE]",
                        "csv[TOO_MANY_COLUMNS]",
                        "xml[]",
                        "avro[]",
                        "parquet[]");
        assertThat(server.post("s?format=csv", "a,b\n1," + "\1".repeat(30 << 20) + "\n")
                        .outcome())
                .isEqualTo("413 RECORD_TOO_LARGE");
        server.post("avro?format=text", "\1".repeat(15 << 20));
        server.awaitDelivered("avro");
        assertThat(server.errorCodes("avro")).containsExactly("RECORD_TOO_LARGE");
        assertThat(server.get("/ready").outcome()).isEqualTo("200");
    }

    @Test
    void manyFlowsShareTheMemoryForALargeRecordLiveAndAfterARestart() throws IOException {
        String config = IntStream.range(0, 25)
                .mapToObj(i ->
                        "f%d: {from: %s, stages: [{type: expression, fields: {/n: 1}}], targets: [{type: files, root: out%1$d}]}"
                                .formatted(i, i < 10 ? "s" : "other"))
                .collect(Collectors.joining(", ", "flows: {", "}"));
        String run = "echo '" + config + "' > c.yaml && JAVA_OPTS='-Xmx256m -XX:MaxDirectMemorySize=256m'"
                + " exec headrace run c.yaml --http 0 --tcp 0 --admin 0";
        String large = "{\"v\":\"" + "x".repeat(20 << 20) + "\"}";
        Child first = shell.sh(run).awaitReady();
        for (String stream : List.of("other", "s", "other")) {
            assertThat(first.post(stream, stream.equals("s") ? large : "{}").outcome())
                    .isEqualTo("200");
        }
        IntStream.range(0, 25).forEach(i -> first.awaitDelivered("f" + i));
        for (int i = 0; i < 25; i++) {
            first.control("f" + i + "/rewind?replace=true&to=earliest");
        }
        first.kill();

        Child second = shell.sh(run).awaitReady();

        for (int i = 0; i < 25; i++) {
            second.settle("f" + i);
            assertThat(Output.lines(shell.path("out" + i)).stream().map(String::length))
                    .isEqualTo(i < 10 ? List.of(large.length() + ",\"n\":1".length()) : List.of(7, 7));
        }
        assertThat(first.err() + second.err()).doesNotContain("ERROR", "OutOfMemory");
    }

    private static String wide(int keys) {
        return IntStream.range(0, keys).mapToObj(i -> "\"k" + i + "\":1").collect(Collectors.joining(",", "{", "}"));
    }
}
