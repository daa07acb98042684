package io.headrace.plugins.iceberg;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.UnfitValues;
import io.headrace.plugins.iceberg.catalog.LakeOptions;
import io.headrace.plugins.iceberg.catalog.LakeProbe;
import io.headrace.plugins.iceberg.rows.ColumnType;
import io.headrace.plugins.iceberg.rows.PartitionTerm;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code type: iceberg}. */
public final class IcebergType extends Described<IcebergType.Config> implements TargetType<IcebergType.Config> {
    /** The config of an {@code iceberg} target. */
    public record Config(
            @Setting(doc = "") LakeOptions lake,

            @Setting(
                    doc =
                            "The table's name, without its namespace. Left out, it is the attribute jdbc.tables, or else the stream.",
                    optional = true)
            @Nullable
            Expression table,

            @Setting(
                    doc =
                            "The table's namespace. Left out, it is the attribute jdbc.schema if table is left out too, and otherwise default.",
                    optional = true)
            @Nullable
            Expression schema,

            @Setting(doc = ChangeMode.DOC, fallback = "apply")
            ChangeMode mode,

            @Setting(doc = "The columns that find a row. Left out, they are the key that the record names, if any.")
            List<String> keys,

            @Setting(
                    doc =
                            "Types for new columns, by name, such as {price: \"decimal(10, 2)\"}. Other columns get their source's type, or one that suits their first value.")
            Map<String, ColumnType> columns,

            @Setting(doc = "How tables are partitioned, such as [day(at), \"bucket(16, id)\"].")
            List<PartitionTerm> partitionBy,

            @Setting(
                    doc =
                            "Iceberg's properties for each table that the target creates, such as history.expire.max-snapshot-age-ms.")
            Map<String, String> tableProperties,

            @Setting(
                    doc = "What the names of a change or history table's header columns start with.",
                    fallback = "header__")
            String headerPrefix,

            @Setting(
                    doc =
                            "How long written records may wait for a commit. Each commit makes a snapshot of each table that has changed.",
                    fallback = "10s")
            Duration commitInterval,

            @Setting(doc = UnfitValues.DOC, fallback = "fail")
            UnfitValues unfitValues,

            @Setting(
                    doc = "The most files that are being written at a time, in all tables.",
                    fallback = "32",
                    min = "1",
                    max = "1024")
            int maxOpenFiles,

            @Setting(
                    doc =
                            "Whether to merge small files and expire snapshots. Turn it off if the catalog does that itself.",
                    fallback = "true")
            boolean maintain) {
        public Config {
            tableProperties.forEach((name, value) -> {
                if (name.matches(".*-(ms|bytes|max|count|merge|keep|retries|limit)") && !value.matches("\\d{1,18}")) {
                    throw new IllegalArgumentException("the table property " + name + " is " + Names.quote(value)
                            + ", and Iceberg takes only a whole number there, with no unit.");
                }
            });
            if (!tableProperties.getOrDefault("format-version", "2").equals("2")) {
                throw new IllegalArgumentException(
                        "the target writes only format version 2. Remove format-version from tableProperties.");
            }
            if (!tableProperties
                    .getOrDefault("write.parquet.compression-codec", "zstd")
                    .matches("zstd|snappy|gzip|uncompressed")) {
                throw new IllegalArgumentException(
                        "write.parquet.compression-codec must be zstd, snappy, gzip or uncompressed.");
            }
        }
    }

    public IcebergType() {
        super(
                "iceberg",
                Config.class,
                "Appends records to Apache Iceberg tables, and applies changes to them as sdc.operation.type says. Exactly once.");
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        Addressing addressing = new Addressing(config);
        return record -> Documents.object(
                "table",
                Addressing.requireValid(addressing.tableOf(record)).toString(),
                "operation",
                addressing.actionOf(record).name().toLowerCase(Locale.ROOT));
    }

    @Override
    public boolean appliesChanges(Config config) {
        return config.mode() != ChangeMode.APPEND;
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new IcebergTarget(config, context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return LakeProbe.of(config.lake());
    }
}
