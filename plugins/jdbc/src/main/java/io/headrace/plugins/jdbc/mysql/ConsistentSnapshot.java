package io.headrace.plugins.jdbc.mysql;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.config.Described;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.Snapshot;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A read transaction, and the place in the binary log at which it began. A table without transactions cannot be part of one,
 * so a second session keeps such tables locked until it has read them.
 */
final class ConsistentSnapshot implements Snapshot {
    private static final String BEGIN = "START TRANSACTION WITH CONSISTENT SNAPSHOT";
    private static final String OF_TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";

    /** The server's codes for a table that was dropped or rebuilt a moment ago, a lock that timed out, and a deadlock. */
    private static final Set<Integer> PASSING = Set.of(1146, 1412, 1205, 1213, 1049);

    private static final Set<Integer> DENIED = Set.of(1044, 1142);

    private final MySqlServer server;
    private final SqlSession reader;
    private final Set<TableName> locked = new HashSet<>();
    private @Nullable SqlSession locker;
    private @Nullable BinlogPosition place;

    /** The snapshot takes over {@code reader}. */
    ConsistentSnapshot(MySqlServer server, SqlSession reader) throws SQLException {
        this.server = server;
        this.reader = prepared(reader);
    }

    /** Ties the snapshot to a place in the log. MySQL must hold these tables' writers off for a moment, or all if it may not lock tables. */
    void tieToLog(List<TableName> names, DatabaseWatchdog watchdog) throws SQLException {
        try {
            List<TableName> transactional = new ArrayList<>();
            for (TableName name : names) {
                String hasTransactions = reader.one(
                        "SELECT TRANSACTIONS FROM information_schema.TABLES JOIN information_schema.ENGINES USING (ENGINE)"
                                + OF_TABLE,
                        name.schema(),
                        name.table());
                if (!hasTransactions.isEmpty()) {
                    (hasTransactions.equals("NO") ? locked : transactional).add(name);
                }
            }
            if (!locked.isEmpty()) {
                locker = prepared(watchdog.open());
                lock(locker, locked);
            }
            place = server.isMariaDb() ? beginInMariaDb(transactional) : beginInMySql(transactional);
        } catch (SQLException e) {
            throw explained(e);
        }
    }

    @Override
    public long since() {
        return requireNonNull(place).order();
    }

    @Override
    public Map<String, Object> position() {
        return Binlog.position(server, requireNonNull(place));
    }

    @Override
    public SqlSession session() {
        return reader;
    }

    @Override
    public @Nullable Described describe(TableName name) throws SQLException {
        SqlSession session = sessionFor(name);
        List<String> estimate = session.column(
                "SELECT TABLE_ROWS FROM information_schema.TABLES" + OF_TABLE + " AND TABLE_TYPE <> 'VIEW'",
                name.schema(),
                name.table());
        if (estimate.isEmpty()) {
            return null;
        }
        try {
            holdAgainstDdl(session, List.of(name));
        } catch (SQLException e) {
            throw explained(e);
        }
        CapturedTable table = server.table(name, server.columns(session, name));
        return new Described(
                table,
                0,
                new TableShape(table.columns, false).json(),
                place == null ? List.of() : order(table, session),
                estimate.get(0).isEmpty() ? -1 : Long.parseLong(estimate.get(0)));
    }

    @Override
    public Rows read(Described described, List<String> afterKey) throws SQLException {
        CapturedTable table = described.table();
        List<Column> columns = table.columns;
        List<Column> key = described.order().stream().map(columns::get).toList();
        String keyNames = key.stream()
                .map(column -> table.name.sql(Vendor.MYSQL) + "." + Vendor.MYSQL.quote(column.name()))
                .collect(Collectors.joining(", "));
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < afterKey.size(); i++) {
            SqlType.SqlKind kind = key.get(i).type().kind();
            values.add(
                    kind == SqlType.SqlKind.INTEGER
                            ? new BigDecimal(afterKey.get(i))
                            : kind == SqlType.SqlKind.BYTES
                                    ? Base64.getDecoder().decode(afterKey.get(i))
                                    : afterKey.get(i));
        }
        BitSet all = new BitSet();
        all.set(0, columns.size());
        Cells row = new Cells(columns, new Object[columns.size()], all);
        // Closing the statement after a failure would read the rest of the table first, so that is left to the session.
        PreparedStatement statement = sessionFor(table.name)
                .connection
                .prepareStatement(columns.stream()
                                .map(Column::mySqlValue)
                                .collect(Collectors.joining(", ", "SELECT ", " FROM " + table.name.sql(Vendor.MYSQL)))
                        + (values.isEmpty()
                                ? ""
                                : " WHERE (" + keyNames + ") > (?" + ", ?".repeat(values.size() - 1) + ")")
                        + (key.isEmpty() ? "" : " ORDER BY " + keyNames));
        statement.setFetchSize(1);
        ResultSet result = SqlSession.bind(statement, values).executeQuery();
        return () -> {
            if (!result.next()) {
                statement.close();
                if (locked.remove(table.name) && locked.isEmpty()) {
                    CloseHelper.quietClose(locker);
                }
                return null;
            }
            for (int i = 0; i < columns.size(); i++) {
                row.values()[i] = value(result, i + 1, columns.get(i).type());
            }
            return row;
        };
    }

    /** The definition has the present counter, where MySQL's catalog may have one that is a day old. */
    @Override
    public List<Map<String, Object>> sequences(TableName name) throws SQLException {
        String column = reader.one(
                "SELECT COLUMN_NAME FROM information_schema.COLUMNS" + OF_TABLE + " AND EXTRA LIKE '%auto_increment%'",
                name.schema(),
                name.table());
        Words definition = Words.of(reader.rows("SHOW CREATE TABLE " + name.sql(Vendor.MYSQL))
                .get(0)
                .get(1));
        long next = definition.find("AUTO_INCREMENT", "=") ? Long.parseLong(definition.next()) : 1;
        return column.isEmpty()
                ? List.of()
                : List.of(new TableName("", "").document("column", column, "next", next, "step", 1));
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(reader, locker);
    }

    private SqlSession prepared(SqlSession session) throws SQLException {
        session.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        session.limitLockWaits();
        session.execute(
                "SET sql_mode = '', " + (server.isMariaDb() ? "max_statement_time" : "max_execution_time") + " = 0");
        return session;
    }

    /** A read sees a table's columns as they are now, so no table may be altered between the snapshot and its lock. */
    private BinlogPosition beginInMariaDb(List<TableName> names) throws SQLException {
        try {
            server.session.execute("START TRANSACTION");
            holdAgainstDdl(server.session, names);
            reader.execute(BEGIN);
            holdAgainstDdl(reader, names);
        } finally {
            server.session.execute("COMMIT");
        }
        Map<String, String> status = reader.rows("SHOW STATUS LIKE 'binlog_snapshot_%'").stream()
                .collect(Collectors.toMap(row -> row.get(0).toLowerCase(Locale.ROOT), row -> row.get(1)));
        return new BinlogPosition(
                requireNonNull(status.get("binlog_snapshot_file")).replaceFirst(".*/", ""),
                Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))));
    }

    private BinlogPosition beginInMySql(List<TableName> names) throws SQLException {

        try {
            if (!names.isEmpty() && !lock(server.session, names)) {
                server.session.execute("FLUSH TABLES WITH READ LOCK");
            }
            reader.execute(BEGIN);
            holdAgainstDdl(reader, names);
            return server.present();
        } finally {
            server.session.execute("UNLOCK TABLES");
        }
    }

    /** Reading a row locks its table against being altered until the transaction ends. */
    private static void holdAgainstDdl(SqlSession session, List<TableName> names) throws SQLException {
        for (TableName name : names) {
            session.rows("SELECT 1 FROM " + name.sql(Vendor.MYSQL) + " LIMIT 1");
        }
    }

    /** Returns false if the user may not lock tables. */
    private static boolean lock(SqlSession session, Collection<TableName> names) throws SQLException {
        try {
            session.execute(names.stream()
                    .map(name -> name.sql(Vendor.MYSQL) + " READ")
                    .collect(Collectors.joining(", ", "LOCK TABLES ", "")));
            return true;
        } catch (SQLException e) {
            if (!DENIED.contains(e.getErrorCode())) {
                throw e;
            }
            return false;
        }
    }

    private SqlSession sessionFor(TableName name) {
        return locked.contains(name) ? requireNonNull(locker) : reader;
    }

    /** The primary key's columns, if the server reads rows in their order without sorting and compares them as it sorts. */
    private static List<Integer> order(CapturedTable table, SqlSession session) throws SQLException {
        List<List<String>> parts = session.rows(
                "SELECT COLUMN_NAME, SUB_PART, COLLATION FROM information_schema.STATISTICS" + OF_TABLE
                        + " AND INDEX_NAME = 'PRIMARY' ORDER BY SEQ_IN_INDEX",
                table.name.schema(),
                table.name.table());
        List<String> types = Catalog.columns(session, table.name).stream()
                .filter(Column::isKey)
                .map(column -> column.type().text())
                .toList();
        boolean isPlain = parts.stream()
                        .allMatch(part -> table.keyNames().contains(part.get(0))
                                && part.get(1).isEmpty()
                                && part.get(2).equals("A"))
                && types.stream()
                        .allMatch(type -> type.matches("(tiny|small|medium|big)?int.*|(var)?(char|binary)\\(.*"));
        return isPlain ? parts.stream().map(part -> table.indexOf(part.get(0))).toList() : List.of();
    }

    private static SQLException explained(SQLException failure) {
        return PASSING.contains(failure.getErrorCode())
                ? new NotNow(Database.describe(failure) + ". Try again.")
                : failure;
    }

    private static @Nullable Object value(ResultSet result, int index, SqlType type) throws SQLException {
        Object value = switch (type.kind()) {
            case FLOAT -> Float.valueOf((float) result.getDouble(index));
            case DOUBLE -> Double.valueOf(result.getDouble(index));
            case INTEGER, DECIMAL -> result.getBigDecimal(index);
            case BYTES -> result.getBytes(index);
            default -> result.getString(index);
        };
        return result.wasNull() ? null : value;
    }
}
