package io.headrace.plugins.debezium.embedded;

import io.headrace.kit.remote.Remote;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps PostgreSQL's replication slot in step with the stored offset, where Debezium would lose changes in silence. */
final class PostgresSlot implements AutoCloseable {
    static final int MAX_NAME_LENGTH = 63;

    private static final String TABLES = """
            SELECT n.nspname, c.relname, c.relreplident, has_table_privilege(c.oid, 'SELECT'),
                   EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary AND i.indimmediate)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind = 'r' AND n.nspname !~ '^pg_|^information_schema$'""";

    private final TableFilter filter;
    private final String name;
    private final Connection connection;

    PostgresSlot(DebeziumConfig config, Map<String, String> properties)
            throws SQLException, ReflectiveOperationException {
        this.filter = new TableFilter(config);
        this.name = Objects.requireNonNull(properties.get("slot.name"));
        Properties login = new Properties();
        login.setProperty("socketTimeout", Long.toString(Remote.TIMEOUT.toSeconds()));
        properties.forEach((key, value) -> {
            if (key.matches("(database|driver)\\.(?!hostname$|port$|dbname$).*")) {
                login.setProperty(key.substring(key.indexOf('.') + 1), value);
            }
        });
        String database = URLEncoder.encode(String.valueOf(config.database()), StandardCharsets.UTF_8);
        this.connection = Class.forName("org.postgresql.Driver")
                .asSubclass(Driver.class)
                .getConstructor()
                .newInstance()
                .connect("jdbc:postgresql://" + config.address() + "/" + database, login);
    }

    /**
     * The offset to resume from after the commit that ends at this place, where 0 stands for the slot's own. Given more
     * than this, Debezium searches the log for its last change, and skips rows that share that change's place.
     */
    static Map<String, ?> offsetAfter(long commitLsn) {
        return Map.of("lsn", commitLsn);
    }

    /**
     * Fails unless the server and the tables are fit for capture.
     *
     * @return the tables whose old rows hold only the primary key
     */
    Set<TableName> checkTables() throws SQLException, Remote.Trouble {
        Set<TableName> keyOnly = new HashSet<>();
        try (Statement statement = connection.createStatement()) {
            try (ResultSet row = statement.executeQuery(
                    "SELECT current_setting('wal_level') = 'logical',"
                            + " rolsuper OR rolreplication OR EXISTS (SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication'"
                            + " AND pg_has_role(r.oid, 'member')), quote_ident(rolname) FROM pg_roles WHERE rolname = current_user")) {
                row.next();
                require(row.getBoolean(1), "wal_level is not logical. Set it so, and restart the server.");
                require(
                        row.getBoolean(2),
                        "the user may not read the log. Run: ALTER ROLE " + row.getString(3) + " REPLICATION");
            }
            try (ResultSet row = statement.executeQuery(TABLES)) {
                while (row.next()) {
                    TableName table = new TableName(row.getString(1), row.getString(2));
                    if (!filter.matches(table.schema(), table.table())) {
                        continue;
                    }
                    String quoted = table.sql(Vendor.POSTGRESQL);
                    boolean isByKey = row.getString(3).equals("d");
                    require(
                            row.getBoolean(4),
                            "the user may not read " + table + ". GRANT SELECT ON " + quoted + " to it.");
                    require(
                            isByKey ? row.getBoolean(5) : !row.getString(3).equals("n"),
                            table
                                    + " has no replica identity, so publishing it would make its updates fail. Exclude it, or run:"
                                    + " ALTER TABLE " + quoted + " REPLICA IDENTITY FULL");
                    if (isByKey) {
                        keyOnly.add(table);
                    }
                }
            }
        }
        return keyOnly;
    }

    /** A load meets the log without a gap only if Debezium creates the slot for it, so an earlier attempt's is dropped. */
    void prepare(Bookmark bookmark) throws SQLException, Remote.Trouble {
        Long confirmed = confirmedLsn();
        if (bookmark.offset.get("lsn") instanceof Number stored) {
            require(
                    confirmed != null,
                    "the slot " + name + " is gone, and with it the changes since the last run. " + Failures.WAY_OUT);
            require(
                    stored.longValue() == 0 || Objects.requireNonNull(confirmed) <= stored.longValue(),
                    "the slot " + name + " has moved past the stored offset, so changes are missing. "
                            + Failures.WAY_OUT);
        } else if (confirmed != null) {
            require(
                    bookmark.slot.equals(name),
                    "the slot " + name
                            + " exists, and this source did not create it. Name another in the property slot.name,"
                            + " or if nothing reads it run: SELECT pg_drop_replication_slot('" + name + "')");
            try (PreparedStatement drop =
                    connection.prepareStatement("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                            + " WHERE slot_name = ? AND database = current_database()")) {
                drop.setString(1, name);
                drop.execute();
            }
        }
        bookmark.slot = name;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    /** Null if there is no such slot. */
    private @Nullable Long confirmedLsn() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(
                "SELECT (confirmed_flush_lsn - '0/0')::bigint FROM pg_replication_slots WHERE slot_name = ?")) {
            query.setString(1, name);
            try (ResultSet row = query.executeQuery()) {
                return row.next() ? row.getLong(1) : null;
            }
        }
    }

    private static void require(boolean holds, String causeAndFix) throws Remote.Trouble {
        if (!holds) {
            throw new Remote.Trouble(causeAndFix);
        }
    }

    /** The connector creates its publication if that is missing. */
    void checkPublication(String publication) throws SQLException, Remote.Trouble {
        try (PreparedStatement query = connection.prepareStatement(
                "SELECT has_database_privilege(current_database(), 'CREATE')"
                        + " OR EXISTS (SELECT FROM pg_publication WHERE pubname = ?), quote_ident(current_database()), quote_ident(current_user)")) {
            query.setString(1, publication);
            try (ResultSet row = query.executeQuery()) {
                row.next();
                require(
                        row.getBoolean(1),
                        "the user may not create a publication. Create one and name it in the property publication.name,"
                                + " or give the user the tables and run: GRANT CREATE ON DATABASE " + row.getString(2)
                                + " TO " + row.getString(3));
            }
        }
    }
}
