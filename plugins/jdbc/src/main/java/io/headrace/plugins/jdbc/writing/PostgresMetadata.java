package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.Route;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import java.io.IOException;
import java.util.Optional;

/** {@code type: postgres-metadata}. */
public final class PostgresMetadata extends Described<PostgresMetadata.Config>
        implements StageType<PostgresMetadata.Config> {
    /** The config of a {@code postgres-metadata} stage. */
    public record Config(
            @Setting(doc = "") Database database,
            @Setting(doc = "") Naming naming,

            @Setting(doc = "Whether to lower the case of the tables and columns that it makes.", fallback = "false")
            boolean lowerCase,

            @Setting(doc = "Whether to make tables without their primary keys.", fallback = "false")
            boolean omitKeys) {
        public Config {
            database.require("a jdbc:postgresql: URL", Vendor.POSTGRESQL);
        }
    }

    public PostgresMetadata() {
        super(
                "postgres-metadata",
                Config.class,
                "Creates and alters PostgreSQL tables to fit records, and names each record's table for a jdbc target.");
    }

    @Override
    public Stage create(Config config, Route route) {
        return new MetadataStage(config, true);
    }

    @Override
    public Stage createDry(Config config, Route route) {
        return new MetadataStage(config, false);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.ofWriter(config.database(), false);
    }
}
