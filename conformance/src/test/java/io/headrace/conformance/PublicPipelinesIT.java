package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.importer.StreamSetsImport;
import io.headrace.rig.Project;
import io.headrace.server.config.ConfigLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imports the pipelines that StreamSets has published, and loads each config with every plugin at hand. */
class PublicPipelinesIT {
    private static final String LACKS_A_SYSTEM =
            "(?s).*(The stage '\\w+' was not carried over|Headrace writes only to).*";

    @Test
    void nineInTenOfThePipelinesWhoseSystemsWeHaveImportWholeAndLoad(@TempDir Path folder) throws IOException {
        int possible = 0;
        int whole = 0;
        for (Path file : Project.filesBelow(Project.sharedCase("public/streamsets"))) {
            StreamSetsImport result = StreamSetsImport.of(file);
            Path config = Files.writeString(folder.resolve("config.yaml"), result.config());
            Map<String, String> environment =
                    result.variables().stream().collect(Collectors.toMap(name -> name, name -> "1"));
            if (result.undecided().isEmpty()) {
                assertThat(ConfigLoader.load(config, environment, null).flows())
                        .as("%s", file)
                        .isNotEmpty();
                whole++;
            } else {
                assertThatThrownBy(() -> ConfigLoader.load(config, environment, null))
                        .as("%s", file)
                        .hasMessageContaining(".undecided: ");
            }
            possible += result.undecided().toString().matches(LACKS_A_SYSTEM) ? 0 : 1;
        }

        assertThat(whole).isPositive().isGreaterThanOrEqualTo((possible * 9 + 9) / 10);
    }
}
