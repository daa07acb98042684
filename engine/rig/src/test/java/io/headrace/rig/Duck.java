package io.headrace.rig;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;

/** DuckDB, as a reader and writer of Parquet that is not ours. It is kept from fetching extensions. */
public final class Duck {
    private Duck() {}

    /** Each row's columns as text, with bars between them. */
    public static List<String> query(String sql) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        try (java.sql.Connection database = DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement statement = database.createStatement()) {
            statement.execute("SET TimeZone = 'UTC'");
            List<String> rows = new ArrayList<>();
            if (statement.execute(sql)) {
                ResultSet result = statement.getResultSet();
                while (result.next()) {
                    StringJoiner row = new StringJoiner("|");
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.add(result.getString(i));
                    }
                    rows.add(row.toString());
                }
            }
            return rows;
        }
    }

    public static List<String> types(Path parquet) throws SQLException {
        return query("SELECT column_name, column_type FROM (DESCRIBE FROM '" + parquet + "')");
    }
}
