package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Moves a finished load from its staging table into a table of the copy, within the target's transaction. The table itself
 * stays, with its indexes, grants and constraints.
 */
final class Swap {
    private final TargetSession session;
    private final StagingTables stagingTables;
    private final Copy copy;
    private final Copy.Staged staged;
    private final Vendor vendor;
    private final String real;
    private final String staging;

    Swap(TargetSession session, StagingTables stagingTables, Copy copy, Copy.Staged staged) {
        this.session = session;
        this.stagingTables = stagingTables;
        this.copy = copy;
        this.staged = staged;
        this.vendor = session.sql.vendor;
        this.real = staged.table().sql(vendor);
        this.staging = staged.staging().sql(vendor);
    }

    /**
     * Runs the swap.
     *
     * @param replaces whether the rows that the load lacks are removed
     * @param joins whether the table has only the rows of other loads that have just replaced its own
     */
    void run(boolean replaces, boolean joins, String time) throws SQLException {
        Reshaping shape = new Reshaping(session, stagingTables, staged);
        List<String> ddl = shape.addColumns();
        ddl.addAll(vendor == Vendor.MYSQL ? shape.loosenInMySql() : List.of());
        session.tables.alter(ddl, staged.table());
        boolean isQuiet = session.enforcement.isQuiet(copy, staged.table());
        session.enforcement.set(isQuiet);
        boolean canMerge = !staged.key().isEmpty() && !staged.mayRepeatKey();
        // With its foreign keys on, removing every row would fail, or cascade to other tables.
        boolean mayEmpty = replaces && (isQuiet || !session.enforcement.isReferenced(staged.table()));
        String refusal = "it has no key to merge by, and its rows cannot all be replaced.";
        if (joins && !canMerge && !session.keepsHistory()) {
            refusal = session.batch.tryAll(List.of(insert(shape, "", "")));
        } else if (session.keepsHistory()) {
            refusal = replaces || canMerge ? session.batch.tryAll(asVersions(shape, replaces, time)) : refusal;
        } else if (canMerge
                && (!mayEmpty
                        || (!shape.changesShape()
                                && Set.copyOf(shape.table.primaryKey).equals(Set.copyOf(staged.key()))))) {
            refusal = session.batch.tryAll(byKey(shape, replaces));
        }
        boolean rebuilds = vendor == Vendor.SQLITE && shape.changesShape();
        if (!refusal.isEmpty() && mayEmpty && !session.keepsHistory()) {
            refusal = session.batch.tryAll(rebuilds ? shape.rebuildInSqlite() : whole(shape));
        }
        if (!refusal.isEmpty()) {
            throw new RecordFault("JDBC_308", "The table " + staged.table() + " cannot take its new load: " + refusal);
        }
        if (vendor == Vendor.MYSQL && shape.changesShape()) {
            copy.toTighten.add(staged);
            session.hasLoosenedTables = true;
        }
        stagingTables.drop(copy, staged);
        session.tables.forget();
    }

    /** A merge keeps what the table has in columns of its own. */
    private List<String> byKey(Reshaping shape, boolean replaces) throws SQLException {
        List<String> statements = new ArrayList<>();
        if (replaces) {
            statements.add("DELETE FROM " + real + " WHERE NOT EXISTS (SELECT 1 FROM " + staging + " s WHERE "
                    + sameKey(real) + ")");
        }
        statements.addAll(vendor == Vendor.POSTGRESQL ? shape.inPostgres() : List.of());
        // Two spellings of a text key may be one key to the table.
        String assignments = shape.filled.stream()
                .filter(column ->
                        !staged.key().contains(column.name()) || column.type().kind() == SqlType.SqlKind.TEXT)
                .map(column ->
                        (vendor == Vendor.MYSQL ? "r." : "") + vendor.quote(column.name()) + " = " + value(column))
                .collect(Collectors.joining(", "));
        if (!assignments.isEmpty()) {
            statements.add(
                    vendor == Vendor.MYSQL
                            ? "UPDATE " + real + " r JOIN " + staging + " s ON " + sameKey("r") + " SET " + assignments
                            : "UPDATE " + real + " AS r SET " + assignments + " FROM " + staging + " s WHERE "
                                    + sameKey("r"));
        }
        statements.add(
                insert(shape, "", "") + " WHERE NOT EXISTS (SELECT 1 FROM " + real + " r WHERE " + sameKey("r") + ")");
        statements.addAll(vendor == Vendor.POSTGRESQL ? shape.addKey() : List.of());
        return statements;
    }

    private List<String> whole(Reshaping shape) throws SQLException {
        List<String> statements = new ArrayList<>(List.of("DELETE FROM " + real));
        statements.addAll(vendor == Vendor.POSTGRESQL ? shape.inPostgres() : List.of());
        statements.add(insert(shape, "", ""));
        statements.addAll(vendor == Vendor.POSTGRESQL ? shape.addKey() : List.of());
        return statements;
    }

    /** The load ends every current version and starts a new one. */
    private List<String> asVersions(Reshaping shape, boolean replaces, String time) throws SQLException {
        String prefix = session.config.headerPrefix();
        Column start = HistoryWrites.column(shape.table, prefix + HistoryWrites.FROM);
        String from = vendor.quote(start.name());
        String to = vendor.quote(
                HistoryWrites.column(shape.table, prefix + HistoryWrites.TO).name());
        String now = "'" + Binding.of(new Datum(FieldType.ZONED_DATETIME, time, null), start.type()) + "'";
        List<String> statements = new ArrayList<>(vendor == Vendor.POSTGRESQL ? shape.inPostgres() : List.of());
        statements.add("UPDATE %s SET %s = CASE WHEN %s > %s THEN %3$s ELSE %4$s END WHERE %2$s IS NULL"
                        .formatted(real, to, from, now)
                + (replaces ? "" : " AND EXISTS (SELECT 1 FROM " + staging + " s WHERE " + sameKey(real) + ")"));
        statements.add(insert(shape, from + ", " + vendor.quote(prefix + HistoryWrites.SEQ) + ", ", now + ", '', "));
        return statements;
    }

    private String insert(Reshaping shape, String moreColumns, String moreValues) {
        return "INSERT INTO " + real + " (" + moreColumns
                + vendor.quote(shape.filled.stream().map(Column::name).toList()) + ")"
                + (vendor == Vendor.POSTGRESQL ? " OVERRIDING SYSTEM VALUE" : "") + " SELECT " + moreValues
                + shape.filled.stream().map(this::value).collect(Collectors.joining(", ")) + " FROM " + staging + " s";
    }

    /** On its way through a loosened column, a float of MySQL's would be rounded. */
    private String value(Column column) {
        return "s." + vendor.quote(column.name())
                + (vendor == Vendor.MYSQL && column.type().kind() == SqlType.SqlKind.FLOAT ? " * 1e0" : "");
    }

    private String sameKey(String table) {
        return staged.key().stream()
                .map(vendor::quote)
                .map(column -> table + "." + column + " = s." + column)
                .collect(Collectors.joining(" AND "));
    }
}
