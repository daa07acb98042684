package io.headrace.kit.table;

import java.util.List;
import java.util.stream.Collectors;

/** The databases whose ways are known here. */
public enum Vendor {
    POSTGRESQL,
    /** MariaDB too. */
    MYSQL,
    SQLITE,
    OTHER;

    /** From a {@code jdbc.vendor} attribute. */
    public static Vendor named(String product) {
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "SQLite" -> SQLITE;
            default -> OTHER;
        };
    }

    public String quote(String name) {
        String mark = this == MYSQL ? "`" : "\"";
        return mark + name.replace(mark, mark + mark) + mark;
    }

    public String quote(List<String> names) {
        return names.stream().map(this::quote).collect(Collectors.joining(", "));
    }
}
