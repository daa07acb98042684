package io.headrace.plugins.debezium.embedded;

import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.debezium.Connector;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;

/**
 * Names an SQL type that holds a column's values, so that a target can create the column. It is in MySQL's words for
 * MySQL and MariaDB, and in PostgreSQL's for all others.
 */
final class ColumnTypes {
    /** A longer limit stands for none, as in SQL Server's {@code varchar(max)}. */
    private static final int MAX_VARCHAR = 65_535;

    private ColumnTypes() {}

    static SqlType of(Connector connector, Schema schema) {
        return SqlType.parse(words(connector, schema), Vendor.named(connector.vendor));
    }

    /** The last word of the schema's name, such as {@code MicroTimestamp}, or an empty string. */
    static String logicalName(Schema schema) {
        String name = schema.name();
        return name == null ? "" : name.substring(name.lastIndexOf('.') + 1);
    }

    /** The database's own name for the type, in capitals. */
    static String sourceType(Schema schema) {
        return parameter(schema, "__debezium.source.column.type");
    }

    static String parameter(Schema schema, String name) {
        Map<String, String> parameters = schema.parameters();
        return parameters == null ? "" : parameters.getOrDefault(name, "");
    }

    /** Debezium gives the text of a PostgreSQL type that it does not know as bytes. */
    static boolean isTextAsBytes(Connector connector, Schema schema) {
        return connector == Connector.POSTGRESQL
                && schema.type() == Schema.Type.BYTES
                && schema.name() == null
                && !sourceType(schema).matches("BYTEA|");
    }

    private static String words(Connector connector, Schema schema) {
        boolean isMySql = connector.readsBinlog();
        return switch (logicalName(schema)) {
            case "Decimal" -> decimal(schema, isMySql);
            case "VariableScaleDecimal" -> "numeric";
            case "Date" -> "date";
            case "Time", "MicroTime", "NanoTime" -> "time(6)";
            case "Timestamp", "MicroTimestamp", "NanoTimestamp" -> isMySql ? "datetime(6)" : "timestamp(6)";
            case "ZonedTimestamp" -> isMySql ? "timestamp(6)" : "timestamp(6) with time zone";
            case "Json" -> sourceType(schema).equals("JSONB") ? "jsonb" : "json";
            case "Uuid" -> "uuid";
            case "Bits" -> isMySql ? "bit(" + parameter(schema, "length") + ")" : "text";
            default -> primitive(connector, schema);
        };
    }

    private static String decimal(Schema schema, boolean isMySql) {
        String precision = parameter(schema, "connect.decimal.precision");
        String scale = parameter(schema, "scale");
        if (precision.matches("[1-9]\\d{0,2}") && scale.matches("\\d{1,3}")) {
            return (isMySql ? "decimal(" : "numeric(") + precision + "," + scale + ")";
        }
        return sourceType(schema).startsWith("BIGINT UNSIGNED") || isMySql ? "bigint unsigned" : "numeric";
    }

    private static String primitive(Connector connector, Schema schema) {
        boolean isMySql = connector.readsBinlog();
        String text = isMySql ? "longtext" : "text";
        return switch (schema.type()) {
            case BOOLEAN -> isMySql ? "tinyint" : "boolean";
            case INT8, INT16 -> "smallint";
            case INT32 -> "integer";
            case INT64 -> "bigint";
            case FLOAT32 -> isMySql ? "float" : "real";
            case FLOAT64 -> isMySql ? "double" : "double precision";
            case BYTES ->
                isTextAsBytes(connector, schema)
                        ? text
                        : isMySql ? sized("varbinary", "BINARY", "longblob", schema) : "bytea";
            case STRING -> sized("varchar", "CHAR", text, schema);
            case ARRAY -> connector == Connector.POSTGRESQL ? words(connector, schema.valueSchema()) + "[]" : text;
            case MAP, STRUCT -> text;
        };
    }

    private static String sized(String limited, String sourceWord, String unlimited, Schema schema) {
        String length = parameter(schema, "__debezium.source.column.length");
        boolean isLimited = sourceType(schema).contains(sourceWord)
                && length.matches("[1-9]\\d{0,4}")
                && Integer.parseInt(length) <= MAX_VARCHAR;
        return isLimited ? limited + "(" + length + ")" : unlimited;
    }
}
