package io.headrace.plugins.jdbc.writing;

import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The keys and checksums of both sides of a comparison. They are kept in a scratch database, so tables of any size fit. */
final class RowLedger implements AutoCloseable {
    /** Where a row is from. The scratch database has these as 0, 1 and 2. */
    enum Side {
        SOURCE,
        COPY,
        CHANGED
    }

    /** Takes a key whose rows are not the same on both sides. */
    @FunctionalInterface
    interface Differences {
        void accept(int table, String key, long atSource, long inCopy, boolean hasChanged);
    }

    private static final int BATCH_ROWS = 4096;

    private final Path file;
    private final SqlSession scratch;
    private final PreparedStatement insert;
    private int queued;

    RowLedger(Path folder) throws SQLException, IOException {
        this.file = Files.createTempFile(folder, "validate-", ".tmp");
        this.scratch = new Database(Url.parse("jdbc:sqlite:" + file), null, null)
                .open(Map.of("journal_mode", "OFF", "synchronous", "OFF"));
        scratch.execute("CREATE TABLE entries (part INTEGER, name TEXT, side INTEGER, checksum INTEGER)");
        scratch.begin();
        this.insert = scratch.connection.prepareStatement("INSERT INTO entries VALUES (?, ?, ?, ?)");
    }

    /** {@code checksum} must be so small that a sum of many does not overflow. */
    void add(int table, String key, Side side, long checksum) throws SQLException {
        SqlSession.bind(insert, List.of(table, key, side == Side.SOURCE ? 0 : side == Side.COPY ? 1 : 2, checksum))
                .addBatch();
        if (++queued % BATCH_ROWS == 0) {
            insert.executeBatch();
        }
    }

    void forEachDifference(Differences differences) throws SQLException {
        insert.executeBatch();
        try (PreparedStatement query = scratch.connection.prepareStatement("""
                SELECT part, name, sum(side = 0), sum(side = 1), max(side = 2) FROM entries GROUP BY part, name
                HAVING sum(side = 0) <> sum(side = 1) OR sum(CASE side WHEN 0 THEN checksum WHEN 1 THEN -checksum ELSE 0 END) <> 0""");
                ResultSet row = query.executeQuery()) {
            while (row.next()) {
                differences.accept(row.getInt(1), row.getString(2), row.getLong(3), row.getLong(4), row.getBoolean(5));
            }
        }
    }

    @Override
    public void close() throws IOException {
        scratch.close();
        Files.deleteIfExists(file);
    }
}
