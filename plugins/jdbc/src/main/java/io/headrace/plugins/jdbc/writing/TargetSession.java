package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.flow.TargetContext;
import io.headrace.kit.table.ChangeMode;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A target's session, and the parts that write through it. They share one transaction. For one thread. */
final class TargetSession {
    final JdbcType.Config config;
    final TargetContext context;
    final SqlSession sql;
    final PositionRow position;
    final StatementBatch batch;
    final TargetTables tables;
    final Planner planner;
    final Enforcement enforcement;
    final BulkWrites bulk;

    /** The tables that the open transaction has written to. */
    final Set<TableName> touched = new HashSet<>();

    /** Whether a MySQL table waits for the commit to take its final types and key. */
    boolean hasLoosenedTables;

    /** The flow and the target, as the positions name them. */
    final String id;

    TargetSession(JdbcType.Config config, TargetContext context, DatabaseWatchdog watchdog, SqlSession sql)
            throws SQLException {
        this.config = config;
        this.context = context;
        this.sql = sql;
        this.id = context.flowIds().get(0) + "/" + context.id();
        this.position = new PositionRow(sql, id);
        this.batch = new StatementBatch(sql);
        this.tables = new TargetTables(config.database(), watchdog, sql, batch, config.drifts());
        this.planner = new Planner(config, tables);
        this.enforcement = new Enforcement(sql, batch, config.fireTriggers());
        this.bulk = new BulkWrites(sql, batch, enforcement, context);
        sql.limitWriterLockWaits();
        if (sql.vendor == Vendor.MYSQL) {
            sql.execute("SET " + JdbcTarget.MYSQL_MODE);
            batch.limitTo(PacketLimit.of(sql));
        }
    }

    boolean keepsHistory() {
        return config.mode() == ChangeMode.HISTORY;
    }

    /** Whether a record's values can decide its table. */
    boolean namesByRow() {
        return (config.naming().table() + " " + config.naming().schema())
                .matches("(?s).*record:(?!attribute|stream).*");
    }

    /** Sends everything that has been written. */
    void send() throws SQLException {
        bulk.sendAll();
        batch.send();
    }

    /** Whether the table has the index that drift would make on these columns. */
    boolean hasIndex(TableName table, List<String> columns) throws SQLException {
        String index = Drift.indexName(table, columns);
        String found = switch (sql.vendor) {
            case POSTGRESQL ->
                sql.one(
                        "SELECT 1 FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = ?::regclass AND relname = ?",
                        table.sql(sql.vendor),
                        index);
            case MYSQL ->
                sql.one(
                        "SELECT 1 FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND TABLE_NAME = ? AND INDEX_NAME = ?",
                        table.schema(),
                        table.table(),
                        index);
            case SQLITE, OTHER -> sql.one("SELECT 1 FROM sqlite_master WHERE name = ?", index);
        };
        return !found.isEmpty();
    }
}
