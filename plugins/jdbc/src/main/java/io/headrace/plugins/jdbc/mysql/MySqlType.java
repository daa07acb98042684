package io.headrace.plugins.jdbc.mysql;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import io.headrace.plugins.jdbc.capture.Capture;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: mysql-cdc}. */
public final class MySqlType extends Described<MySqlType.Config> implements PollingType<MySqlType.Config> {
    /** The config of a {@code mysql-cdc} source. */
    public record Config(
            @Setting(doc = "") Database database,
            @Setting(doc = "") Capture capture,

            @Setting(
                    doc = "Its id among the server's replicas. Left out, one is drawn at each start.",
                    optional = true,
                    min = "1")
            @Nullable
            Integer serverId) {
        public Config {
            database.require("a jdbc:mysql: or jdbc:mariadb: URL", Vendor.MYSQL);
            if (!BinlogFeed.ADDRESS.matcher(database.url().reveal()).matches()) {
                throw new IllegalArgumentException(
                        "url must name one server, as in jdbc:mariadb://host:3306/database.");
            }
        }
    }

    public MySqlType() {
        super(
                "mysql-cdc",
                Config.class,
                "Reads MySQL or MariaDB tables and then their changes, with no gap or overlap. Exactly once.");
    }

    @Override
    public boolean capturesTables() {
        return true;
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new MySqlSource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.of(config.database(), session -> {
            MySqlServer server = new MySqlServer(session);
            server.check();
            List<TableName> existing = server.tables();
            Optional<String> unmatched = TablePattern.unmatched(config.capture().tables(), existing, server.ownSchema);
            if (unmatched.isPresent()) {
                throw new IOException(unmatched.get());
            }
            List<TableName> named = existing.stream()
                    .filter(name -> config.capture().names(name, server.ownSchema))
                    .toList();
            try {
                for (String schema :
                        named.stream().map(TableName::schema).distinct().toList()) {
                    if (!server.whyUnlogged(schema).isEmpty()) {
                        throw new IOException(server.whyUnlogged(schema));
                    }
                }
                // This needs the right that a replica has, without becoming one.
                session.rows("SHOW BINLOG EVENTS LIMIT 0");
                return DatabaseProbe.select(session, named) + " and the binary log";
            } catch (SQLException e) {
                throw new SQLException(Database.describe(e) + "." + server.advice(e.getErrorCode()), e);
            }
        });
    }
}
