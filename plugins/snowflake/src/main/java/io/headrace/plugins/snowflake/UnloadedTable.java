package io.headrace.plugins.snowflake;

import io.headrace.kit.remote.Remote;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table, and the query that unloads it.
 *
 * @param selections one SQL expression for each column
 */
record UnloadedTable(TableName name, List<String> selections) {
    private static final String COLUMNS = "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE, DATETIME_PRECISION"
            + " FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA <> 'INFORMATION_SCHEMA'"
            + " ORDER BY TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION";

    /** A Parquet file from Snowflake keeps this many digits of a second. */
    private static final int PARQUET_DIGITS = 3;

    private static final String DATE_AND_TIME = "YYYY-MM-DD\"T\"HH24:MI:SS.FF9";

    /** The tables that the patterns name. A pattern without a schema is for PUBLIC. */
    static List<UnloadedTable> find(Connection connection, List<TablePattern> patterns)
            throws SQLException, IOException {
        Map<TableName, List<String>> all = new LinkedHashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet columns = statement.executeQuery(COLUMNS)) {
            while (columns.next()) {
                all.computeIfAbsent(
                                new TableName(columns.getString(1), columns.getString(2)), unused -> new ArrayList<>())
                        .add(select(Vendor.OTHER.quote(columns.getString(3)), columns.getString(4), columns.getInt(5)));
            }
        }
        Optional<String> unmatched = TablePattern.unmatched(patterns, List.copyOf(all.keySet()), "PUBLIC");
        if (unmatched.isPresent()) {
            throw new Remote.Trouble(unmatched.get());
        }
        return all.entrySet().stream()
                .filter(table -> TablePattern.matches(patterns, table.getKey(), "PUBLIC"))
                .map(table -> new UnloadedTable(table.getKey(), table.getValue()))
                .toList();
    }

    /** HEADER keeps the columns' names, which would otherwise be _COL_0 and so on. */
    String copyInto(String location) {
        return "COPY INTO " + location + " FROM (SELECT " + String.join(", ", selections) + " FROM "
                + name.sql(Vendor.OTHER) + ") FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE";
    }

    /** Snowflake refuses to unload a zoned time to Parquet, and would cut digits off a fine one. Those go as text. */
    private static String select(String column, String type, int digits) {
        String format = switch (type) {
            case "TIMESTAMP_TZ", "TIMESTAMP_LTZ" -> DATE_AND_TIME + "TZH:TZM";
            case "TIMESTAMP_NTZ" -> digits > PARQUET_DIGITS ? DATE_AND_TIME : null;
            case "TIME" -> digits > PARQUET_DIGITS ? "HH24:MI:SS.FF9" : null;
            default -> null;
        };
        return format == null ? column : "TO_VARCHAR(" + column + ", '" + format + "') AS " + column;
    }
}
