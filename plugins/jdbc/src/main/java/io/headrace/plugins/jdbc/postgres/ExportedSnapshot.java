package io.headrace.plugins.jdbc.postgres;

import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.Vendor;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.Loads;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** The moment at which a temporary slot is made, which the log and a reader can both name. */
final class ExportedSnapshot implements Loads.Snapshot {
    private final SqlSession reader;
    private final Relations relations;
    private final long since;

    /** The snapshot lasts until either session is closed. */
    ExportedSnapshot(SqlSession replication, SqlSession reader) throws SQLException {
        String name =
                "headrace_load_" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        List<String> slot = replication
                .rows("CREATE_REPLICATION_SLOT " + name + " TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT")
                .get(0);
        reader.execute(
                "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET row_security = off");
        reader.begin();
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET TRANSACTION SNAPSHOT '"
                + slot.get(2) + "'");
        this.reader = reader;
        this.relations = new Relations(reader);
        this.since = ReplicationSetup.lsn(slot.get(1));
    }

    @Override
    public long since() {
        return since;
    }

    /** The lock keeps a table from being rewritten before it is read, which would show it empty. */
    @Override
    public CapturedTable describe(TableName name) throws SQLException {
        reader.execute("SELECT FROM " + name.sql(Vendor.POSTGRESQL) + " LIMIT 0");
        if (reader.one(
                        "SELECT relfilenode <> pg_relation_filenode(oid) FROM pg_class WHERE oid = ?::regclass",
                        name.sql(Vendor.POSTGRESQL))
                .equals("t")) {
            throw new SQLException(name + " was rewritten as its full load began.");
        }
        return relations.describe(name);
    }

    @Override
    public long read(CapturedTable table, ChangeLog log) throws SQLException, IOException {
        String name = table.name.sql(Vendor.POSTGRESQL);
        String kind = reader.one("SELECT relkind FROM pg_class WHERE oid = ?::regclass", name);
        List<String> columns = table.columns.stream().map(Column::name).toList();
        String sql = "COPY (SELECT " + Vendor.POSTGRESQL.quote(columns) + " FROM " + (kind.equals("p") ? "" : "ONLY ")
                + name + ") TO STDOUT";
        CopyOut copy = reader.connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
        Tuple row = new Tuple();
        long count = 0;
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy(), count++) {
            log.load(table, row.read(line, table.columns));
        }
        return count;
    }
}
