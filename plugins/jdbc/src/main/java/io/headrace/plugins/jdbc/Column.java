package io.headrace.plugins.jdbc;

import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;

/** One column of a table. */
public record Column(String name, SqlType type, boolean isKey, boolean isGenerated) {
    /** What to select in MySQL for the exact value. The server would round a float's text, and the driver refuse a zero date. */
    public String mySqlValue() {
        String quoted = Vendor.MYSQL.quote(name);
        return switch (type.kind()) {
            case FLOAT, DOUBLE -> quoted + " * 1e0";
            case INTEGER -> quoted + " + 0";
            case DATE, TIME, DATETIME, ZONED -> "CAST(" + quoted + " AS CHAR)";
            case BYTES -> "CAST(" + quoted + " AS BINARY)";
            default -> quoted;
        };
    }
}
