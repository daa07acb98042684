package io.headrace.kit.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.Digests;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.agrona.CloseHelper;

/**
 * Compares the rows of source tables with those of their copies, by a key and a checksum of each. They are kept in a scratch
 * SQLite database, so tables of any size fit. For one thread.
 */
public final class RowComparison implements Closeable {
    /** Where a row is from. The scratch database has these as 0, 1 and 2. */
    public enum Side {
        SOURCE,
        COPY,
        CHANGED
    }

    /** Opens a database. The plugin supplies this, because only its own code can see its SQLite driver. */
    @FunctionalInterface
    public interface Connector {
        Connection connect(String url) throws SQLException;
    }

    /** What has been found of one table of the copy. */
    public static final class Tally {
        /** Whether the copy may lack rows, or have more, on purpose. */
        public boolean mayLack;

        public boolean mayHaveMore;

        private final int number;
        private final List<String> examples = new ArrayList<>();
        private final Map<String, Long> counts = new LinkedHashMap<>();

        private Tally(int number) {
            this.number = number;
            List.of("rows", "different", "missing", "extra", "changing").forEach(name -> counts.put(name, 0L));
        }

        /** The result for one source table, once the comparison is {@link #settle}d. */
        public Map<String, Object> result(TableStatus origin, String copy) {
            boolean isMoving =
                    origin.state() == TableStatus.State.LOADING || origin.state() == TableStatus.State.WAITING;
            Map<String, Object> result = Documents.object(
                    "source",
                    origin.source(),
                    "table",
                    origin.table(),
                    "copy",
                    copy,
                    "result",
                    isMoving ? "changing" : examples.isEmpty() ? "equal" : "differs",
                    "examples",
                    examples);
            result.putAll(counts);
            return result;
        }

        private void note(String key, long atSource, long inCopy, boolean hasChanged) {
            String kind =
                    hasChanged ? "changing" : atSource > inCopy ? "missing" : atSource < inCopy ? "extra" : "different";
            if ((kind.equals("missing") && mayLack) || (kind.equals("extra") && mayHaveMore)) {
                return;
            }
            counts.merge(kind, Math.max(1, Math.abs(atSource - inCopy)), Long::sum);
            if (!hasChanged && examples.size() < MAX_EXAMPLES) {
                examples.add(kind + ": " + key.replaceAll("\\p{Cc}", "?"));
            }
        }
    }

    private static final int MAX_EXAMPLES = 100;
    private static final int MAX_KEY_CHARS = 200;
    private static final int BATCH_ROWS = 4096;

    /** Leaves room for the sum over a million equal rows of a table without a key. */
    private static final int CHECKSUM_BITS = 42;

    private final List<Tally> tallies = new ArrayList<>();
    private final MessageDigest digest = Digests.sha256();
    private final Path file;
    private final Connection scratch;
    private final PreparedStatement insert;
    private int queued;

    public RowComparison(Path folder, Connector connector) throws SQLException, IOException {
        this.file = Files.createTempFile(folder, "validate-", ".tmp");
        this.scratch = connector.connect("jdbc:sqlite:" + file);
        try (Statement statement = scratch.createStatement()) {
            statement.executeUpdate("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                    + " CREATE TABLE entries (part INTEGER, name TEXT, side INTEGER, checksum INTEGER)");
        }
        scratch.setAutoCommit(false);
        this.insert = scratch.prepareStatement("INSERT INTO entries VALUES (?, ?, ?, ?)");
    }

    public Tally newTally() {
        Tally tally = new Tally(tallies.size());
        tallies.add(tally);
        return tally;
    }

    /**
     * Adds a row. Without {@code keys}, it is named by all of its values.
     *
     * @param values those that are not null, in the same order and spelling on each side
     */
    public void add(Tally table, List<String> keys, Map<String, String> values, Side side) throws SQLException {
        String name = (keys.isEmpty() ? values.keySet() : keys)
                .stream().map(key -> key + " = " + values.get(key)).collect(Collectors.joining(", "));
        if (name.length() > MAX_KEY_CHARS) {
            name = name.substring(0, MAX_KEY_CHARS) + "... "
                    + HexFormat.of().formatHex(digest.digest(name.getBytes(UTF_8)), 0, 8);
        }
        values.forEach((column, value) ->
                digest.update((column.length() + " " + value.length() + " " + column + value).getBytes(UTF_8)));
        insert.setInt(1, table.number);
        insert.setString(2, name);
        insert.setInt(3, side == Side.SOURCE ? 0 : side == Side.COPY ? 1 : 2);
        insert.setLong(4, ByteBuffer.wrap(digest.digest()).getLong() >>> (Long.SIZE - CHECKSUM_BITS));
        insert.addBatch();
        if (++queued % BATCH_ROWS == 0) {
            insert.executeBatch();
        }
        if (side == Side.SOURCE) {
            table.counts.merge("rows", 1L, Long::sum);
        }
    }

    /** Counts the differences, once all rows have been added. */
    public void settle() throws SQLException {
        insert.executeBatch();
        try (PreparedStatement query = scratch.prepareStatement("""
                SELECT part, name, sum(side = 0), sum(side = 1), max(side = 2) FROM entries GROUP BY part, name
                HAVING sum(side = 0) <> sum(side = 1) OR sum(CASE side WHEN 0 THEN checksum WHEN 1 THEN -checksum ELSE 0 END) <> 0""");
                ResultSet row = query.executeQuery()) {
            while (row.next()) {
                tallies.get(row.getInt(1)).note(row.getString(2), row.getLong(3), row.getLong(4), row.getBoolean(5));
            }
        }
    }

    @Override
    public void close() throws IOException {
        CloseHelper.quietClose(scratch);
        Files.deleteIfExists(file);
    }
}
