package io.headrace.plugins.jdbc.capture;

import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One moment of a database, from which tables are read. It holds a session until it is closed. */
public interface Snapshot extends AutoCloseable {
    /**
     * A table as the snapshot has it.
     *
     * @param id tells the table from an earlier one of the same name
     * @param shape what the source later compares with the catalog or the log, in a form of its own
     * @param order the key's columns in the order in which the rows come, or none if a read cannot be resumed
     * @param estimate about how many rows the table has, or -1
     */
    record Described(CapturedTable table, long id, String shape, List<Integer> order, long estimate) {}

    /** A table's rows. Each is valid until the next is asked for. */
    @FunctionalInterface
    interface Rows {
        @Nullable
        Image next() throws SQLException;
    }

    /** Thrown if a snapshot cannot be had just now, for a reason that will pass. */
    final class NotNow extends SQLException {
        public NotNow(String why) {
            super(why);
        }
    }

    /** The place in the log of the first change that the snapshot lacks. */
    long since();

    /** That place as a position to read the log from. */
    Map<String, Object> position();

    SqlSession session();

    /** Locks the table against being altered, and describes it. Returns null if it does not exist. */
    @Nullable
    Described describe(TableName name) throws SQLException;

    /** The rows that follow this key in the table's order, or all rows if the key is empty. */
    Rows read(Described table, List<String> afterKey) throws SQLException;

    /** The sequences that fill the table's columns, with the members {@code column}, {@code next} and any of the vendor's. */
    List<Map<String, Object>> sequences(TableName name) throws SQLException;

    /** The sequences in these schemas that fill no column. */
    default List<Map<String, Object>> freeSequences(Set<String> schemas) throws SQLException {
        return List.of();
    }

    @Override
    void close();
}
