package io.headrace.conformance;

import io.headrace.app.oracle.ReplicaOracle;
import io.headrace.app.rig.Release;
import io.headrace.rig.Lake;
import io.headrace.rig.Seaweed;
import io.headrace.server.config.PluginFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;

/** The oracle with the {@code iceberg} target, on the embedded catalog and on SeaweedFS. pyiceberg reads the copies. */
@DisabledIfEnvironmentVariable(named = "CI", matches = ".+", disabledReason = "It does not fit in CI's half hour.")
class LakeOracleIT extends ReplicaOracle {
    LakeOracleIT() {
        super("1");
    }

    @Override
    protected Map<String, Lake> lakes(Path folder) throws IOException {
        Release.addPlugin(new PluginFolder("iceberg"));
        return new TreeMap<>(Map.of(
                "embedded",
                Lake.in(folder.resolve("lake")),
                "rest",
                Seaweed.server().rest()));
    }
}
