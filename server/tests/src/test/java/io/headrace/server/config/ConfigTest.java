package io.headrace.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.headrace.core.journal.Durability;
import io.headrace.engine.Limits;
import io.headrace.engine.config.ByteSize;
import io.headrace.ingest.tcp.TcpSource;
import io.headrace.kit.config.Address;
import io.headrace.kit.format.EnvelopeOptions;
import io.headrace.storage.JournalSettings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    @TempDir
    Path folder;

    @Test
    void fillsVariablesAndStartsPathsAtTheFile() throws IOException {
        ServerConfig config = load("""
                data: ${runtime:conf('DIR')}/journal
                runtime: {DIR: "../${env:get('PLACE')}"}
                journal: {durability: os, segmentBytes: 1.5MiB}
                sources:
                  in: {type: tcp, listen: 9000, stream: 007}
                """);
        assertThat(config.data()).isEqualTo(folder.resolveSibling("${kept as text}/journal"));
        assertThat(config.journal())
                .isEqualTo(new JournalSettings(
                        Durability.OS,
                        new ByteSize(3 << 19),
                        Duration.ofDays(1),
                        new JournalSettings.Retain(null, null),
                        new ByteSize(32 << 20),
                        JournalSettings.Compression.ZSTD));
        assertThat(config.sources().get("in").config())
                .isEqualTo(new TcpSource.Config(
                        new Address("127.0.0.1", 9000),
                        TcpSource.LineFormat.JSON,
                        "007",
                        null,
                        false,
                        new EnvelopeOptions(Map.of())));
    }

    @Test
    void reportsEveryProblemAtOnceWithItsLine() {
        ConfigException problems = catchThrowableOfType(ConfigException.class, () -> load("""
                version: 2
                jurnal: {}
                limits: {nesting: deep, bodyTimeout: 5}
                admin: {listen: "0.0.0.0:8421"}
                data: ${env:get('UNSET')}
                sources:
                  a: {type: htp}
                  b: {type: http, lisen: 1}
                  c: {type: http}
                  errors.d: {type: tcp}
                  c: {type: tcp}
                """));
        assertThat(problems.getMessage().replace(folder + "/c.yaml:", "").lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("1: version: 2 is too large"),
                        line -> assertThat(line).isEqualTo("2: jurnal: unknown key. Did you mean 'journal'?"),
                        line -> assertThat(line).startsWith("3: limits.nesting: 'deep' is not a whole number"),
                        line -> assertThat(line).startsWith("3: limits.bodyTimeout: '5' is not a length of time"),
                        line -> assertThat(line).startsWith("4: admin.listen: 0.0.0.0:8421 is not a loopback address"),
                        line -> assertThat(line).startsWith("5: data: column 3: env:get: 'UNSET' is not set"),
                        line -> assertThat(line)
                                .isEqualTo("7: sources.a.type: 'htp' is not a known type. Did you mean 'http'?"),
                        line -> assertThat(line).isEqualTo("8: sources.b.lisen: unknown key. Did you mean 'listen'?"),
                        line -> assertThat(line).startsWith("9: sources.c.listen: 'b' listens on 127.0.0.1:8420 too"),
                        line -> assertThat(line).startsWith("10: sources.errors.d: 'errors.d' is reserved"),
                        line -> assertThat(line).startsWith("11: sources.c: this key appears twice"));
    }

    @Test
    void reportsEveryProblemOfItsFlowsAtOnce() {
        ConfigException problems = catchThrowableOfType(ConfigException.class, () -> load("""
        flows:
          a:
            from: s
            stages:
              - {type: filter, keep: "record:value('/a') > 1"}
              - {type: expression, attributes: {Q_H_USER: x, sourceId: x}}
              - {type: expression, fields: {region: "${record.value('/a')}"}, onErorr: stop}
            targets: [{type: files}]
          b: {from: "*", start: soon, targets: [{type: stream, stream: again}]}
          c: {from: s, targets: [{type: files, root: .}, {type: files, root: out}]}
          d: {targets: [{type: files, root: d, directory: "../up/${YYYY()}"}]}
        """));
        assertThat(problems.getMessage().replace(folder + "/c.yaml:", "").lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .startsWith("5: flows.a.stages[0].keep: a condition")
                                .endsWith("Try: ${record:value('/a') > 1}"),
                        line -> assertThat(line).startsWith("6: ").contains("'Q_H_USER' cannot be set"),
                        line -> assertThat(line).startsWith("6: ").contains("'sourceId' cannot be set"),
                        line -> assertThat(line).startsWith("7: ").contains("Did you mean '/region'?"),
                        line -> assertThat(line).startsWith("7: ").contains("column 3", "record:value"),
                        line -> assertThat(line).startsWith("7: ").contains("Did you mean 'onError'?"),
                        line -> assertThat(line).startsWith("8: flows.a.targets[0].root: this key is required"),
                        line -> assertThat(line).startsWith("9: flows.b.start:"),
                        line -> assertThat(line).startsWith("9: ").contains("b -> stream again -> b"),
                        line -> assertThat(line).startsWith("10: ").contains("Give each its own id"),
                        line -> assertThat(line).startsWith("10: ").contains("holds the data folder"),
                        line -> assertThat(line).startsWith("11: ").contains("lies outside the root"));
    }

    @Test
    void namesTheLineOfBrokenYaml() {
        assertThatThrownBy(() -> load("sources:\n\ta: {type: http}\n"))
                .hasMessageContainingAll("c.yaml:2:", "Indent with ordinary spaces");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsAFileAsWindowsSavesIt(String charset) throws IOException {
        Path file = Files.writeString(
                folder.resolve("c.yaml"), "\uFEFF# note\r\n\r\ndata: Łódź  \r\nsources:", Charset.forName(charset));
        assertThat(ConfigLoader.loadToServe(file, Map.of(), null).sources()).isEmpty();
    }

    @Test
    void theDefaultLimitsAreTheDocumentedOnes() {
        assertThat(ServerConfig.defaults().limits())
                .isEqualTo(new Limits(
                        new ByteSize(32 << 20),
                        new ByteSize(256 << 20),
                        new ByteSize(128 << 20),
                        512,
                        new ByteSize(256 << 10),
                        10_000,
                        10_000,
                        100_000,
                        1_000_000,
                        Duration.ofSeconds(60),
                        Duration.ofMinutes(5)));
    }

    private ServerConfig load(String yaml) throws IOException {
        return ConfigLoader.loadToServe(
                Files.writeString(folder.resolve("c.yaml"), yaml), Map.of("PLACE", "${kept as text}"), null);
    }
}
