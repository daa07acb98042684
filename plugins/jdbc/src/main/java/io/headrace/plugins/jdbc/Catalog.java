package io.headrace.plugins.jdbc;

import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Asks PostgreSQL, MySQL or SQLite about its tables. */
public final class Catalog {
    private static final String POSTGRES_COLUMNS = """
            SELECT attname, format_type(atttypid, atttypmod), (attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]))::int, (attgenerated <> '')::int
            FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            LEFT JOIN pg_index ON indrelid = attrelid AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END
            WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";
    private static final String MYSQL_COLUMNS = """
            SELECT COLUMN_NAME, COLUMN_TYPE, COLUMN_KEY = 'PRI', EXTRA REGEXP '(VIRTUAL|STORED) GENERATED' FROM information_schema.COLUMNS
            WHERE TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""";

    /** Opens a trigger's entry in {@link #reactions}. */
    public static final String TRIGGER = "trigger ";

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
        Map<TableName, List<TableName>> parents = parents(session, tables);
        Set<TableName> left = new HashSet<>(tables);
        List<TableName> ordered = new ArrayList<>();
        tables.forEach(table -> visit(table, parents, left, ordered));
        return ordered;
    }

    /** For each table with foreign keys, the tables that it references. A partition's keys count as its table's. In MySQL, only the databases of {@code near} are read. */
    public static Map<TableName, List<TableName>> parents(SqlSession session, Collection<TableName> near)
            throws SQLException {
        String references = switch (session.vendor) {
            case MYSQL ->
                "SELECT TABLE_SCHEMA, TABLE_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL AND TABLE_SCHEMA = ?";
            case POSTGRESQL -> """
                  SELECT cs.nspname, c.relname, ps.nspname, p.relname FROM pg_constraint
                  JOIN pg_class c ON c.oid = coalesce(pg_partition_root(conrelid), conrelid) JOIN pg_namespace cs ON cs.oid = c.relnamespace
                  JOIN pg_class p ON p.oid = coalesce(pg_partition_root(confrelid), confrelid) JOIN pg_namespace ps ON ps.oid = p.relnamespace""";
            case SQLITE, OTHER ->
                "SELECT '', t.name, '', k.\"table\" FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'";
        };
        Map<TableName, List<TableName>> parents = new HashMap<>();
        for (List<String> row : rows(session, references, near)) {
            parents.computeIfAbsent(new TableName(row.get(0), row.get(1)), unused -> new ArrayList<>())
                    .add(new TableName(row.get(2), row.get(3)));
        }
        return parents;
    }

    /** For each table, what a change of it sets off: {@code trigger NAME}, and {@code child TABLE} for a foreign key. */
    public static Map<TableName, Set<String>> reactions(SqlSession session, Collection<TableName> near)
            throws SQLException {
        String triggers = switch (session.vendor) {
            case MYSQL ->
                "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, TRIGGER_NAME FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ?";
            case POSTGRESQL -> """
                  SELECT nspname, relname, tgname FROM pg_trigger
                  JOIN pg_class c ON c.oid = coalesce(pg_partition_root(tgrelid), tgrelid) JOIN pg_namespace n ON n.oid = relnamespace
                  WHERE NOT tgisinternal AND tgenabled = 'O'""";
            case SQLITE, OTHER -> "SELECT '', tbl_name, name FROM sqlite_master WHERE type = 'trigger'";
        };
        Map<TableName, Set<String>> reactions = new HashMap<>();
        for (List<String> row : rows(session, triggers, near)) {
            reactions
                    .computeIfAbsent(new TableName(row.get(0), row.get(1)), unused -> new TreeSet<>())
                    .add(TRIGGER + row.get(2));
        }
        parents(session, near)
                .forEach((child, parents) -> parents.forEach(parent -> reactions
                        .computeIfAbsent(parent, unused -> new TreeSet<>())
                        .add("child " + child.table())));
        return reactions;
    }

    /** MySQL would otherwise open every table of the server, and wait for any that is locked. */
    private static List<List<String>> rows(SqlSession session, String query, Collection<TableName> near)
            throws SQLException {
        if (session.vendor != Vendor.MYSQL) {
            return session.rows(query);
        }
        List<List<String>> rows = new ArrayList<>();
        for (String schema : near.stream().map(TableName::schema).distinct().toList()) {
            rows.addAll(session.rows(query, schema));
        }
        return rows;
    }

    private static void visit(
            TableName table, Map<TableName, List<TableName>> parents, Set<TableName> left, List<TableName> ordered) {
        if (left.remove(table)) {
            parents.getOrDefault(table, List.of()).forEach(parent -> visit(parent, parents, left, ordered));
            ordered.add(table);
        }
    }
}
