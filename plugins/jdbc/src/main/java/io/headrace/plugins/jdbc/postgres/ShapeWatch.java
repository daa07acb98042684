package io.headrace.plugins.jdbc.postgres;

import static java.util.Objects.requireNonNull;

import io.headrace.plugins.jdbc.capture.CapturedTable;
import io.headrace.plugins.jdbc.capture.ColumnChanges;
import io.headrace.plugins.jdbc.capture.TableChanges;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Notices schema changes, which PostgreSQL's log does not report. It compares each table's stored shape with the catalog:
 * when the log describes the table anew, and whenever the log has been read as far as a look at the catalog.
 */
final class ShapeWatch {
    private final TrackedTables tables;
    private final TableChanges changes;
    private final Relations relations;

    ShapeWatch(TrackedTables tables, TableChanges changes, Relations relations) {
        this.tables = tables;
        this.changes = changes;
        this.relations = relations;
    }

    /** The log has been read as far as the moment at which the table had this shape. */
    void onReview(TrackedTable table, TableShape now) throws SQLException {
        if (table.shape.isEmpty() && table.id == now.id()) {
            tables.setShape(table, now.json());
        } else if (table.shape.isEmpty()) {
            changes.stale(table, "another table has taken its name");
        } else if (!table.shape.equals(now.json())) {
            apply(table, now, ShapeChange.between(TableShape.parse(table.shape), now, relations), false);
        }
    }

    /**
     * The log has described a table, and a row of it follows. The catalog may by now be ahead of that row.
     *
     * @param leaves the partitions that the log has named since the table was last checked
     */
    void onRelation(TrackedTable table, Relations.Relation logged, Set<Long> leaves) throws SQLException {
        TableShape now = relations.shapes(List.of(logged.id())).get(logged.id());
        if (now == null) {
            if (table.shape.isEmpty() || !logged.matches(TableShape.parse(table.shape), List.of())) {
                changes.stale(table, "it was altered and then dropped");
            }
            return;
        }
        if (table.shape.isEmpty()) {
            tables.setShape(table, now.json());
        }
        TableShape old = TableShape.parse(table.shape);
        ShapeChange change = ShapeChange.between(old, now, relations);
        List<String> generated = logged.matches(old, List.of())
                ? List.of()
                : relations.generated(List.of(logged.id())).stream()
                        .map(row -> row.get(1))
                        .toList();
        if (!change.isExact() || (table.isStale() && change.changesColumns())) {
            apply(table, now, change, false);
        } else if (!leaves.stream().allMatch(leaf -> now.leaves().containsKey(leaf.toString()))) {
            changes.altered(table, "a partition of it was detached or dropped", Map.of());
        } else if (!logged.matches(old, generated)) {
            int count = logged.columns().size();
            TableShape then = !change.added().isEmpty()
                            && count > old.attributes().size()
                            && count < now.attributes().size()
                    ? now.withFirst(count)
                    : now;
            if (logged.matches(then, generated)) {
                apply(table, then, ShapeChange.between(old, then, relations), true);
            } else {
                changes.stale(table, "its columns changed several times in a row");
            }
        } else if (!change.changesColumns()) {
            tables.setShape(table, now.json());
        } else if (!old.leaves().equals(now.leaves())) {
            apply(
                    table,
                    now,
                    new ShapeChange("its columns and partitions changed at once", Map.of(), List.of(), true),
                    false);
        }
    }

    private void apply(TrackedTable table, TableShape now, ShapeChange change, boolean isBeforeRow)
            throws SQLException {
        tables.setShape(table, now.json());
        if (!change.isExact()) {
            changes.altered(table, change.cause(), Map.of());
        } else if (change.changesColumns()) {
            CapturedTable described = relations.describe(table.name, now);
            Map<String, String> defaults = new LinkedHashMap<>();
            for (TableShape.Attribute column : change.added()) {
                String missing = column.missing();
                int index = described.indexOf(column.name());
                if (missing != null) {
                    defaults.put(
                            column.name(),
                            requireNonNull(
                                    described.valueOf(new Tuple().of(missing, index, described.columns), index)));
                }
            }
            List<String> added =
                    change.added().stream().map(TableShape.Attribute::name).toList();
            changes.altered(table, new ColumnChanges(change.renamed(), added, defaults, true), Map.of(), isBeforeRow);
        }
    }
}
