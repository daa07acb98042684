package io.headrace.plugins.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.headrace.kit.table.Vendor;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A connection, with short forms for small statements. For one thread. */
public final class SqlSession implements AutoCloseable {
    private static final int MYSQL_LOCK_TIMEOUT = 1205;

    public final Vendor vendor;
    public final Connection connection;

    SqlSession(Vendor vendor, Connection connection) {
        this.vendor = vendor;
        this.connection = connection;
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    public int update(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return bind(statement, Arrays.asList(values)).executeUpdate();
        }
    }

    /** Every row as text, in which null is empty. */
    public List<List<String>> rows(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet result = bind(statement, Arrays.asList(values)).executeQuery()) {
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(requireNonNullElse(result.getString(i), ""));
                }
                rows.add(row);
            }
            // MariaDB's catalog leaves out a table that it could not lock, with only a warning.
            for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
                if (vendor == Vendor.MYSQL && isLockTimeout(warning)) {
                    throw warning;
                }
            }
            return rows;
        }
    }

    public List<String> column(String sql, Object... values) throws SQLException {
        return rows(sql, values).stream().map(row -> row.get(0)).toList();
    }

    /** The first column of the first row, or an empty string if there are no rows. */
    public String one(String sql, Object... values) throws SQLException {
        return column(sql, values).stream().findFirst().orElse("");
    }

    public String product() throws SQLException {
        return connection.getMetaData().getDatabaseProductName();
    }

    /** Starts a transaction unless one is open. */
    public void begin() throws SQLException {
        connection.setAutoCommit(false);
    }

    /** Commits the transaction, if one is open. */
    public void commit() throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.commit();
            connection.setAutoCommit(true);
        }
    }

    /**
     * Has statements fail rather than wait long for a lock. A source needs that, since the lock's holder may be waiting for
     * the source's own snapshot, and the server cannot see that deadlock.
     */
    public void limitLockWaits() throws SQLException {
        execute(vendor == Vendor.MYSQL ? "SET lock_wait_timeout = 1" : "SET lock_timeout = '2s'");
    }

    /** Has a writer's statements fail after a minute's wait for a lock, so that its flow shows the reason and retries. */
    public void limitWriterLockWaits() throws SQLException {
        if (vendor == Vendor.MYSQL) {
            execute("SET lock_wait_timeout = 60");
        } else if (vendor == Vendor.POSTGRESQL) {
            execute("SET lock_timeout = '60s'");
        }
    }

    public static boolean isLockTimeout(SQLException failure) {
        return "55P03".equals(failure.getSQLState()) || failure.getErrorCode() == MYSQL_LOCK_TIMEOUT;
    }

    public static PreparedStatement bind(PreparedStatement statement, List<? extends @Nullable Object> values)
            throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            statement.setObject(i + 1, values.get(i));
        }
        return statement;
    }

    /** Drops an open transaction. */
    @Override
    public void close() {
        CloseHelper.quietClose(connection);
    }
}
