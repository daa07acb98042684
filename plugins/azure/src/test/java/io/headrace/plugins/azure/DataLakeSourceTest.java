package io.headrace.plugins.azure;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;
import io.headrace.testkit.Subject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Microsoft's Data Lake client against a stand-in. */
class DataLakeSourceTest extends FileSourceSuite {
    private final DataLakeStandIn lake = new DataLakeStandIn();

    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(lake);
    }

    @AfterEach
    void stopTheStandIn() {
        lake.stop();
    }

    @Test
    void archivingMakesTheDirectoriesAndRenamesTheFile() throws Exception {
        put("in/2026/a b+c.json", "1");
        origin.start(server, origin.keys() + ", recursive: true, archiveTo: old/done")
                .awaitValues("s", "1");

        Subject.eventually(() -> assertThat(lake.paths()).containsExactly("old/done/2026/a b+c.json"));
        assertThat(lake.directories).contains("old/done/2026");
    }
}
