package io.headrace.plugins.jdbc.postgres;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import io.headrace.plugins.jdbc.capture.Capture;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: postgres-cdc}. */
public final class PostgresType extends Described<PostgresType.Config> implements PollingType<PostgresType.Config> {
    /** The config of a {@code postgres-cdc} source. */
    public record Config(
            @Setting(doc = "") Database database,
            @Setting(doc = "") Capture capture,

            @Setting(
                    doc =
                            "The replication slot, which is made if it is missing. Left out, it is headrace_ and the source's id.",
                    optional = true)
            @Nullable
            String slot,

            @Setting(
                    doc = "The publication, which is made and added to as needed. Left out, it is named like the slot.",
                    optional = true)
            @Nullable
            String publication) {
        public Config {
            database.require("a jdbc:postgresql: URL", Vendor.POSTGRESQL);
            for (String name : Arrays.asList(slot, publication)) {
                if (name != null && !name.matches("[a-z_][a-z0-9_]{0,62}")) {
                    throw new IllegalArgumentException(Names.quote(name)
                            + " cannot name a slot or publication. Use up to 63 of a to z, digits and _.");
                }
            }
        }
    }

    public PostgresType() {
        super(
                "postgres-cdc",
                Config.class,
                "Reads PostgreSQL tables and then their changes, with no gap or overlap. Exactly once.");
    }

    @Override
    public boolean capturesTables() {
        return true;
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new PostgresSource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.of(config.database(), session -> {
            ReplicationSetup setup = new ReplicationSetup(session, config, "probe");
            setup.checkServer();
            return "can capture " + setup.tables(true).size()
                    + " tables. Creating the slot and the publication was not tried";
        });
    }
}
