package io.headrace.plugins.jdbc.mysql;

import io.headrace.engine.io.Documents;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.TableChanges;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the tables whose logged rows were taken back, by a rollback that could not remove them from the log. */
final class Undone {
    /** The tables that a prepared XA transaction changed, and its place in the log. */
    private record Prepared(Set<TableName> tables, long place) {}

    private final Set<TableName> touched = new HashSet<>();
    private final Map<String, Prepared> prepared = new HashMap<>();
    private final TrackedTables tables;
    private final TableChanges changes;
    private final ChangeLog log;

    Undone(TrackedTables tables, TableChanges changes, ChangeLog log) {
        this.tables = tables;
        this.changes = changes;
        this.log = log;
    }

    void onBegin() {
        touched.clear();
    }

    /** Notes tables that the transaction in hand has changed. */
    void touch(Collection<TableName> names) {
        touched.addAll(names);
    }

    /** Takes any statement of the log, and returns whether it was one of a transaction's own. */
    boolean take(String sql, long place) throws SQLException {
        if (sql.startsWith("XA END ")) {
            prepared.put(sql.substring("XA END ".length()), new Prepared(Set.copyOf(touched), place));
        } else if (sql.startsWith("XA COMMIT ") || sql.startsWith("XA ROLLBACK ")) {
            finish(sql, place);
        } else if (sql.startsWith("ROLLBACK")) {
            for (TrackedTable table : tables.all()) {
                if (touched.contains(table.name) && table.isOwed(place)) {
                    changes.stale(table, "the log has changes of it that were rolled back");
                }
            }
        }
        return sql.equals("BEGIN")
                || sql.equals("COMMIT")
                || sql.startsWith("ROLLBACK")
                || sql.startsWith("XA ")
                || sql.startsWith("SAVEPOINT");
    }

    /** A snapshot between a transaction's two phases lacks its rows. One that was prepared before this run may have changed any table. */
    private void finish(String sql, long place) throws SQLException {
        boolean isUndone = sql.startsWith("XA ROLLBACK");
        Prepared transaction = prepared.remove(sql.replaceFirst("XA \\w+ ", "").replace(" ONE PHASE", ""));
        if (isUndone && place >= tables.readBefore()) {
            log.event("xa-rollback", Documents.object("sql", sql));
        }
        for (TrackedTable table : tables.all()) {
            if (table.isOwed(place)
                    && (transaction == null
                            || (transaction.tables.contains(table.name)
                                    && (isUndone || table.wasLoadedAfter(transaction.place))))) {
                changes.stale(
                        table,
                        isUndone
                                ? "an XA transaction was rolled back after its changes were logged"
                                : "an XA transaction that it may lack was committed");
            }
        }
    }
}
