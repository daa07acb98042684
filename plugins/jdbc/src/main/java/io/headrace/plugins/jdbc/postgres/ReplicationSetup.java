package io.headrace.plugins.jdbc.postgres;

import static java.util.Objects.requireNonNullElse;

import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.TablePattern;
import io.headrace.plugins.jdbc.Vendor;
import io.headrace.plugins.jdbc.capture.Capture;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.replication.LogSequenceNumber;

/** Sees to the server's settings, the publication and the slot. What it cannot mend, it reports with the SQL that does. */
final class ReplicationSetup {
    private static final Vendor SQL = Vendor.POSTGRESQL;
    private static final String DENIED = "42501";

    /** A table's last column names it or one of its partitions if that has no replica identity. */
    private static final String TABLES = """
            SELECT nspname, c.relname, c.oid, has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'), (
              SELECT min(l.oid::regclass::text) FROM pg_class l
              WHERE l.oid = ANY (ARRAY(SELECT relid FROM pg_partition_tree(c.oid)) || c.oid::regclass) AND l.relkind = 'r' AND l.relreplident <> 'f'
                AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = l.oid AND indimmediate AND indisvalid
                  AND CASE l.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END))
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence = 'p'
              AND nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2""";

    /** A table that the config names. {@code problem} is why it cannot be captured, or nothing. */
    record NamedTable(TableName name, long id, String problem) {}

    final String slot;
    final String publication;
    final String ownSchema;
    private final SqlSession session;
    private final Capture capture;
    private final String user;

    ReplicationSetup(SqlSession session, PostgresType.Config config, String id) throws SQLException {
        String derived = "headrace_" + id.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
        this.session = session;
        this.capture = config.capture();
        this.slot = requireNonNullElse(config.slot(), derived.substring(0, Math.min(derived.length(), 63)));
        this.publication = requireNonNullElse(config.publication(), slot);
        this.ownSchema = session.one("SELECT current_schema()");
        this.user = SQL.quote(session.one("SELECT current_user"));
    }

    void checkServer() throws SQLException, IOException {
        boolean isAmazons = !session.one("SELECT rolname FROM pg_roles WHERE rolname = 'rds_replication'")
                .isEmpty();
        List<String> problems = new ArrayList<>();
        if (!session.one("SHOW wal_level").equals("logical")) {
            problems.add("wal_level is not logical. "
                    + (isAmazons
                            ? "Set rds.logical_replication to 1 in the parameter group"
                            : "Run: ALTER SYSTEM SET wal_level = logical;")
                    + " and restart PostgreSQL.");
        }
        if (!session.one("SELECT rolsuper OR rolreplication"
                        + (isAmazons ? " OR pg_has_role('rds_replication', 'MEMBER')" : "")
                        + " FROM pg_roles WHERE rolname = current_user")
                .equals("t")) {
            problems.add("The user may not replicate. Run: "
                    + (isAmazons ? "GRANT rds_replication TO " + user + ";" : "ALTER ROLE " + user + " REPLICATION;"));
        }
        if (!problems.isEmpty()) {
            throw new IOException(String.join(" ", problems));
        }
    }

    boolean isNamed(TableName name) {
        return TablePattern.matches(capture.tables(), name, ownSchema);
    }

    /** The tables that the config names. With {@code isStrict}, any problem is a failure. */
    List<NamedTable> tables(boolean isStrict) throws SQLException, IOException {
        List<NamedTable> all = session.rows(TABLES).stream().map(this::table).toList();
        List<NamedTable> named =
                all.stream().filter(table -> isNamed(table.name)).toList();
        List<TableName> names = all.stream().map(NamedTable::name).toList();
        String problems = Stream.concat(
                        TablePattern.unmatched(capture.tables(), names, ownSchema).stream(),
                        named.stream().map(NamedTable::problem))
                .filter(problem -> !problem.isEmpty())
                .collect(Collectors.joining(" "));
        if (isStrict && !problems.isEmpty()) {
            throw new IOException(problems);
        }
        return named;
    }

    /** The generated columns of these tables, which the log does not have. */
    List<String> generated(Collection<Long> tables) throws SQLException {
        return session.column(
                "SELECT attrelid::regclass || '.' || attname FROM pg_attribute WHERE attrelid = ANY (?::oid[]) AND attgenerated <> '' AND NOT attisdropped ORDER BY 1",
                tables.stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}")));
    }

    /** The names of those of these tables that the publication lacks. */
    List<TableName> unpublished(List<NamedTable> tables) throws SQLException {
        Set<TableName> published =
                session
                        .rows("SELECT schemaname, tablename FROM pg_publication_tables WHERE pubname = ?", publication)
                        .stream()
                        .map(row -> new TableName(row.get(0), row.get(1)))
                        .collect(Collectors.toSet());
        return tables.stream()
                .map(NamedTable::name)
                .filter(name -> !published.contains(name))
                .toList();
    }

    void publish(List<TableName> missing) throws SQLException, IOException {
        String isWhole = session.one(
                "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate FROM pg_publication WHERE pubname = ?",
                publication);
        if (isWhole.equals("f")) {
            throw new IOException("the publication leaves some operations out. Run: ALTER PUBLICATION "
                    + SQL.quote(publication) + " SET (publish = 'insert, update, delete, truncate');");
        }
        String list = missing.stream().map(name -> "ONLY " + name.sql(SQL)).collect(Collectors.joining(", "));
        String sql = isWhole.isEmpty()
                ? "CREATE PUBLICATION " + SQL.quote(publication) + " FOR TABLE " + list
                        + " WITH (publish_via_partition_root = true)"
                : "ALTER PUBLICATION " + SQL.quote(publication) + " ADD TABLE " + list;
        try {
            if (!missing.isEmpty()) {
                session.execute(sql);
            }
        } catch (SQLException e) {
            if (!DENIED.equals(e.getSQLState())) {
                throw e;
            }
            throw new IOException("the user may not publish the tables. As their owner, run: " + sql + ";", e);
        }
    }

    /** Makes the slot unless a sound one is there, and returns where it stands. */
    long openSlot() throws SQLException, IOException {
        List<String> state = slotState();
        if (!state.isEmpty() && state.get(1).equals("lost")) {
            session.one("SELECT pg_drop_replication_slot(?)", slot);
        }
        if (slotState().isEmpty()) {
            session.one("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", slot);
        }
        return lsn(slotState().get(0));
    }

    /** Checks that the server still has every change from the stored position on. */
    void checkSlot(long stored) throws SQLException, IOException {
        List<String> state = slotState();
        String problem = state.isEmpty()
                ? "is gone"
                : state.get(1).equals("lost")
                        ? "fell too far behind for max_slot_wal_keep_size"
                        : lsn(state.get(0)) > stored
                                ? "is ahead of the journal, which was restored or shares it with another reader"
                                : stored > currentLsn() ? "is of a database that has been set back" : "";
        if (!problem.isEmpty()) {
            throw new IOException(
                    "the replication slot " + slot + " " + problem + ", so changes are missing." + Capture.WAY_OUT);
        }
    }

    long currentLsn() throws SQLException {
        return lsn(session.one("SELECT pg_current_wal_flush_lsn()"));
    }

    static long lsn(String text) {
        return LogSequenceNumber.valueOf(text).asLong();
    }

    private List<String> slotState() throws SQLException, IOException {
        List<List<String>> rows = session.rows(
                "SELECT confirmed_flush_lsn, wal_status, plugin = 'pgoutput' AND database = current_database() FROM pg_replication_slots WHERE slot_name = ?",
                slot);
        if (!rows.isEmpty() && !rows.get(0).get(2).equals("t")) {
            throw new IOException("the slot " + slot
                    + " is another database's or plugin's. Set slot to a new name, or run: SELECT pg_drop_replication_slot('"
                    + slot + "');");
        }
        return rows.isEmpty() ? List.of() : rows.get(0);
    }

    private NamedTable table(List<String> row) {
        TableName name = new TableName(row.get(0), row.get(1));
        String denied = row.get(3).equals("t")
                ? ""
                : "The user may not read %s. Run: GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON %s TO %3$s; "
                        .formatted(name, SQL.quote(name.schema()), user, name.sql(SQL));
        String keyless = row.get(4).isEmpty()
                ? ""
                : "%s has no primary key, so publishing it would make its updates and deletes fail. Give it one, or run: ALTER TABLE %s REPLICA IDENTITY FULL;"
                        .formatted(name, row.get(4));
        return new NamedTable(name, Long.parseLong(row.get(2)), (denied + keyless).strip());
    }
}
