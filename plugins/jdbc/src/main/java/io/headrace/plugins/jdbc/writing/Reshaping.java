package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out the DDL that gives a table of the copy the columns and the key of its staging table. */
final class Reshaping {
    /** What a rebuilt SQLite table would lose. */
    private static final Pattern CONSTRAINTS =
            Pattern.compile("(?i)\\b(CHECK|REFERENCES|UNIQUE|DEFAULT|NOT NULL|COLLATE|GENERATED|AUTOINCREMENT)\\b");

    final TargetTable table;
    final TargetTable staging;

    /** The staging table's columns that records have filled and the copy can take. */
    final List<Column> filled;

    private final TargetSession session;
    private final StagingTables stagingTables;
    private final Copy.Staged staged;
    private final Vendor vendor;
    private final String alter;

    Reshaping(TargetSession session, StagingTables stagingTables, Copy.Staged staged) throws SQLException {
        this.session = session;
        this.stagingTables = stagingTables;
        this.staged = staged;
        this.table = session.tables.look(staged.table());
        this.staging = session.tables.look(staged.staging());
        this.vendor = table.vendor;
        this.alter = "ALTER TABLE " + table.name.sql(vendor) + " ";
        this.filled = staged.columns().stream()
                .flatMap(field -> Stream.ofNullable(staging.column(field, Map.of())))
                .filter(column -> Stream.ofNullable(table.named(column.name())).noneMatch(Column::isGenerated))
                .distinct()
                .toList();
    }

    /** Whether the table's present rows might not fit its new shape. */
    boolean changesShape() {
        return staged.rekeys() || !retyped().isEmpty();
    }

    /** The filled columns whose type is not the copy's. */
    List<Column> retyped() {
        return filled.stream()
                .filter(column -> Stream.ofNullable(table.named(column.name()))
                        .anyMatch(old -> !old.type()
                                .text()
                                .equalsIgnoreCase(column.type().text())))
                .toList();
    }

    List<String> addColumns() throws SQLException {
        List<String> statements = new ArrayList<>();
        for (Column column : filled) {
            if (table.named(column.name()) == null) {
                statements.add(alter + "ADD COLUMN " + vendor.quote(column.name()) + " "
                        + stagingTables.typeOf(staging, column) + (vendor == Vendor.MYSQL ? " NULL" : ""));
            }
        }
        return statements;
    }

    /** For PostgreSQL, between the removal of the old rows and the arrival of the new. */
    List<String> inPostgres() throws SQLException {
        List<String> statements = new ArrayList<>();
        String constraint = session.sql.one(
                "SELECT conname FROM pg_constraint WHERE conrelid = ?::regclass AND contype = 'p'",
                table.name.sql(vendor));
        if (staged.rekeys() && !constraint.isEmpty()) {
            statements.add(alter + "DROP CONSTRAINT " + vendor.quote(constraint));
            table.primaryKey.forEach(
                    column -> statements.add(alter + "ALTER " + vendor.quote(column) + " DROP NOT NULL"));
        }
        for (Column column : retyped()) {
            statements.add(alter
                    + "ALTER %s TYPE %s USING %1$s::text::%2$s"
                            .formatted(
                                    vendor.quote(column.name()), column.type().text()));
        }
        return statements;
    }

    /** Once the table has its new rows. */
    List<String> addKey() {
        return !staged.rekeys() || staged.key().isEmpty()
                ? List.of()
                : List.of(
                        staged.mayRepeatKey()
                                ? Drift.index(vendor, table.name, staged.key())
                                : alter + "ADD PRIMARY KEY (" + vendor.quote(staged.key()) + ")");
    }

    /** MySQL cannot alter a table within a transaction. It first makes the table hold both the old rows and the new. */
    List<String> loosenInMySql() throws SQLException {
        Map<String, String> clauses = new LinkedHashMap<>();
        if (staged.rekeys() && !table.primaryKey.isEmpty()) {
            clauses.put("", "DROP PRIMARY KEY");
            for (String key : table.primaryKey) {
                clauses.put(
                        key,
                        "MODIFY " + vendor.quote(key) + " "
                                + stagingTables.typeOf(table, requireNonNull(table.named(key))) + " NULL");
            }
        }
        for (Column column : retyped()) {
            Column old = requireNonNull(table.named(column.name()));
            String both = holderOfBoth(old, column);
            if (!both.equalsIgnoreCase(old.type().text())) {
                clauses.put(
                        column.name(),
                        "MODIFY " + vendor.quote(column.name()) + " " + both
                                + (staged.rekeys() && old.isKey() ? " NULL" : nullability(old)));
            }
        }
        return clauses.isEmpty() ? List.of() : List.of(alter + String.join(", ", clauses.values()));
    }

    /** After the commit, the table takes the staging table's types and key. */
    List<String> tightenInMySql() throws SQLException {
        List<String> statements = new ArrayList<>();
        for (Column column : retyped()) {
            statements.add(alter + "MODIFY " + vendor.quote(column.name()) + " " + stagingTables.typeOf(staging, column)
                    + nullability(requireNonNull(table.named(column.name()))));
        }
        if (table.primaryKey.isEmpty() && !session.hasIndex(table.name, staged.key())) {
            statements.addAll(addKey());
        }
        return statements;
    }

    /** SQLite can alter neither a type nor a key, so the staging table takes the table's place, with its indexes and triggers. */
    List<String> rebuildInSqlite() throws SQLException {
        String definition = session.sql.one(
                "SELECT sql FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE", table.name.table());
        if (CONSTRAINTS.matcher(definition.replaceAll("\"[^\"]*\"", "")).find()) {
            throw new RecordFault(
                    "JDBC_308",
                    "SQLite cannot change the key or a column type of " + table.name
                            + " and keep its constraints. Make the table again with the source's key and types.");
        }
        List<String> statements = new ArrayList<>(List.of(
                "PRAGMA legacy_alter_table = ON",
                "DROP TABLE " + table.name.sql(vendor),
                "ALTER TABLE " + staging.name.sql(vendor) + " RENAME TO " + table.name.sql(vendor),
                "PRAGMA legacy_alter_table = OFF"));
        statements.addAll(session.sql.column(
                "SELECT sql FROM sqlite_master WHERE type <> 'table' AND tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL",
                table.name.table()));
        return statements;
    }

    /** A key column cannot be of a long type, and its values are short. */
    private String holderOfBoth(Column old, Column now) {
        SqlType was = old.type();
        SqlType type = now.type();
        if (was.kind() == type.kind() && was.kind() != SqlType.SqlKind.OTHER && Widening.of(type, was) == null) {
            return type.text();
        }
        boolean isBinary = Stream.of(was, type)
                .anyMatch(each ->
                        each.kind() == SqlType.SqlKind.BYTES || each.text().startsWith("bit"));
        boolean staysKey = old.isKey() && !staged.rekeys();
        return isBinary ? (staysKey ? "varbinary(255)" : "longblob") : staysKey ? "varchar(255)" : "longtext";
    }

    private String nullability(Column column) throws SQLException {
        return stagingTables.describe(table, column, "IS_NULLABLE").equals("NO") ? " NOT NULL" : " NULL";
    }
}
