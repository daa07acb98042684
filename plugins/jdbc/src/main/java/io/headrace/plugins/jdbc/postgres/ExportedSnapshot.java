package io.headrace.plugins.jdbc.postgres;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.config.Described;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.Snapshot;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** A read transaction. For a load it has the snapshot of a temporary slot, a moment that the log and a reader can both name. */
final class ExportedSnapshot implements Snapshot {

    /** A read can resume after a key of these kinds, since their values can be written back as literals. */
    private static final Set<SqlType.SqlKind> RESUMABLE = Set.of(
            SqlType.SqlKind.INTEGER,
            SqlType.SqlKind.DECIMAL,
            SqlType.SqlKind.TEXT,
            SqlType.SqlKind.DATE,
            SqlType.SqlKind.DATETIME,
            SqlType.SqlKind.ZONED);

    /** Each sequence, with the column that it fills as an identity or through a default. */
    private static final String SEQUENCES = """
            SELECT nspname, s.relname, seqincrement, coalesce(pg_sequence_last_value(s.oid) + seqincrement, seqstart), attname
            FROM pg_sequence JOIN pg_class s ON s.oid = seqrelid JOIN pg_namespace n ON n.oid = s.relnamespace
            LEFT JOIN (SELECT objid AS id, refobjid AS owner, refobjsubid AS number FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'i'
              UNION SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid) used ON id = s.oid
            LEFT JOIN pg_attribute ON attrelid = owner AND attnum = number WHERE\s""";

    private final SqlSession reader;
    private final Relations relations;
    private final Relations current;
    private long since;

    /** The snapshot takes over {@code reader}. {@code current} reads the catalog outside it. */
    ExportedSnapshot(SqlSession reader, String publication, Relations current) throws SQLException {
        this.reader = reader;
        this.relations = new Relations(reader, publication);
        this.current = current;
        reader.execute(
                "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET row_security = off");
        reader.begin();
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    }

    /** Ties the snapshot to a place in the log. The server first waits for the transactions that are open, for up to {@code patience} each. */
    void tieToLog(SqlSession replication, Duration patience) throws SQLException {
        String name =
                "headrace_load_" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        String timeout = "SET lock_timeout = " + patience.toMillis();
        replication.execute(timeout);
        try {
            List<String> slot = replication
                    .rows("CREATE_REPLICATION_SLOT " + name + " TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT")
                    .get(0);
            reader.execute("SET TRANSACTION SNAPSHOT '" + slot.get(2) + "'; " + timeout);
            since = ReplicationSetup.lsn(slot.get(1));
        } catch (SQLException e) {
            throw SqlSession.isLockTimeout(e) ? new NotNow("A transaction is still open.") : e;
        }
    }

    @Override
    public long since() {
        return since;
    }

    @Override
    public Map<String, Object> position() {
        return PgOutput.position(since, 0, 0);
    }

    @Override
    public SqlSession session() {
        return reader;
    }

    /** A read sees the catalog as it is now, so a table that was altered before it could be locked spoils the snapshot. */
    @Override
    public @Nullable Described describe(TableName name) throws SQLException {
        List<List<String>> found = reader.rows(
                "SELECT c.oid, reltuples::int8 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ? AND relname = ? AND relkind IN ('r', 'p')",
                name.schema(),
                name.table());
        if (found.isEmpty()) {
            return null;
        }
        long id = Long.parseLong(found.get(0).get(0));
        try {
            reader.execute("SELECT FROM " + name.sql(Vendor.POSTGRESQL) + " LIMIT 0");
        } catch (SQLException e) {
            throw SqlSession.isLockTimeout(e)
                            || Set.of("42P01", "3F000", "40P01").contains(e.getSQLState())
                    ? new NotNow(name + " is being altered.")
                    : e;
        }
        TableShape shape = requireNonNull(relations.shapes(List.of(id)).get(id));
        if (!shape.equals(current.shapes(List.of(id)).get(id))
                || !reader.one("SELECT ?::regclass::oid", name.sql(Vendor.POSTGRESQL))
                        .equals(Long.toString(id))) {
            throw new NotNow(name + " was altered as its read began. Try again.");
        }
        if (since != 0 && shape.published().isEmpty()) {
            return null; // It has just become unfit to publish. The next look at the catalog says why.
        }
        CapturedTable table = relations.describe(name, shape);
        List<Integer> order = shape.keyAttributes().stream()
                .map(column -> table.indexOf(column.name()))
                .toList();
        boolean canResume = since != 0
                && !shape.isDeferrable()
                && order.stream()
                        .map(column -> table.columns.get(column).type())
                        .allMatch(type ->
                                RESUMABLE.contains(type.kind()) || type.text().equals("uuid"));
        return new Described(
                table,
                id,
                shape.json(),
                canResume ? order : List.of(),
                Long.parseLong(found.get(0).get(1)));
    }

    @Override
    public Rows read(Described described, List<String> afterKey) throws SQLException {
        CapturedTable table = described.table();
        PGConnection connection = reader.connection.unwrap(PGConnection.class);
        String key = Vendor.POSTGRESQL.quote(described.order().stream()
                .map(column -> table.columns.get(column).name())
                .toList());
        StringJoiner after = new StringJoiner(", ", " WHERE (" + key + ") > (", ")").setEmptyValue("");
        for (String value : afterKey) {
            after.add("'" + connection.escapeLiteral(value) + "'");
        }
        CopyOut copy = connection
                .getCopyAPI()
                .copyOut("COPY (SELECT "
                        + Vendor.POSTGRESQL.quote(
                                table.columns.stream().map(Column::name).toList())
                        + " FROM " + (TableShape.parse(described.shape()).isPartitioned() ? "" : "ONLY ")
                        + table.name.sql(Vendor.POSTGRESQL)
                        + after + (key.isEmpty() ? "" : " ORDER BY " + key) + ") TO STDOUT");
        Tuple row = new Tuple();
        return () -> {
            byte[] line = copy.readFromCopy();
            return line == null ? null : row.read(line, table.columns);
        };
    }

    @Override
    public List<Map<String, Object>> sequences(TableName name) throws SQLException {
        return sequences("owner = ?::regclass", name.sql(Vendor.POSTGRESQL));
    }

    @Override
    public List<Map<String, Object>> freeSequences(Set<String> schemas) throws SQLException {
        List<Map<String, Object>> all = new ArrayList<>();
        for (String schema : schemas) {
            all.addAll(sequences("owner IS NULL AND nspname = ?", schema));
        }
        return all;
    }

    @Override
    public void close() {
        reader.close();
    }

    private List<Map<String, Object>> sequences(String condition, String value) throws SQLException {
        List<Map<String, Object>> found = new ArrayList<>();
        for (List<String> row : reader.rows(SEQUENCES + condition + " ORDER BY 1, 2", value)) {
            if (!reader.one(
                            "SELECT has_sequence_privilege(?, 'SELECT, USAGE')",
                            new TableName(row.get(0), row.get(1)).sql(Vendor.POSTGRESQL))
                    .equals("t")) {
                throw new SQLException("the user may not read the sequence " + row.get(0) + "." + row.get(1)
                        + ". Run: GRANT SELECT ON ALL SEQUENCES IN SCHEMA " + Vendor.POSTGRESQL.quote(row.get(0))
                        + " TO the user.");
            }
            found.add(new TableName(row.get(0), row.get(1))
                    .document(
                            "step",
                            Long.parseLong(row.get(2)),
                            "next",
                            Long.parseLong(row.get(3)),
                            "column",
                            row.get(4)));
        }
        return found;
    }
}
