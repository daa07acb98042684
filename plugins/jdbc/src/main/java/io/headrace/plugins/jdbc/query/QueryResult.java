package io.headrace.plugins.jdbc.query;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.SqlType.SqlKind;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.Values;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGResultSetMetaData;

/** A query's rows as records. */
public final class QueryResult {
    // Oracle's driver has its own codes for these types.
    private static final int ORACLE_BINARY_FLOAT = 100;
    private static final int ORACLE_BINARY_DOUBLE = 101;
    private static final int ORACLE_TIMESTAMP_TZ = -101;
    private static final int ORACLE_TIMESTAMP_LOCAL_TZ = -102;

    /** The scale that Oracle reports for a NUMBER without a size, and for a FLOAT. */
    private static final int ORACLE_NO_SCALE = -127;

    private final List<Column> columns = new ArrayList<>();
    private final List<byte[]> openings = new ArrayList<>();
    private final List<byte[]> steps = new ArrayList<>();
    private final ResultSet rows;
    private final Vendor vendor;

    private final boolean readsTimesAsText;

    public QueryResult(ResultSet rows, Vendor vendor) throws SQLException {
        this.rows = rows;
        this.vendor = vendor;
        this.readsTimesAsText = vendor != Vendor.OTHER
                || rows.getStatement()
                        .getConnection()
                        .getMetaData()
                        .getDatabaseProductName()
                        .equals("Snowflake");
        ResultSetMetaData meta = rows.getMetaData();
        for (int i = 1; i <= meta.getColumnCount(); i++) {
            String name = meta.getColumnLabel(i);
            if (columns.stream().anyMatch(column -> column.name().equals(name))) {
                throw new SQLException(
                        "the query has two columns called " + Names.quote(name) + ". Rename one with AS.");
            }
            columns.add(new Column(
                    name, vendor == Vendor.SQLITE ? SqlType.of(SqlKind.OTHER, 0, 0) : type(meta, i), false, false));
            openings.add(Item.opening(name, i - 1));
            steps.add(Item.step(name));
        }
    }

    /** A column by its name, in any case unless it is there as written. */
    Optional<Column> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .max(Comparator.comparing(column -> column.name().equals(name)));
    }

    /** Adds the attributes for its tables and column types. */
    void describe(String prefix, Map<String, String> attributes) throws SQLException {
        ResultSetMetaData meta = rows.getMetaData();
        Set<String> tables = new LinkedHashSet<>();
        for (int i = 1; i <= columns.size(); i++) {
            String column = prefix + columns.get(i - 1).name();
            attributes.put(column + ".jdbcType", Integer.toString(meta.getColumnType(i)));
            if (columns.get(i - 1).type().kind() == SqlKind.DECIMAL) {
                attributes.put(
                        column + ".precision",
                        Integer.toString(columns.get(i - 1).type().size()));
                attributes.put(
                        column + ".scale",
                        Integer.toString(columns.get(i - 1).type().scale()));
            }
            if (!requireNonNullElse(meta.getTableName(i), "").isEmpty() && tables.add(meta.getTableName(i))) {
                String schema = vendor == Vendor.POSTGRESQL
                        ? meta.unwrap(PGResultSetMetaData.class).getBaseSchemaName(i)
                        : vendor == Vendor.MYSQL ? meta.getCatalogName(i) : meta.getSchemaName(i);
                attributes.putIfAbsent(prefix + "schema", requireNonNullElse(schema, ""));
            }
        }
        attributes.putIfAbsent(prefix + "tables", String.join(",", tables));
    }

    /** Fills an empty item with the next row. Returns false at the end. */
    public boolean next(Item item) throws SQLException {
        if (!rows.next()) {
            return false;
        }
        item.value.append('{');
        for (int i = 0; i < columns.size(); i++) {
            item.value.append(openings.get(i), 0, openings.get(i).length);
            item.enter(0, steps.get(i));
            Values.put(value(i + 1, columns.get(i).type()), columns.get(i).type(), item);
        }
        item.value.append('}');
        return true;
    }

    private @Nullable Object value(int index, SqlType type) throws SQLException {
        if (type.fieldType().compareTo(FieldType.DATE) >= 0) {
            return readsTimesAsText ? rows.getString(index) : time(index, type.kind());
        }
        Object value = switch (type.kind()) {
            case BYTES -> rows.getBytes(index);
            case TEXT -> rows.getString(index);
            default -> rows.getObject(index);
        };
        return value == null || value instanceof Number || value instanceof Boolean || value instanceof byte[]
                ? value
                : rows.getString(index);
    }

    private @Nullable String time(int index, SqlKind kind) throws SQLException {
        if (rows.getObject(index) == null) { // Some versions of Db2's driver fail if asked to convert a null.
            return null;
        }
        Object time = switch (kind) {
            case DATE -> rows.getObject(index, LocalDate.class);
            case TIME -> rows.getObject(index, LocalTime.class);
            case ZONED -> rows.getObject(index, OffsetDateTime.class);
            default -> rows.getObject(index, LocalDateTime.class);
        };
        return time == null
                ? null
                : time instanceof LocalDateTime local
                        ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local)
                        : Trees.text(time);
    }

    static SqlType type(ResultSetMetaData meta, int index) throws SQLException {
        String name = meta.getColumnTypeName(index).toLowerCase(Locale.ROOT);
        int unsigned = meta.isSigned(index) ? 0 : SqlType.UNSIGNED;
        return name.equals("money") || name.equals("timetz")
                ? SqlType.of(SqlKind.TEXT, 0, 0)
                : switch (meta.getColumnType(index)) {
                    case Types.BOOLEAN -> SqlType.of(SqlKind.BOOLEAN, 0, 0);
                    case Types.TINYINT, Types.SMALLINT -> SqlType.of(SqlKind.INTEGER, 15, 0);
                    case Types.INTEGER -> SqlType.of(SqlKind.INTEGER, 31 + unsigned, unsigned);
                    case Types.BIGINT -> SqlType.of(SqlKind.INTEGER, 63 + unsigned, unsigned);
                    case Types.DECIMAL, Types.NUMERIC -> decimal(meta.getPrecision(index), meta.getScale(index));
                    case Types.REAL, ORACLE_BINARY_FLOAT -> SqlType.of(SqlKind.FLOAT, 0, 0);
                    case Types.FLOAT, Types.DOUBLE, ORACLE_BINARY_DOUBLE -> SqlType.of(SqlKind.DOUBLE, 0, 0);
                    case Types.CHAR,
                            Types.VARCHAR,
                            Types.LONGVARCHAR,
                            Types.CLOB,
                            Types.NCHAR,
                            Types.NVARCHAR,
                            Types.LONGNVARCHAR,
                            Types.NCLOB -> SqlType.of(SqlKind.TEXT, meta.getPrecision(index), 0);
                    case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                        SqlType.of(name.equals("uuid") ? SqlKind.TEXT : SqlKind.BYTES, 0, 0);
                    case Types.DATE -> SqlType.of(SqlKind.DATE, 0, 0);
                    case Types.TIME -> SqlType.of(SqlKind.TIME, 0, 0);
                    case Types.TIMESTAMP ->
                        SqlType.of(name.matches("timestampl?tz") ? SqlKind.ZONED : SqlKind.DATETIME, 0, 0);
                    case Types.TIMESTAMP_WITH_TIMEZONE, ORACLE_TIMESTAMP_TZ, ORACLE_TIMESTAMP_LOCAL_TZ ->
                        SqlType.of(SqlKind.ZONED, 0, 0);
                    default -> SqlType.of(name.equals("decfloat") ? SqlKind.DECIMAL : SqlKind.OTHER, 0, 0);
                };
    }

    /** A negative scale rounds to tens or hundreds, which gives a whole number of more digits. */
    private static SqlType decimal(int precision, int scale) {
        return scale == ORACLE_NO_SCALE
                ? SqlType.of(SqlKind.DECIMAL, 0, 0)
                : SqlType.of(SqlKind.DECIMAL, precision - Math.min(scale, 0), Math.max(scale, 0));
    }
}
