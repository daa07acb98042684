package io.headrace.plugins.jdbc.query;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.table.TablePattern;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: jdbc-tables}. */
public final class TablesType extends Described<TablesType.Config> implements PollingType<TablesType.Config> {
    /** The config of a {@code jdbc-tables} source. */
    public record Config(
            @Setting(doc = "") Database database,

            @Setting(doc = "The tables, such as public.orders or shop.*.")
            List<TablePattern> tables,

            @Setting(
                    doc =
                            "A column that only rises, such as updated_at, for the tables that have it. Others go by their primary key.",
                    optional = true)
            @Nullable
            String offsetColumn,

            @Setting(doc = "How long to wait between runs.", fallback = "10s")
            Duration interval,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream) {
        public Config {
            TablePattern.require(tables, stream);
        }
    }

    public TablesType() {
        super(
                "jdbc-tables",
                Config.class,
                "Reads tables in the order of their keys, and then the rows that are added to them.");
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new TablesSource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.of(
                config.database(),
                session -> DatabaseProbe.select(session, TablesSource.tables(session, config.tables())));
    }
}
