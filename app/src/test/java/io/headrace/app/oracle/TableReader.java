package io.headrace.app.oracle;

import static java.util.stream.Collectors.joining;

import io.headrace.app.oracle.Table.Column;
import io.headrace.rig.Db;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads whole tables of a source or a copy with plain JDBC. */
final class TableReader implements CopyReader {
    private final Connection connection;
    private final String prefix;
    private final String mark;

    /** @param schema the schema of the tables, if the database is PostgreSQL */
    TableReader(Db db, String schema) throws SQLException {
        connection = db.connect();
        prefix = db.isPostgres() ? schema + "." : "";
        // SQLite would take a missing column's name in double quotes for a string.
        mark = db.isPostgres() ? "\"" : "`";
        if (db.isMySql()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("SET time_zone = '+00:00'");
            }
        }
    }

    @Override
    public List<Map<String, String>> rows(String table, List<Column> columns) throws SQLException {
        String names =
                columns.stream().map(column -> mark + column.name() + mark).collect(joining(", "));
        try (Statement statement = connection.createStatement();
                ResultSet result =
                        statement.executeQuery("SELECT " + names + " FROM " + prefix + mark + table + mark)) {
            List<Map<String, String>> rows = new ArrayList<>();
            while (result.next()) {
                Map<String, String> row = new LinkedHashMap<>();
                for (int i = 0; i < columns.size(); i++) {
                    row.put(
                            columns.get(i).name(),
                            Cells.read(result, i + 1, columns.get(i).type()));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
