package io.headrace.plugins.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Asks PostgreSQL, MySQL or SQLite about its tables. */
public final class Catalog {
    private static final String POSTGRES_COLUMNS = """
            SELECT attname, format_type(atttypid, atttypmod), (attnum = ANY (indkey))::int, (attgenerated <> '')::int
            FROM pg_attribute LEFT JOIN pg_index ON indrelid = attrelid AND indisprimary
            WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";
    private static final String MYSQL_COLUMNS = """
            SELECT COLUMN_NAME, COLUMN_TYPE, COLUMN_KEY = 'PRI', EXTRA REGEXP '(VIRTUAL|STORED) GENERATED' FROM information_schema.COLUMNS
            WHERE TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""";

    private Catalog() {}

    /** A table that does not exist has no columns. */
    public static List<Column> columns(SqlSession session, TableName name) throws SQLException {
        List<List<String>> rows = switch (session.vendor) {
            case POSTGRESQL -> session.rows(POSTGRES_COLUMNS, name.sql(session.vendor));
            case MYSQL -> session.rows(MYSQL_COLUMNS, name.schema(), name.table());
            case SQLITE, OTHER ->
                session.rows("SELECT name, type, pk > 0, hidden > 0 FROM pragma_table_xinfo(?)", name.table());
        };
        return rows.stream()
                .map(row -> new Column(
                        row.get(0),
                        SqlType.parse(row.get(1), session.vendor),
                        row.get(2).equals("1"),
                        row.get(3).equals("1")))
                .toList();
    }

    /** Orders the tables so that each follows the tables that it references, as far as cycles allow. */
    public static List<TableName> parentsFirst(SqlSession session, List<TableName> tables) throws SQLException {
        Map<TableName, List<TableName>> parents = new HashMap<>();
        String references = session.vendor == Vendor.MYSQL
                ? "SELECT CONSTRAINT_SCHEMA, TABLE_NAME, UNIQUE_CONSTRAINT_SCHEMA, REFERENCED_TABLE_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS"
                : """
                  SELECT cs.nspname, c.relname, ps.nspname, p.relname FROM pg_constraint
                  JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace cs ON cs.oid = c.relnamespace
                  JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace ps ON ps.oid = p.relnamespace""";
        for (List<String> row : session.rows(references)) {
            parents.computeIfAbsent(new TableName(row.get(0), row.get(1)), unused -> new ArrayList<>())
                    .add(new TableName(row.get(2), row.get(3)));
        }
        Set<TableName> left = new HashSet<>(tables);
        List<TableName> ordered = new ArrayList<>();
        tables.forEach(table -> visit(table, parents, left, ordered));
        return ordered;
    }

    private static void visit(
            TableName table, Map<TableName, List<TableName>> parents, Set<TableName> left, List<TableName> ordered) {
        if (left.remove(table)) {
            parents.getOrDefault(table, List.of()).forEach(parent -> visit(parent, parents, left, ordered));
            ordered.add(table);
        }
    }
}
