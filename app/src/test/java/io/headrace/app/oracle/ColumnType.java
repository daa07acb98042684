package io.headrace.app.oracle;

import java.util.stream.Stream;

/** The types that the generator gives to columns, with their names in each dialect. */
enum ColumnType {
    SMALLINT("smallint", "smallint"),
    INT("integer", "int"),
    BIGINT("bigint", "bigint"),
    DECIMAL("numeric(24,3)", "decimal(24,3)"),
    VARCHAR("character varying(60)", "varchar(60)"),
    /** Often long enough for PostgreSQL to store it out of line. */
    TEXT("text", "mediumtext"),
    BYTES("bytea", "varbinary(40)"),
    BOOLEAN("boolean", "tinyint(1)"),
    DATE("date", "date"),
    TIMESTAMP("timestamp(6) without time zone", "datetime(6)"),
    INSTANT("timestamp(6) with time zone", "timestamp(6)"),
    ENUM("mood", "enum('low','mid','high')");

    private final String postgres;
    private final String mysql;

    ColumnType(String postgres, String mysql) {
        this.postgres = postgres;
        this.mysql = mysql;
    }

    String sql(boolean isPostgres) {
        return isPostgres ? postgres : mysql;
    }

    /** The type that a catalog's text stands for, whatever its length or precision. */
    static ColumnType of(String declared, boolean isPostgres) {
        return Stream.of(values())
                .filter(type -> bare(type.sql(isPostgres)).equals(bare(declared)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No step declares the type " + declared));
    }

    private static String bare(String declared) {
        return declared.replaceFirst("\\(.*\\)", "");
    }
}
