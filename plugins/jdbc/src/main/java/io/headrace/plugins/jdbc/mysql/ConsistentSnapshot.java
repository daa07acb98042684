package io.headrace.plugins.jdbc.mysql;

import static java.util.Objects.requireNonNull;

import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.SqlType;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.Vendor;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.Loads;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A read transaction, and the place in the binary log at which it began. */
final class ConsistentSnapshot implements Loads.Snapshot {
    private static final String BEGIN = "START TRANSACTION WITH CONSISTENT SNAPSHOT";

    final BinlogPosition place;
    private final MySqlServer server;
    private final SqlSession reader;

    /** MySQL must hold writers off for a moment. Where that is not allowed, as on RDS, it locks only these tables. */
    ConsistentSnapshot(MySqlServer server, SqlSession reader, List<TableName> tables) throws SQLException {
        this.server = server;
        this.reader = reader;
        reader.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        reader.execute(
                "SET sql_mode = '', " + (server.isMariaDb() ? "max_statement_time" : "max_execution_time") + " = 0");
        if (server.isMariaDb()) {
            reader.execute(BEGIN);
            Map<String, String> status = reader.rows("SHOW STATUS LIKE 'binlog_snapshot_%'").stream()
                    .collect(Collectors.toMap(row -> row.get(0).toLowerCase(Locale.ROOT), row -> row.get(1)));
            place = new BinlogPosition(
                    requireNonNull(status.get("binlog_snapshot_file")).replaceFirst(".*/", ""),
                    Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))));
            return;
        }
        server.session.execute("SET lock_wait_timeout = 10");
        try {
            server.session.execute("FLUSH TABLES WITH READ LOCK");
        } catch (SQLException refused) {
            server.session.execute(tables.stream()
                    .map(name -> name.sql(Vendor.MYSQL) + " READ")
                    .collect(Collectors.joining(", ", "LOCK TABLES ", "")));
        }
        reader.execute(BEGIN);
        place = server.present();
        server.session.execute("UNLOCK TABLES");
    }

    @Override
    public long since() {
        return place.order();
    }

    /** Reads one row first, which locks the table against being altered until the snapshot ends. */
    @Override
    public CapturedTable describe(TableName name) throws SQLException {
        reader.rows("SELECT 1 FROM " + name.sql(Vendor.MYSQL) + " LIMIT 1");
        return server.table(
                name,
                Catalog.columns(reader, name).stream()
                        .map(column -> new Column(column.name(), asLogged(column.type()), column.isKey(), false))
                        .toList());
    }

    @Override
    public long read(CapturedTable table, ChangeLog log) throws SQLException, IOException {
        List<Column> columns = table.columns;
        BitSet all = new BitSet();
        all.set(0, columns.size());
        Cells row = new Cells(columns, new Object[columns.size()], all);
        // Closing the statement after a failure would read the rest of the table first, so that is left to the session.
        Statement statement = reader.connection.createStatement();
        statement.setFetchSize(1);
        ResultSet result = statement.executeQuery(columns.stream()
                .map(ConsistentSnapshot::select)
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + table.name.sql(Vendor.MYSQL))));
        long count = 0;
        for (; result.next(); count++) {
            for (int i = 0; i < columns.size(); i++) {
                row.values()[i] = value(result, i + 1, columns.get(i).type());
            }
            log.load(table, row);
        }
        statement.close();
        return count;
    }

    private static SqlType asLogged(SqlType type) {
        String text = type.text()
                .replaceFirst("^(\\w*int|year|float|double)\\([\\d,]+\\)", "$1")
                .replace(" zerofill", "");
        return SqlType.parse(
                text.startsWith("enum(") ? TableMap.ENUM_AS : text.startsWith("set(") ? TableMap.SET_AS : text,
                Vendor.MYSQL);
    }

    /** The server would round a float's text, and the driver refuse a zero date. */
    private static String select(Column column) {
        String name = Vendor.MYSQL.quote(column.name());
        return switch (column.type().kind()) {
            case FLOAT, DOUBLE -> name + " * 1e0";
            case INTEGER -> name + " + 0";
            case DATE, TIME, DATETIME, ZONED -> "CAST(" + name + " AS CHAR)";
            case BYTES -> "CAST(" + name + " AS BINARY)";
            default -> name;
        };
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
