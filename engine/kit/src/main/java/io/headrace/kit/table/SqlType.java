package io.headrace.kit.table;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.value.FieldType;
import io.headrace.kit.record.TableAttributes;
import java.math.BigInteger;
import java.sql.Types;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's type, in terms that the databases share.
 *
 * @param size an integer's bits without its sign, a decimal's digits, a string's length or a time's decimal places; for a decimal or a string, 0 is any
 * @param scale a decimal's places, or {@link #UNSIGNED} for such an integer
 * @param text the vendor's own words for it, or nothing if it has no vendor
 */
public record SqlType(SqlKind kind, int size, int scale, Vendor vendor, String text) {
    public static final int UNSIGNED = 1;
    public static final int MICROS = 6;
    private static final Pattern FORM = Pattern.compile(
            "([a-z_\\d ]+?) ?(?:\\((\\d{1,9})(?:, ?(-?\\d{1,4}))?\\))?( unsigned)?(?: zerofill)?( with(?:out)? time zone)?(?: /\\*.*)?");

    /** What a column holds. */
    public enum SqlKind {
        BOOLEAN,
        INTEGER,
        DECIMAL,
        FLOAT,
        DOUBLE,
        TEXT,
        BYTES,
        DATE,
        TIME,
        DATETIME,
        ZONED,
        JSON,
        ARRAY,
        /** The server reads it from text. */
        OTHER
    }

    public static SqlType of(SqlKind kind, int size, int scale) {
        return new SqlType(kind, size, scale, Vendor.OTHER, "");
    }

    public static SqlType parse(String text, Vendor vendor) {
        String lower = text.toLowerCase(Locale.ROOT);
        Matcher form = FORM.matcher(lower);
        SqlType type = vendor == Vendor.SQLITE
                ? byAffinity(lower)
                : !form.matches()
                        ? of(lower.endsWith("[]") ? SqlKind.ARRAY : SqlKind.OTHER, 0, 0)
                        : byName(form, vendor == Vendor.MYSQL);
        return new SqlType(type.kind, type.size, type.scale, vendor, text);
    }

    /** The type of the fields that are read from such a column. */
    public FieldType fieldType() {
        return switch (kind) {
            case BOOLEAN -> FieldType.BOOLEAN;
            case INTEGER ->
                size < Integer.SIZE ? FieldType.INTEGER : size < Long.SIZE ? FieldType.LONG : FieldType.DECIMAL;
            case DECIMAL -> FieldType.DECIMAL;
            case FLOAT -> FieldType.FLOAT;
            case DOUBLE -> FieldType.DOUBLE;
            case BYTES -> FieldType.BYTE_ARRAY;
            case DATE -> FieldType.DATE;
            case TIME -> FieldType.TIME;
            case DATETIME -> FieldType.DATETIME;
            case ZONED -> FieldType.ZONED_DATETIME;
            case TEXT, JSON, ARRAY, OTHER -> FieldType.STRING;
        };
    }

    /** The type's number in {@link Types}. */
    public int jdbcType() {
        return switch (kind) {
            case BOOLEAN -> Types.BOOLEAN;
            case INTEGER -> size < Short.SIZE ? Types.SMALLINT : size < Integer.SIZE ? Types.INTEGER : Types.BIGINT;
            case DECIMAL -> Types.NUMERIC;
            case FLOAT -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case TEXT -> Types.VARCHAR;
            case BYTES -> Types.BINARY;
            case DATE -> Types.DATE;
            case TIME -> Types.TIME;
            case DATETIME -> Types.TIMESTAMP;
            case ZONED -> Types.TIMESTAMP_WITH_TIMEZONE;
            case ARRAY -> Types.ARRAY;
            case JSON, OTHER -> Types.OTHER;
        };
    }

    /** The most digits that an integer can have. For any other kind, the size. */
    public int precision() {
        return kind == SqlKind.INTEGER
                ? BigInteger.ONE.shiftLeft(size).toString().length()
                : size;
    }

    public int places() {
        return kind == SqlKind.DECIMAL ? scale : 0;
    }

    /** Describes a key column of this type, for {@code jdbc.primaryKeySpecification}. */
    public Map<String, Object> asKey() {
        return TableAttributes.keyColumn(
                jdbcType(),
                precision(),
                places(),
                kind == SqlKind.DECIMAL || (kind == SqlKind.INTEGER && scale != UNSIGNED));
    }

    @Override
    public String toString() {
        return text.isEmpty() ? kind.name().toLowerCase(Locale.ROOT) : text;
    }

    /** A SQLite column takes any value, so only text and blob columns get a kind of their own. */
    private static SqlType byAffinity(String name) {
        if (name.contains("int")) {
            return of(SqlKind.OTHER, 0, 0);
        }
        boolean isText = name.matches(".*(char|clob|text).*");
        return of(isText ? SqlKind.TEXT : name.contains("blob") ? SqlKind.BYTES : SqlKind.OTHER, 0, 0);
    }

    private static SqlType byName(Matcher form, boolean isMySql) {
        int size = Integer.parseInt(requireNonNullElse(form.group(2), "0"));
        int places = form.group(2) == null && !isMySql ? MICROS : size;
        int unsigned = form.group(4) == null ? 0 : UNSIGNED;
        boolean hasZone = " with time zone".equals(form.group(5));
        SqlKind textOrBytes = form.group(1).endsWith("text") ? SqlKind.TEXT : SqlKind.BYTES;
        return switch (form.group(1)) {
            case "boolean" -> of(SqlKind.BOOLEAN, 0, 0);
            case "tinyint" -> of(SqlKind.INTEGER, 7 + unsigned, unsigned);
            case "smallint", "year" -> of(SqlKind.INTEGER, 15 + unsigned, unsigned);
            case "mediumint" -> of(SqlKind.INTEGER, 23 + unsigned, unsigned);
            case "int", "integer" -> of(SqlKind.INTEGER, 31 + unsigned, unsigned);
            case "bigint" -> of(SqlKind.INTEGER, 63 + unsigned, unsigned);
            case "bit" -> isMySql ? of(SqlKind.INTEGER, Math.max(1, size), UNSIGNED) : of(SqlKind.OTHER, 0, 0);
            case "numeric", "decimal" ->
                of(SqlKind.DECIMAL, size, Integer.parseInt(requireNonNullElse(form.group(3), "0")));
            case "real", "float" -> of(SqlKind.FLOAT, 0, 0);
            case "double", "double precision" -> of(SqlKind.DOUBLE, 0, 0);
            case "character varying", "character", "varchar", "char", "longtext" -> of(SqlKind.TEXT, size, 0);
            case "tinytext", "tinyblob" -> of(textOrBytes, isMySql ? 0xFF : 0, 0);
            case "text", "blob" -> of(textOrBytes, isMySql ? 0xFFFF : 0, 0);
            case "mediumtext", "mediumblob" -> of(textOrBytes, isMySql ? 0xFF_FFFF : 0, 0);
            case "bytea", "binary", "varbinary", "longblob" -> of(SqlKind.BYTES, size, 0);
            case "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geometrycollection",
                    "geomcollection",
                    "vector" -> of(isMySql ? SqlKind.BYTES : SqlKind.OTHER, 0, 0);
            case "date" -> of(SqlKind.DATE, 0, 0);
            case "time" -> hasZone ? of(SqlKind.OTHER, 0, 0) : of(SqlKind.TIME, places, 0);
            case "datetime" -> of(SqlKind.DATETIME, places, 0);
            case "timestamp" -> of(hasZone || isMySql ? SqlKind.ZONED : SqlKind.DATETIME, places, 0);
            case "json", "jsonb" -> of(SqlKind.JSON, 0, 0);
            default -> of(SqlKind.OTHER, 0, 0);
        };
    }
}
