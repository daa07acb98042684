package io.headrace.plugins.jdbc.postgres;

import io.headrace.kit.table.SqlType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The difference between two shapes of a table. The catalog shows only the outcome of all DDL in between, so a change counts as
 * exact only if no other order of statements could have led to the same outcome with other rows.
 *
 * @param cause why the table must be loaded again, or empty if a copy can follow exactly
 */
record ShapeChange(
        String cause, Map<String, String> renamed, List<TableShape.Attribute> added, boolean changesColumns) {
    /** Answers what the shapes alone cannot. */
    interface Catalogue {
        SqlType type(long id, long modifier) throws SQLException;

        /** Whether every row that the partition has was logged as the table's. */
        boolean wasAttachedEmpty(String leaf) throws SQLException;
    }

    static ShapeChange between(TableShape old, TableShape now, Catalogue catalogue) throws SQLException {
        Map<Long, TableShape.Attribute> left = new HashMap<>();
        old.attributes().forEach(column -> left.put(column.number(), column));
        Map<String, String> renamed = new LinkedHashMap<>();
        List<TableShape.Attribute> added = new ArrayList<>();
        String cause = ofTable(old, now, catalogue);
        boolean isTouched = false;
        boolean isWidened = false;
        for (TableShape.Attribute column : now.attributes()) {
            TableShape.Attribute was = left.remove(column.number());
            if (was == null) {
                added.add(column);
                continue;
            }
            if (!was.name().equals(column.name())) {
                renamed.put(was.name(), column.name());
            }
            isTouched |= was.stamp() != column.stamp();
            isWidened |= was.type() != column.type() || was.modifier() != column.modifier();
            cause = cause.isEmpty() ? ofColumn(was, column, catalogue) : cause;
        }
        int kinds = (renamed.isEmpty() ? 0 : 1) + (added.isEmpty() ? 0 : 1) + (left.isEmpty() ? 0 : 1);
        boolean areAllNew = added.stream().allMatch(column -> column.number() > old.lastNumber())
                && (added.isEmpty() || now.lastNumber() - old.lastNumber() == added.size());
        if (cause.isEmpty() && old.file() != now.file() && (isTouched || !added.isEmpty())) {
            cause = "an ALTER TABLE rewrote its rows";
        } else if (cause.isEmpty()
                && (kinds > 1 || !areAllNew || renamed.values().stream().anyMatch(renamed::containsKey))) {
            cause = "several of its columns were changed at once";
        }
        return new ShapeChange(cause, renamed, added, kinds > 0 || isWidened);
    }

    boolean isExact() {
        return cause.isEmpty();
    }

    private static String ofTable(TableShape old, TableShape now, Catalogue catalogue) throws SQLException {
        if (old.id() != now.id()) {
            return "another table has taken its name";
        }
        if (!old.published().equals(now.published())) {
            return "it left the publication";
        }
        if (!old.key().equals(now.key())) {
            return "its key changed";
        }
        if (!now.leaves().entrySet().containsAll(old.leaves().entrySet())) {
            return "a partition of it was truncated, rewritten, detached or dropped";
        }
        for (String leaf : now.leaves().keySet()) {
            if (!old.leaves().containsKey(leaf) && !catalogue.wasAttachedEmpty(leaf)) {
                return "a partition that may have rows was attached to it";
            }
        }
        return "";
    }

    /** Without a rewrite, a type of the same kind can only be wider. */
    private static String ofColumn(TableShape.Attribute was, TableShape.Attribute now, Catalogue catalogue)
            throws SQLException {
        SqlType.SqlKind kind = catalogue.type(now.type(), now.modifier()).kind();
        boolean keepsValues = was.type() == now.type()
                ? now.labels().startsWith(was.labels())
                : kind == SqlType.SqlKind.TEXT
                        && catalogue.type(was.type(), was.modifier()).kind() == kind;
        return !keepsValues
                ? "the type of its column " + now.name() + " changed"
                : was.isLogged() != now.isLogged() ? "the publication's list of its columns changed" : "";
    }
}
