package io.headrace.plugins.jdbc.writing;

import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A table of the target as it was when last looked at. One that does not exist has no columns. */
final class TargetTable {
    private static final AtomicLong LOOKS = new AtomicLong();

    final TableName name;
    final List<Column> columns;
    final List<String> primaryKey;
    final Vendor vendor;

    /** The table's name in SQL. The comment keeps a driver from reusing a statement that was prepared for older column types. */
    final String sql;

    /** The source's column types that the table is known to cover, compared by identity. */
    @Nullable
    Map<String, SqlType> covers;

    private final Map<String, Column> exact = new HashMap<>();
    private final Map<String, Column> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    TargetTable(SqlSession session, TableName name) throws SQLException {
        this.name = name;
        this.vendor = session.vendor;
        this.columns = Catalog.columns(session, name);
        this.primaryKey =
                columns.stream().filter(Column::isKey).map(Column::name).toList();
        this.sql = name.sql(vendor) + " /* " + LOOKS.incrementAndGet() + " */";
        columns.forEach(column -> exact.put(column.name(), column));
        anyCase.putAll(exact);
    }

    boolean exists() {
        return !columns.isEmpty();
    }

    /** The column for one of a row's fields. Case matters only where another field has that column's very name. */
    @Nullable
    Column column(String field, Map<String, Datum> row) {
        Column found = exact.get(field);
        if (found != null) {
            return found;
        }
        found = anyCase.get(field);
        return found == null || row.containsKey(found.name()) ? null : found;
    }

    /** The column with exactly this name. */
    @Nullable
    Column named(String column) {
        return exact.get(column);
    }
}
