package io.headrace.plugins.jdbc.writing;

import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Makes and drops the tables that take a load, so that the copy's readers see none of it until it is complete. For one thread. */
final class StagingTables {
    private final TargetSession session;
    private final Vendor vendor;

    StagingTables(TargetSession session) {
        this.session = session;
        this.vendor = session.sql.vendor;
    }

    /**
     * Makes a table like the copy's. Under drift, columns whose source type has changed get the new type, and the key follows the source's.
     */
    Copy.Staged create(Copy copy, TargetTable real, TableRow row) throws SQLException {
        TargetTable table = session.tables.look(real.name);
        boolean drifts = session.config.drifts();
        List<String> usual = session.planner.keys(table, row, session.keepsHistory());
        boolean rekeys = drifts
                && !session.keepsHistory()
                && session.config.keys().isEmpty()
                && row.fields().keySet().containsAll(row.keys())
                && ((!copy.key.isEmpty() && !copy.key.equals(Copy.keyOf(row)))
                        || (!table.primaryKey.isEmpty() && !usual.equals(table.primaryKey) && !isDeferrable(table)))
                && !Set.copyOf(row.mayRepeatKey() ? List.of() : row.keys()).equals(Set.copyOf(table.primaryKey));
        List<String> key = rekeys || usual.isEmpty() ? row.keys() : usual;
        key = key.stream().allMatch(column -> row.fields().containsKey(RowWrites.fieldFor(column, row.fields())))
                ? key
                : List.of();
        List<String> definitions = new ArrayList<>();
        for (Column column : table.columns) {
            SqlType declared = row.declared().get(column.name());
            SqlType needed = row.fields().containsKey(column.name()) ? row.type(column.name()) : null;
            boolean isKey = key.contains(column.name());
            if (drifts
                    && declared != null
                    && needed != null
                    && (isRetyped(copy, column, declared)
                            || (isKey && !column.isKey() && rekeys && vendor == Vendor.MYSQL))) {
                definitions.add(Drift.definition(column.name(), needed, vendor, isKey));
            } else {
                definitions.add(vendor.quote(column.name()) + " " + typeOf(table, column)
                        + (vendor == Vendor.MYSQL && !isKey ? " NULL" : ""));
            }
        }
        Set<String> names = Drift.names(table);
        for (String field : row.fields().keySet()) {
            SqlType needed = row.type(field);
            if (drifts && needed != null && table.column(field, row.fields()) == null) {
                Drift.requireNew(field, names, vendor);
                definitions.add(Drift.definition(field, needed, vendor, key.contains(field)));
            }
        }
        String name = TablePattern.STAGING
                + TableRowReader.digest(List.of(copy.target, copy.source, copy.origin, table.name, copy.loads))
                        .substring(0, 20);
        boolean mayRepeat = row.mayRepeatKey() && session.config.keys().isEmpty();
        Copy.Staged staged = new Copy.Staged(
                table.name, new TableName(table.name.schema(), name), key, mayRepeat, rekeys, new LinkedHashSet<>());
        if (!session.tables.look(staged.staging()).exists()) {
            session.tables.alter(Drift.create(session.sql, staged.staging(), definitions, key, mayRepeat), table.name);
        }
        copy.staged.put(table.name, staged);
        return staged;
    }

    /** Gives up the load in progress. */
    void abandon(Copy copy) throws SQLException {
        for (Copy.Staged staged : copy.staged.values()) {
            drop(copy, staged);
        }
        copy.staged.clear();
    }

    void drop(Copy copy, Copy.Staged staged) throws SQLException {
        if (staged.staging().equals(staged.table())) {
            return;
        }
        session.send();
        if (vendor == Vendor.MYSQL) {
            copy.toDrop.add(staged.staging());
        } else {
            session.tables.alter(
                    List.of("DROP TABLE IF EXISTS " + staged.staging().sql(vendor)), staged.table());
        }
    }

    /** A column's type, with its collation in MySQL, where text of two collations cannot be compared. */
    String typeOf(TargetTable table, Column column) throws SQLException {
        String collation = vendor == Vendor.MYSQL ? describe(table, column, "COLLATION_NAME") : "";
        return column.type().text() + (collation.isEmpty() ? "" : " COLLATE " + collation);
    }

    /** One fact from MySQL's catalog of columns. */
    String describe(TargetTable table, Column column, String fact) throws SQLException {
        return session.sql.one(
                "SELECT " + fact
                        + " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND TABLE_NAME = ? AND COLUMN_NAME = ?",
                table.name.schema(),
                table.name.table(),
                column.name());
    }

    /** Where the earlier type is not known, a column that the user may have chosen for any value is left as it is. */
    private boolean isRetyped(Copy copy, Column column, SqlType declared) {
        String earlier = copy.types.get(column.name());
        SqlType.SqlKind kind = column.type().kind();
        return !column.isGenerated()
                && (earlier != null
                        ? !earlier.equals(declared.text())
                        : kind != SqlType.SqlKind.TEXT
                                && kind != SqlType.SqlKind.OTHER
                                && kind
                                        != SqlType.parse(TypeNames.of(declared, vendor, false), vendor)
                                                .kind());
    }

    private boolean isDeferrable(TargetTable table) throws SQLException {
        return vendor == Vendor.POSTGRESQL
                && session.sql
                        .one(
                                "SELECT condeferrable FROM pg_constraint WHERE conrelid = ?::regclass AND contype = 'p'",
                                table.name.sql(vendor))
                        .equals("t");
    }
}
