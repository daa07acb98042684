package io.headrace.plugins.jdbc.mysql;

import io.headrace.engine.format.Item;
import io.headrace.engine.record.Operation;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.TableChanges;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the binary log's table maps and row events into records. */
final class RowEvents {
    /** Adds the headers that say where in the log a record is from. */
    @FunctionalInterface
    interface Stamper {
        void stamp(Item record, int row);
    }

    /** A table of the transaction in hand. {@code tracked} is null if only the table's cascades count. */
    private record Mapped(TableMap map, @Nullable TrackedTable tracked, boolean cascades) {}

    private static final int TABLE_ID_BYTES = 6;
    private static final int MAX_TABLE_MAPS = 4096;
    private static final int NO_FOREIGN_KEY_CHECKS = 2;

    private final Map<ByteBuffer, TableMap> described = new HashMap<>();
    private final Map<Long, Mapped> inTransaction = new HashMap<>();
    private final MySqlServer server;
    private final TrackedTables tables;
    private final TableChanges changes;
    private final ChangeLog log;
    private final ForeignKeys foreignKeys;
    private final Cascades cascades;
    private final Undone undone;

    RowEvents(
            MySqlServer server,
            TrackedTables tables,
            TableChanges changes,
            ChangeLog log,
            ForeignKeys foreignKeys,
            Undone undone) {
        this.server = server;
        this.tables = tables;
        this.changes = changes;
        this.log = log;
        this.foreignKeys = foreignKeys;
        this.cascades = new Cascades(server, tables, changes, log, foreignKeys);
        this.undone = undone;
    }

    void onEnd() {
        inTransaction.clear();
    }

    /** A table map depends on the catalog too, which DDL may have changed. */
    void onStatement() {
        described.clear();
    }

    void map(ByteBuffer event, long place) throws SQLException {
        long id = BinlogBytes.little(event, TABLE_ID_BYTES);
        ByteBuffer description = event.position(event.position() + Short.BYTES).slice();
        TableName name =
                new TableName(BinlogBytes.name(event, event.get() & 0xFF), BinlogBytes.name(event, event.get() & 0xFF));
        TrackedTable tracked = tables.get(name);
        boolean isOwed = tracked != null && tracked.isOwed(place);
        boolean reachesOwed = cascades.reachesOwed(name, place);
        inTransaction.remove(id);
        undone.touch(reachesOwed ? foreignKeys.descendants(name) : List.of());
        undone.touch(List.of(name));
        if (!isOwed && !reachesOwed) {
            return;
        }
        TableMap table = described.get(description);
        if (table == null) {
            try {
                table = new TableMap(name, event, server);
            } catch (TableMap.Unreadable e) {
                if (tracked == null) {
                    throw e;
                }
                changes.fail(tracked, e);
                return;
            }
            if (described.size() == MAX_TABLE_MAPS) {
                described.clear();
            }
            described.put(description, table);
        }
        if (tracked != null && isOwed && !table.shape.equals(tracked.shape)) {
            boolean isUnexplained = TableShape.parse(tracked.shape).isLogged() && !tracked.isStale();
            tables.setShape(tracked, table.shape);
            if (isUnexplained) {
                changes.altered(tracked, "its columns or key changed by DDL that the log does not show", Map.of());
            }
        }
        inTransaction.put(id, new Mapped(table, isOwed ? tracked : null, reachesOwed));
    }

    /** Takes an event that has only part of a JSON value, and so cannot be read. */
    void partial(ByteBuffer event) throws SQLException {
        Mapped mapped = inTransaction.get(BinlogBytes.little(event, TABLE_ID_BYTES));
        if (mapped != null && mapped.tracked != null) {
            changes.stale(
                    mapped.tracked, "a client logged only part of a JSON value (keep binlog_row_value_options empty)");
        }
    }

    /** An event of a table that is not mapped is not counted, so which tables are must not change within a transaction. */
    void rows(Operation logged, ByteBuffer event, boolean hasExtra, long place, long micros, Stamper stamper)
            throws SQLException, IOException {
        Mapped mapped = inTransaction.get(BinlogBytes.little(event, TABLE_ID_BYTES));
        if (mapped == null) {
            return;
        }
        boolean mayCascade = (event.getShort() & NO_FOREIGN_KEY_CHECKS) == 0 && mapped.cascades;
        if (hasExtra) {
            BinlogBytes.bytes(event, BinlogBytes.little(event, 2) - 2);
        }
        int columns = BinlogBytes.packed(event);
        BitSet first = BinlogBytes.bits(event, columns);
        BitSet second = logged == Operation.UPDATE ? BinlogBytes.bits(event, columns) : first;
        for (int row = 0; event.hasRemaining(); row++) {
            Cells before = logged == Operation.INSERT ? null : mapped.map.read(event, first);
            Cells after = logged == Operation.DELETE ? null : mapped.map.read(event, second);
            if (!log.count() || (before == null && after == null)) {
                continue;
            }
            if (mayCascade && before != null) {
                cascades.onChange(mapped.map.table, before, after, place);
            }
            // In a system-versioned table, a delete is logged as an update that makes the row history.
            Operation operation =
                    before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
            Item record = mapped.tracked == null
                    ? null
                    : changes.add(mapped.tracked, mapped.map.table, operation, after, before, place, micros);
            if (record != null) {
                stamper.stamp(record, row);
            }
        }
    }
}
