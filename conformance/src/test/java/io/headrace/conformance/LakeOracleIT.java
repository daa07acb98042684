package io.headrace.conformance;

import io.headrace.app.oracle.ReplicaOracle;
import io.headrace.app.rig.Release;
import io.headrace.rig.Lake;
import io.headrace.rig.Seaweed;
import io.headrace.server.config.PluginFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** The oracle with the {@code iceberg} target, on the embedded catalog and on SeaweedFS. pyiceberg reads the copies. */
class LakeOracleIT extends ReplicaOracle {
    LakeOracleIT() {
        super("1..3");
    }

    @Override
    protected Map<String, Lake> lakes(Path folder) throws IOException {
        Path plugin = Release.HOME.resolve("plugins/iceberg");
        if (Files.notExists(plugin)) {
            Files.createSymbolicLink(plugin, new PluginFolder("iceberg").jars());
        }
        return new TreeMap<>(Map.of(
                "embedded",
                Lake.in(folder.resolve("lake")),
                "rest",
                Seaweed.server().rest()));
    }
}
