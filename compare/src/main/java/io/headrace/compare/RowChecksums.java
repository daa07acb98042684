package io.headrace.compare;

import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.LongStream;

/** A 64-bit checksum of every row of a database's pgbench tables, which does not depend on the kind of database. */
final class RowChecksums {
    private static final long FNV_OFFSET = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;
    private static final int FETCH_ROWS = 10_000;

    private final long[] sorted;

    private RowChecksums(long[] sorted) {
        this.sorted = sorted;
    }

    /** A missing table counts as empty, because Headrace creates a table only when its first row arrives. */
    static RowChecksums of(SqlDatabase database) throws IOException {
        LongStream.Builder checksums = LongStream.builder();
        try (Connection connection = database.connect()) {
            // PostgreSQL's driver streams rows only within a transaction.
            connection.setAutoCommit(false);
            List<String> present = SqlDatabase.tables(connection);
            for (String table : Pgbench.TABLES) {
                if (present.contains(table)) {
                    read(connection, table, checksums);
                }
            }
        } catch (SQLException e) {
            throw database.failure(e);
        }
        return new RowChecksums(checksums.build().sorted().toArray());
    }

    int rows() {
        return sorted.length;
    }

    /** A row that the copy has changed counts both as lost and as unexpected. */
    Results.Losses lossesIn(RowChecksums copy) {
        int matched = 0;
        for (int own = 0, other = 0; own < sorted.length && other < copy.sorted.length; ) {
            int order = Long.compare(sorted[own], copy.sorted[other]);
            matched += order == 0 ? 1 : 0;
            own += order <= 0 ? 1 : 0;
            other += order >= 0 ? 1 : 0;
        }
        return new Results.Losses(rows(), rows() - matched, copy.rows() - matched);
    }

    private static void read(Connection connection, String table, LongStream.Builder checksums) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(FETCH_ROWS);
            try (ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
                String[] columns = new String[rows.getMetaData().getColumnCount()];
                for (int i = 0; i < columns.length; i++) {
                    columns[i] = rows.getMetaData().getColumnName(i + 1);
                }
                while (rows.next()) {
                    checksums.add(checksum(table, columns, rows));
                }
            }
        }
    }

    private static long checksum(String table, String[] columns, ResultSet row) throws SQLException {
        long checksum = add(FNV_OFFSET, table);
        for (int i = 0; i < columns.length; i++) {
            String value = row.getString(i + 1);
            if (value != null) {
                // Each kind of database prints the same time in its own way.
                String text = columns[i].equals(Pgbench.TIME_COLUMN)
                        ? LocalDateTime.parse(value.replace(' ', 'T')).toString()
                        : value;
                checksum = add(add(checksum, columns[i]), text);
            }
        }
        return checksum;
    }

    /** FNV-1a over the text and then its length. */
    private static long add(long checksum, String text) {
        long sum = checksum;
        for (int i = 0; i < text.length(); i++) {
            sum = (sum ^ text.charAt(i)) * FNV_PRIME;
        }
        return (sum ^ text.length()) * FNV_PRIME;
    }
}
