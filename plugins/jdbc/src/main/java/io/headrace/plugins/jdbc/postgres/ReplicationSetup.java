package io.headrace.plugins.jdbc.postgres;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.capture.Capture;
import io.headrace.plugins.jdbc.capture.Snapshot;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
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
    private static final String GONE = "42P01";

    /**
     * After a table's name, id and readability come what keeps it from being published: it or a partition that has no
     * replica identity, and one whose identity has a generated column. From version 18 the server refuses updates to either.
     */
    private static final String TABLES = """
            SELECT nspname, c.relname, c.oid, has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'), keyless, generated
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (
              SELECT min(l.oid::regclass::text) FILTER (WHERE l.relreplident <> 'f' AND indkey IS NULL) AS keyless,
                min(l.oid::regclass::text) FILTER (WHERE current_setting('server_version_num')::int >= 180000 AND EXISTS (
                  SELECT FROM pg_attribute WHERE attrelid = l.oid AND attgenerated <> '' AND NOT attisdropped
                    AND (l.relreplident = 'f' OR attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])))) AS generated
              FROM pg_class l LEFT JOIN pg_index ON indrelid = l.oid AND indimmediate AND indisvalid
                AND CASE l.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END
              WHERE l.oid = ANY (ARRAY(SELECT relid FROM pg_partition_tree(c.oid) WHERE c.relkind = 'p') || c.oid::regclass) AND l.relkind = 'r') leaves
            WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence = 'p'
              AND nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2""";

    /**
     * A table that the config names.
     *
     * @param problem why the table cannot be captured, or nothing
     * @param isHarmed whether publishing the table makes its application's updates fail
     */
    record NamedTable(TableName name, long id, String problem, boolean isHarmed) {}

    final String slot;
    final String publication;
    final String ownSchema;
    private final SqlSession session;
    private final Capture capture;
    private final String user;
    private final boolean ownsPublication;

    ReplicationSetup(SqlSession session, PostgresType.Config config, String id) throws SQLException {
        String derived = "headrace_" + id.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
        this.session = session;
        session.limitLockWaits();
        this.capture = config.capture();
        this.slot = requireNonNullElse(config.slot(), derived.substring(0, Math.min(derived.length(), 63)));
        this.publication = requireNonNullElse(config.publication(), slot);
        this.ownsPublication = config.publication() == null;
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

    /** The tables that the config names. With {@code isStrict}, any problem is a failure. */
    List<NamedTable> tables(boolean isStrict) throws SQLException, IOException {
        List<NamedTable> all = session.rows(TABLES).stream().map(this::table).toList();
        List<NamedTable> named = all.stream()
                .filter(table -> capture.names(table.name, ownSchema))
                .toList();
        List<TableName> names = all.stream().map(NamedTable::name).toList();
        String problems = Stream.concat(
                        TablePattern.unmatched(capture.tables(), names, ownSchema).stream(),
                        named.stream().filter(table -> !capture.setAside()).map(NamedTable::problem))
                .filter(problem -> !problem.isEmpty())
                .collect(Collectors.joining(" "));
        if (isStrict && !problems.isEmpty()) {
            throw new IOException(problems);
        }
        return named;
    }

    /** The names of those of these tables that the publication lacks. */
    List<TableName> unpublished(List<TableName> tables) throws SQLException {
        Set<TableName> published =
                session
                        .rows("SELECT schemaname, tablename FROM pg_publication_tables WHERE pubname = ?", publication)
                        .stream()
                        .map(row -> new TableName(row.get(0), row.get(1)))
                        .collect(Collectors.toSet());
        return tables.stream().filter(name -> !published.contains(name)).toList();
    }

    void publish(List<TableName> missing) throws SQLException, IOException {
        String isWhole = session.one(
                "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate FROM pg_publication WHERE pubname = ?",
                publication);
        if (isWhole.equals("f")) {
            throw new IOException("the publication leaves some operations out. Run: ALTER PUBLICATION "
                    + SQL.quote(publication) + " SET (publish = 'insert, update, delete, truncate');");
        }
        if (!isWhole.isEmpty()
                && !session.one(
                                "SELECT 1 FROM pg_publication, pg_class WHERE pubname = ? AND NOT pubviaroot AND relkind = 'p' AND pg_class.oid::regclass::text = ANY (ARRAY(SELECT to_regclass(value)::text FROM json_array_elements_text(?::json)))",
                                publication,
                                Documents.write(missing.stream()
                                        .map(name -> name.sql(SQL))
                                        .toList()))
                        .isEmpty()) {
            throw new IOException("the publication names partitions, not their tables. Run: ALTER PUBLICATION "
                    + SQL.quote(publication) + " SET (publish_via_partition_root = true);");
        }
        String list = missing.stream().map(name -> "ONLY " + name.sql(SQL)).collect(Collectors.joining(", "));
        String sql = isWhole.isEmpty()
                ? "CREATE PUBLICATION " + SQL.quote(publication) + (list.isEmpty() ? "" : " FOR TABLE " + list)
                        + " WITH (publish_via_partition_root = true)"
                : "ALTER PUBLICATION " + SQL.quote(publication) + " ADD TABLE " + list;
        try {
            if (!missing.isEmpty() || isWhole.isEmpty()) {
                session.execute(sql);
            }
        } catch (SQLException e) {
            if (GONE.equals(e.getSQLState())) {
                throw new Snapshot.NotNow("A table was dropped as it was being published.");
            }
            if (!DENIED.equals(e.getSQLState())) {
                throw e;
            }
            throw new IOException("the user may not publish the tables. As their owner, run: " + sql + ";", e);
        }
    }

    /** Takes a table out of the source's own publication, so that its application can update it again. Returns whether it could. */
    boolean withdraw(TableName table) {
        try {
            if (ownsPublication) {
                session.execute("ALTER PUBLICATION " + SQL.quote(publication) + " DROP TABLE ONLY " + table.sql(SQL));
            }
            return ownsPublication;
        } catch (SQLException notAllowed) {
            return false;
        }
    }

    /** The end of the log, and how many bytes of it the slot holds. */
    List<Long> extent() throws SQLException {
        List<String> row = session.rows(
                        "SELECT pg_current_wal_flush_lsn(), (SELECT pg_current_wal_lsn() - restart_lsn FROM pg_replication_slots WHERE slot_name = ?)",
                        slot)
                .get(0);
        return List.of(lsn(row.get(0)), row.get(1).isEmpty() ? 0 : Long.parseLong(row.get(1)));
    }

    /** Makes the slot unless a sound one is there, and returns where it stands. */
    long openSlot() throws SQLException, IOException {
        List<String> state = slotState();
        if (!state.isEmpty() && state.get(1).equals("lost")) {
            session.one("SELECT pg_drop_replication_slot(?)", slot);
        }
        if (slotState().isEmpty()) {
            session.execute("SET lock_timeout = 0"); // A new slot waits for every open transaction.
            session.one("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", slot);
            session.limitLockWaits();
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
                                : stored > extent().get(0) ? "is of a database that has been set back" : "";
        if (!problem.isEmpty()) {
            throw new IOException(
                    "the replication slot " + slot + " " + problem + ", so changes are missing." + Capture.WAY_OUT);
        }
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
        String generated = row.get(5).isEmpty()
                ? ""
                : " The replica identity of %s has a generated column, so publishing it would make its updates and deletes fail. Give it a primary key without one, and run: ALTER TABLE %s REPLICA IDENTITY DEFAULT;"
                        .formatted(name, row.get(5));
        return new NamedTable(
                name,
                Long.parseLong(row.get(2)),
                (denied + keyless + generated).strip(),
                !(keyless + generated).isEmpty());
    }
}
