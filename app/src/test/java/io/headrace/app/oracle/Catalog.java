package io.headrace.app.oracle;

import io.headrace.app.oracle.Table.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads a source's tables from its catalog, so that the generator needs no model of what its DDL did. */
final class Catalog {
    private static final String POSTGRES_COLUMNS = """
            SELECT c.relname, a.attname, format_type(a.atttypid, a.atttypmod), (NOT a.attnotnull)::int,
              (a.attgenerated <> '')::int, 0,
              (SELECT string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = a.atttypid),
              (SELECT conname FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND a.attnum = ANY (conkey))
            FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
            WHERE c.relnamespace = 'public'::regnamespace AND c.relkind IN ('r', 'p') AND NOT c.relispartition
              AND a.attnum > 0 AND NOT a.attisdropped
            ORDER BY a.attnum""";
    private static final String MYSQL_COLUMNS = """
            SELECT table_name, column_name, column_type, is_nullable = 'YES', extra LIKE '%STORED GENERATED%',
              collation_name LIKE '%ci', column_type, IF(column_key = 'PRI', 'PRIMARY', NULL)
            FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position""";
    private static final Pattern LABEL = Pattern.compile("'([^']*)'");

    private Catalog() {}

    /** The tables in the order of their names. Partitions count as part of their table. */
    static List<Table> read(Connection connection, boolean isPostgres) throws SQLException {
        Map<String, List<Column>> columns = new TreeMap<>();
        Map<String, List<String>> keys = new HashMap<>();
        Map<String, String> keyNames = new HashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(isPostgres ? POSTGRES_COLUMNS : MYSQL_COLUMNS)) {
            while (row.next()) {
                String table = row.getString(1);
                List<String> labels = LABEL.matcher(String.valueOf(row.getString(7)))
                        .results()
                        .map(found -> found.group(1))
                        .toList();
                columns.computeIfAbsent(table, name -> new ArrayList<>())
                        .add(new Column(
                                row.getString(2),
                                ColumnType.of(row.getString(3), isPostgres),
                                row.getInt(4) == 1,
                                row.getInt(5) == 1,
                                row.getInt(6) == 1,
                                labels));
                if (row.getString(8) != null) {
                    keys.computeIfAbsent(table, name -> new ArrayList<>()).add(row.getString(2));
                    keyNames.put(table, row.getString(8));
                }
            }
        }
        return columns.keySet().stream()
                .map(name -> new Table(
                        name, columns.get(name), keys.getOrDefault(name, List.of()), keyNames.getOrDefault(name, "")))
                .toList();
    }
}
