package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Value;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** {@code type: jdbc-insert}. */
public final class InsertType extends Described<InsertType.Config> implements StageType<InsertType.Config> {
    /** The config of a {@code jdbc-insert} stage. */
    public record Config(
            @Setting(doc = "") Database database,
            @Setting(doc = "") Naming naming,

            @Setting(
                    doc =
                            "The field that fills each of these columns. Other columns are filled from top-level fields of the same name.")
            Map<String, FieldPath> columns,

            @Setting(doc = "The field that gets each of these columns' values from the new row.")
            Map<String, FieldPath> generated) {
        public Config {
            database.require("PostgreSQL, MySQL, MariaDB or SQLite", Vendor.POSTGRESQL, Vendor.MYSQL, Vendor.SQLITE);
            if (database.vendor() == Vendor.SQLITE && naming.schema() != null) {
                throw new IllegalArgumentException("SQLite has no schemas. Leave schema out.");
            }
            columns.values().forEach(FieldPath::requireSingle);
            generated.values().forEach(FieldPath::requireSingle);
        }
    }

    public InsertType() {
        super(
                "jdbc-insert",
                Config.class,
                "Inserts a row for each record, and passes the record on with the row's generated values. At least once.");
    }

    /** One copy inserts the rows in the records' order, so generated keys rise with them. */
    @Override
    public Needs needs(Config config) {
        return new Needs(1, false);
    }

    @Override
    public Stage create(Config config, Route route) {
        return new InsertStage(config);
    }

    @Override
    public Stage createDry(Config config, Route route) {
        Value none = new Value();
        return (record, out) -> {
            config.generated().values().forEach(path -> record.fields().set(path, none));
            out.emit(record);
        };
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.ofWriter(config.database(), false);
    }
}
