package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.UnfitValues;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code type: jdbc}. */
public final class JdbcType extends Described<JdbcType.Config> implements TargetType<JdbcType.Config> {

    /** What a record without {@code sdc.operation.type} does. */
    public enum DefaultOperation {
        INSERT,
        UPSERT,
        UPDATE,
        DELETE
    }

    /** The config of a {@code jdbc} target. */
    public record Config(
            @Setting(doc = "") Database database,
            @Setting(doc = "") Naming naming,

            @Setting(doc = ChangeMode.DOC, fallback = "apply")
            ChangeMode mode,

            @Setting(
                    doc =
                            "Whether to create tables, add columns and widen types as records need. Left out, it does for the modes append and history.",
                    optional = true)
            @Nullable
            Boolean drift,

            @Setting(
                    doc =
                            "The columns that find a row. Left out, they are the table's primary key, or else the record's.")
            List<String> keys,

            @Setting(doc = "What a record without sdc.operation.type does.", fallback = "insert")
            DefaultOperation defaultOperation,

            @Setting(
                    doc = "What the names of a change or history table's header columns start with.",
                    fallback = "header__")
            String headerPrefix,

            @Setting(doc = "How long written records may wait for a commit.", fallback = "200ms")
            Duration commitInterval,

            @Setting(doc = UnfitValues.DOC, fallback = "fail")
            UnfitValues unfitValues,

            @Setting(
                    doc = "Whether a table whose change fails is stopped alone, so that the others go on.",
                    fallback = "false")
            boolean setAside,

            @Setting(
                    doc =
                            "Whether captured changes set off the copy's triggers and foreign keys. Left out, they do only in a table that has some which its source lacks.",
                    optional = true)
            @Nullable
            Boolean fireTriggers) {
        public Config {
            database.require("PostgreSQL, MySQL, MariaDB or SQLite", Vendor.POSTGRESQL, Vendor.MYSQL, Vendor.SQLITE);
            if (database.vendor() == Vendor.SQLITE && naming.schema() != null) {
                throw new IllegalArgumentException("SQLite has no schemas. Leave schema out.");
            }
        }

        boolean drifts() {
            return drift != null ? drift : mode != ChangeMode.APPLY;
        }
    }

    public JdbcType() {
        super(
                "jdbc",
                Config.class,
                "Writes to PostgreSQL, MySQL, MariaDB or SQLite as sdc.operation.type says, in whole source transactions. Exactly once.");
    }

    @Override
    public Optional<String> lock(Config config) {
        return config.database().lock();
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        return new DryPlanner(config)::describe;
    }

    @Override
    public boolean appliesChanges(Config config) {
        return config.mode() != ChangeMode.APPEND;
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new JdbcTarget(config, context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.ofWriter(config.database(), true);
    }
}
