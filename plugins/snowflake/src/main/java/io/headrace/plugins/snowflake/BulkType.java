package io.headrace.plugins.snowflake;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.table.TablePattern;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code snowflake-bulk} source. */
public final class BulkType extends Described<BulkType.Config> implements PollingType<BulkType.Config> {
    /** The config of a {@code snowflake-bulk} source. */
    public record Config(
            @Setting(doc = "") Account account,

            @Setting(
                    doc =
                            "The tables and views, such as PUBLIC.ORDERS or SALES.*, in the case in which Snowflake stores their names.")
            List<TablePattern> tables,

            @Setting(
                    doc =
                            "The internal stage that holds the unloaded files until they are read. ~ is the user's own stage.",
                    fallback = "~")
            String stage,

            @Setting(doc = "Any text. Changing it has the source read the tables again.", optional = true) @Nullable
            String reload,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream) {
        public Config {
            TablePattern.require(tables, stream);
            if (!stage.matches("~|[A-Za-z_][\\w$]*(\\.[A-Za-z_][\\w$]*){0,2}")) {
                throw new IllegalArgumentException("stage: " + Names.quote(stage)
                        + " is not a stage's name. Write it like SHOP.PUBLIC.EXPORTS, without @ or quotes.");
            }
        }
    }

    public BulkType() {
        super(
                "snowflake-bulk",
                Config.class,
                "Reads Snowflake tables once, through Parquet files that Snowflake unloads to a stage. Exactly once.");
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new BulkSource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return config.account().remote().call(() -> {
            try (Connection connection = config.account().connect()) {
                int tables = UnloadedTable.find(connection, config.tables()).size();
                new StageFiles(connection, config.stage(), config.account().database(), List.of(), Path.of(""))
                        .list("headrace/probe/", true);
                return Optional.of(
                        "logged in, found " + tables + " tables, and listed the stage. Unloading was not tried");
            }
        });
    }
}
