package io.headrace.plugins.jdbc.writing;

import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;
import java.util.regex.Pattern;

/** A type in a database's own words. Words that came with a record are used only if they are among those known here. */
final class TypeNames {
    static final int MYSQL_DIGITS = 65;
    static final int MYSQL_PLACES = 30;

    /** MySQL counts a varchar's most bytes against a row's 64 KiB, and allows a key 3,072 bytes. */
    private static final int MAX_VARCHAR = 768;

    private static final int KEY_VARCHAR = 255;
    private static final int MAX_POSTGRES_DIGITS = 1000;
    private static final String SIZE = "(\\(\\d{1,8}(,-?\\d{1,4})?\\))?";
    private static final Pattern POSTGRES = Pattern.compile(
            "(boolean|smallint|integer|bigint|numeric|real|double precision|money|text|character|character varying|bpchar|bytea|bit|bit varying"
                    + "|date|time|timestamp|interval|uuid|json|jsonb|xml|inet|cidr|macaddr8?|point|line|lseg|box|path|polygon|circle|tsvector|tsquery|oid|pg_lsn|(int[48]|num|ts|tstz|date)(multi)?range)"
                    + SIZE + "( with(out)? time zone)?(\\[])?");
    private static final Pattern MYSQL = Pattern.compile(
            "((tiny|small|medium|big)?int|decimal|float|double|bit|year|date|time|datetime|timestamp|json|uuid|inet[46]|geometry|(multi)?(point|linestring|polygon)|char|binary|(tiny|medium|long)?(text|blob))"
                    + SIZE + "( unsigned)?");

    private TypeNames() {}

    static String of(SqlType type, Vendor vendor, boolean isKey) {
        boolean isOwn = type.vendor() == vendor;
        return switch (vendor) {
            case POSTGRESQL -> isOwn && POSTGRES.matcher(type.text()).matches() ? type.text() : postgres(type);
            case MYSQL ->
                isOwn
                                && MYSQL.matcher(type.text()).matches()
                                && !(isKey && type.text().matches(".*(text|blob)"))
                        ? type.text()
                        : mySql(type, isKey);
            case SQLITE, OTHER -> sqlite(type);
        };
    }

    private static String postgres(SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "boolean";
            case INTEGER ->
                type.size() < Short.SIZE
                        ? "smallint"
                        : type.size() < Integer.SIZE ? "integer" : type.size() < Long.SIZE ? "bigint" : "numeric(20,0)";
            case DECIMAL ->
                type.size() == 0 || type.size() > MAX_POSTGRES_DIGITS
                        ? "numeric"
                        : "numeric(" + type.size() + "," + type.scale() + ")";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case TEXT ->
                type.size() == 0 || type.size() >= 0xFFFF
                        ? "character varying"
                        : "character varying(" + type.size() + ")";
            case BYTES -> "bytea";
            case DATE -> "date";
            // MySQL's time runs from -838 to 838 hours.
            case TIME -> type.vendor() == Vendor.MYSQL ? "interval" : "time without time zone";
            case DATETIME -> "timestamp without time zone";
            case ZONED -> "timestamp with time zone";
            case JSON -> "jsonb";
            case ARRAY, OTHER -> "text";
        };
    }

    private static String mySql(SqlType type, boolean isKey) {
        int length = type.size() > 0 && type.size() <= MAX_VARCHAR ? type.size() : isKey ? KEY_VARCHAR : 0;
        return switch (type.kind()) {
            case BOOLEAN -> "tinyint(1)";
            case INTEGER ->
                type.size() < Short.SIZE
                        ? "smallint"
                        : type.size() < Integer.SIZE
                                ? "int"
                                : type.size() < Long.SIZE
                                        ? "bigint"
                                        : type.scale() == SqlType.UNSIGNED ? "bigint unsigned" : "decimal(20,0)";
            case DECIMAL ->
                type.size() == 0 || type.size() > MYSQL_DIGITS || type.scale() > MYSQL_PLACES || type.scale() < 0
                        ? "decimal(" + MYSQL_DIGITS + "," + MYSQL_PLACES + ")"
                        : "decimal(" + type.size() + "," + type.scale() + ")";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case BYTES -> length == 0 ? "longblob" : "varbinary(" + length + ")";
            case DATE -> "date";
            case TIME -> "time(6)";
            case DATETIME, ZONED -> "datetime(6)";
            case JSON -> "json";
            case TEXT, ARRAY, OTHER -> length == 0 ? "longtext" : "varchar(" + length + ")";
        };
    }

    /** A decimal is text, since any numeric column would make a double of it. */
    private static String sqlite(SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN, INTEGER -> type.size() < Long.SIZE ? "BIGINT" : "TEXT";
            case FLOAT, DOUBLE -> "REAL";
            case BYTES -> "BLOB";
            default -> "TEXT";
        };
    }
}
