package io.headrace.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.headrace.core.config.StepConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFilesTest {
    @TempDir
    Path folder;

    @Test
    void aFoldersFilesAreOneConfigWhosePathsStartAtTheFolder() throws IOException {
        write("a.yaml", "version: 1\nruntime: {OUT: lake}\nflows:\n  one: {from: a}\nsources:");
        write("b.yml", "version: 1\ninclude: more\nsources: {web: {type: http}}\nflows:\n  two: {from: b}");
        write(
                "more/c.yaml",
                "include: ['../*.yaml']\nflows: {three: {from: c, targets: [{type: files, root: \"${OUT}\"}]}}");
        write("tests/case.yaml", "- name: not a config");
        write(".a.yaml", "{ broken");
        write("empty.yaml", "# nothing yet");
        write("notes.txt", "{ broken");

        ServerConfig config = ConfigLoader.load(folder, Map.of(), null);

        assertThat(config.flows()).containsOnlyKeys("one", "two", "three");
        assertThat(config.sources()).containsOnlyKeys("web");
        assertThat(config.data()).isEqualTo(folder.resolve("data"));
        assertThat(config.flow("three").targets().get(0).effects().root()).isEqualTo(folder.resolve("lake"));
    }

    @Test
    void problemsNameTheirOwnFileAndLine() throws IOException {
        Path main = write(
                "main.yaml",
                "include:\n  - flows/*.yaml\n  - gone.yaml\n  - flows/*.yml\ndata: a\nflows:\n  one: {from: a}");
        write(
                "flows/x.yaml",
                "data: b\nflows:\n\n  one: {from: b}\n  two:\n    from: c\n    stages: [{type: remove, fields: [/a], lane: no}]\n    colour: red");

        assertThat(catchThrowable(() -> ConfigLoader.load(main, Map.of(), null))
                        .getMessage()
                        .replace(folder + "/", "")
                        .lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .isEqualTo(
                                        "flows/x.yaml:1: data: this key appears twice. Keep one. The other is at main.yaml:5."),
                        line -> assertThat(line)
                                .isEqualTo(
                                        "flows/x.yaml:4: flows.one: this key appears twice. Keep one. The other is at main.yaml:7."),
                        line -> assertThat(line)
                                .startsWith("flows/x.yaml:7: flows.two.stages[0].lane: no earlier stage"),
                        line -> assertThat(line).startsWith("flows/x.yaml:8: flows.two.colour: unknown key"),
                        line -> assertThat(line).startsWith("main.yaml:3: include: gone.yaml"),
                        line -> assertThat(line).startsWith("main.yaml:4: include: No file matches flows/*.yml"));
    }

    @Test
    void aFolderWithoutYamlIsRefusedAndNotTakenForAnEmptyConfig() {
        assertThatThrownBy(() -> ConfigLoader.load(folder, Map.of(), null))
                .hasMessageContaining("has no .yaml or .yml file");
    }

    @Test
    void stagesWithoutIdsAreNumberedAroundTheNamesThatAreTaken() throws IOException {
        Path file = write("a.yaml", """
                flows:
                  f:
                    from: a
                    stages: [{type: flatten}, {type: flatten}, {id: flatten-2, type: flatten}, {type: http-client, url: "http://127.0.0.1:1", into: /a}]
                    targets: [{type: http-client, url: "http://127.0.0.1:1"}]
                """);
        assertThat(ConfigLoader.load(file, Map.of(), null).flow("f").stages())
                .extracting(StepConfig::name)
                .containsExactly("flatten", "flatten-3", "flatten-2", "http-client-2");
    }

    @Test
    void aCheckWithoutSecretsListsWhatItCannotCheckAndStillFindsMistakes() throws IOException {
        String text = """
                admin: {listen: "${env:get('HOST')}:8421", tls: {cert: tls/cert.pem, key: tls/key.pem}}
                runtime: {PASSWORD: "${runtime:loadResource('secrets/db', true)}"}
                tokens: {a: {secret: "${env:get('A')}", scopes: [admin]}, b: {secret: "${env:get('B')}", scopes: [write]}}
                sources:
                  one: {type: http, listen: "${env:get('PORT')}"}
                  two: {type: http, listen: "${env:get('OTHER_PORT')}"}
                  shop: {type: mysql-cdc, tables: shop.a, url: "${env:get('SHOP')}", password: "${PASSWORD}"}
                flows:
                  f:
                    from: a
                    targets: [{type: http-client, url: "${env:get('API')}/in", batchSize: "${env:get('BATCH')}", ca: ca.pem%s}]
                """;
        List<String> unchecked = new ArrayList<>();
        ConfigLoader.loadWithoutSecrets(
                write("a.yaml", text.formatted("")), Map.of("B", "a-secret-of-sixteen"), unchecked::addAll);

        assertThat(unchecked)
                .containsExactlyInAnyOrder(
                        "admin.listen",
                        "admin.tls.key",
                        "runtime.PASSWORD",
                        "tokens.a.secret",
                        "sources.one.listen",
                        "sources.two.listen",
                        "sources.shop.url",
                        "sources.shop.password",
                        "flows.f.targets[0].url",
                        "flows.f.targets[0].batchSize",
                        "flows.f.targets[0].ca");
        assertThatThrownBy(() -> ConfigLoader.loadToServe(folder, Map.of(), null))
                .hasMessageContaining("'HOST' is not set");
        assertThatThrownBy(() -> ConfigLoader.loadWithoutSecrets(
                        write("a.yaml", text.formatted(", method: FETCH")), Map.of(), keys -> {}))
                .hasMessageContaining("a.yaml:11: flows.f.targets[0].method");
    }

    @ParameterizedTest
    @ValueSource(strings = {"type: filter, keep: \"${LIMIT > 1}\"", "type: expression, fields: {/a: \"${LIMIT}\"}"})
    void aReloadNoticesARuntimeValueThatIsReadByItsBareName(String stage) throws IOException {
        write("flows.yaml", "flows: {f: {from: a, stages: [{" + stage + "}]}, other: {from: b}}");
        write("values.yaml", "runtime: {LIMIT: 1}");
        Fingerprints before = Fingerprints.of(ConfigLoader.load(folder, Map.of(), null));
        write("values.yaml", "runtime: {LIMIT: 2}");

        assertThat(Fingerprints.differing(
                        before.flows(),
                        Fingerprints.of(ConfigLoader.load(folder, Map.of(), null))
                                .flows()))
                .containsExactly("f");
    }

    @Test
    void aCommandThatOnlyReadsNeedsNoToken() throws IOException {
        Path file = write(
                "a.yaml",
                "admin: {listen: '0.0.0.0:8421'}\ndata: here\ntokens: {a: {secret: \"${env:get('A')}\", scopes: [admin]}}");
        assertThat(ConfigLoader.load(file, Map.of(), null).data()).isEqualTo(folder.resolve("here"));
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }
}
