package io.headrace.plugins.iceberg;

import io.headrace.rig.Lake;
import io.headrace.rig.Project;
import java.io.IOException;
import java.nio.file.Path;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;

/** What version 1 of the target's formats stored: a data folder and its lake, whose table has a key, an index and position deletes. */
class StoredLakeTest extends LakeTest {
    /** Iceberg stores absolute paths, and this one leads into the module wherever it is checked out. */
    private static final Path WAREHOUSE = Path.of("/proc/self/cwd/target/lake-v1");

    @Test
    void theTargetGoesOnFromItsPositionAndFindsItsRowsByKeyAndBySequence() throws IOException {
        Path fixture = Project.ROOT.resolve("plugins/iceberg/src/test/fixtures/lake-v1");
        IoUtil.delete(WAREHOUSE.toFile(), true);
        Project.copy(fixture.resolve("lake"), WAREHOUSE);
        Project.copy(fixture.resolve("data"), server.data());
        lake = Lake.in(WAREHOUSE);
        start("");
        sendTo(DEBEZIUM, change('u', "{'id':1}", "{'id':5}"));
        assertRows("t", "{'id':5,'s':'a'}", "{'id':2,'s':'changed'}");

        start("{type: filter, keep: 'false'}", "");
        server.control("f/rewind?replace=true&to=earliest");
        server.awaitDelivered("f");
        assertRows("t");
    }
}
