package io.headrace.kit.record;

import io.headrace.engine.io.Documents;
import java.sql.JDBCType;
import java.util.Map;

/** The names of the attributes that say which table a record is of. */
public final class TableAttributes {
    public static final String DATABASE = "jdbc.database";
    public static final String SCHEMA = "jdbc.schema";
    public static final String TABLE = "jdbc.tables";
    public static final String VENDOR = "jdbc.vendor";

    /** A JSON object with a member for each key column. */
    public static final String KEY = "jdbc.primaryKeySpecification";

    /** {@code true} if two rows may have the same key until their transaction ends. */
    public static final String KEY_DEFERRABLE = "jdbc.primaryKeyDeferrable";

    /** A JSON object of each column's type, in the words of the vendor. */
    public static final String TYPES = "jdbc.columnTypes";

    /** Then a key column's name. An update has these for every key column. */
    public static final String KEY_BEFORE = "jdbc.primaryKey.before.";

    public static final String KEY_AFTER = "jdbc.primaryKey.after.";

    /** The field attribute that a {@code mask} stage sets on each column of a change that it has changed. */
    public static final String MASKED = "masked";

    private TableAttributes() {}

    /** A key column's member of {@link #KEY}. {@code jdbcType} is a number of {@code java.sql.Types}. */
    public static Map<String, Object> keyColumn(int jdbcType, int precision, int scale, boolean signed) {
        return Documents.object(
                "type",
                jdbcType,
                "datatype",
                JDBCType.valueOf(jdbcType).name(),
                "size",
                precision,
                "precision",
                precision,
                "scale",
                scale,
                "signed",
                signed,
                "currency",
                false);
    }
}
