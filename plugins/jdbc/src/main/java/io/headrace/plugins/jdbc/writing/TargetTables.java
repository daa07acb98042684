package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.flow.Outage;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The tables that a target writes to, kept in step with its rows where it may drift. For one thread. */
final class TargetTables {
    @FunctionalInterface
    private interface SessionWork {
        void on(SqlSession session) throws SQLException;
    }

    private static final int MAX_REMEMBERED = 4096;

    private final Map<TableName, TargetTable> known = new HashMap<>();
    private final Database database;
    private final DatabaseWatchdog watchdog;
    private final SqlSession session;
    private final StatementBatch batch;
    private final boolean drifts;
    private long version;

    TargetTables(
            Database database, DatabaseWatchdog watchdog, SqlSession session, StatementBatch batch, boolean drifts) {
        this.database = database;
        this.watchdog = watchdog;
        this.session = session;
        this.batch = batch;
        this.drifts = drifts;
    }

    TargetTable get(TableName name) throws SQLException {
        TargetTable table = known.get(name);
        return table != null && table.exists() ? table : look(name);
    }

    /** Looks again, since a stage or a person may have altered it. Without drift, a schema that is not there stands for the connection's. */
    TargetTable look(TableName name) throws SQLException {
        if (known.size() == MAX_REMEMBERED) {
            known.clear();
        }
        TargetTable table = new TargetTable(session, name);
        if (!table.exists() && !drifts && session.vendor == Vendor.POSTGRESQL && Drift.lacksSchema(session, name)) {
            table = new TargetTable(session, new TableName("", name.table()));
        }
        if (session.vendor == Vendor.MYSQL
                && session.one(
                                "SELECT TRANSACTIONS FROM information_schema.TABLES JOIN information_schema.ENGINES USING (ENGINE) WHERE TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND TABLE_NAME = ?",
                                name.schema(),
                                name.table())
                        .equals("NO")) {
            throw new SQLException(name + " has no transactions, so a retry would repeat rows. Run: ALTER TABLE "
                    + name.sql(Vendor.MYSQL) + " ENGINE = InnoDB;");
        }
        known.put(name, table);
        version++;
        return table;
    }

    /** The table for a row, made or altered for it if need be. */
    TargetTable fit(TableRow row) throws SQLException {
        TargetTable table = get(row.table());
        if (!drifts || !Drift.mayBeNeeded(table, row)) {
            return table;
        }
        batch.send();
        List<String> statements = Drift.plan(session, look(row.table()), row);
        if (session.vendor == Vendor.MYSQL && !statements.isEmpty()) {
            try (SqlSession apart = watchdog.open()) {
                WriteRehearsal.requireFit(apart, row.table(), statements);
            }
            // In MySQL, DDL would commit the rows before it without their position.
            throw Outage.restartAfter(() -> alterApart(database, row));
        }
        if (session.vendor == Vendor.POSTGRESQL && Drift.lacksSchema(session, row.table())) {
            // Apart, so that another target that needs the schema does not wait for this one's commit.
            try (SqlSession apart = watchdog.open()) {
                Drift.makeSchema(apart, row.table());
            }
        }
        batch.alter(statements, row.table());
        return look(row.table());
    }

    /** A number that changes whenever a table is looked at again. */
    long version() {
        return version;
    }

    /** Ends whatever has been worked out for the present {@link #version}. */
    void outdate() {
        version++;
    }

    /** Has every table looked at again. */
    void forget() {
        known.clear();
        version++;
    }

    /**
     * Runs DDL. In MySQL that would commit the open transaction, so the flow starts again once the DDL has run. The caller
     * must then find that there is nothing more to do.
     */
    void alter(List<String> statements, TableName table) throws SQLException {
        if (statements.isEmpty()) {
            return;
        }
        if (session.vendor == Vendor.MYSQL) {
            throw Outage.restartAfter(() -> apart(database, table, other -> {
                for (String statement : statements) {
                    other.execute(statement);
                }
            }));
        }
        batch.send();
        batch.alter(statements, table);
        forget();
    }

    static void alterApart(Database database, TableRow row) throws IOException {
        apart(database, row.table(), other -> {
            if (!Drift.plan(other, Drift.apply(other, row), row).isEmpty()) {
                throw new SQLException("it did not take the columns that it was given. Alter it by hand.");
            }
        });
    }

    private static void apart(Database database, TableName table, SessionWork work) throws IOException {
        DatabaseWatchdog watchdog = new DatabaseWatchdog(database);
        watchdog.enter();
        try (watchdog;
                SqlSession apart = watchdog.open()) {
            apart.execute(
                    apart.vendor == Vendor.MYSQL
                            ? "SET lock_wait_timeout = 30, " + JdbcTarget.MYSQL_MODE
                            : "SET lock_timeout = '30s'");
            work.on(apart);
        } catch (SQLException e) {
            throw new IOException(
                    "altering " + table + " in "
                            + database.failure(watchdog.explain(e)).getMessage(),
                    e);
        }
    }
}
