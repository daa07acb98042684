package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.RecordFault;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tries MySQL's DDL on an empty, temporary copy of its table. The real DDL runs between two attempts of the flow, where a
 * refusal cannot be laid to a record and would leave the table half altered.
 */
final class WriteRehearsal {
    /** The server's codes for a key that is too long, too many columns, and a row that is too large. */
    private static final Set<Integer> LIMITS = Set.of(1071, 1117, 1118);

    private WriteRehearsal() {}

    /** Fails the record if {@link Drift#plan}'s statements pass a limit. The copy lasts until {@code apart} is closed. */
    static void requireFit(SqlSession apart, TableName table, List<String> statements) {
        String real = table.sql(Vendor.MYSQL);
        String copy = new TableName(table.schema(), "headrace_rehearsal").sql(Vendor.MYSQL);
        String create = "CREATE TABLE " + real;
        String alter = "ALTER TABLE " + real;
        try {
            apart.execute("SET lock_wait_timeout = 30");
            if (statements.get(0).startsWith(create)) {
                Drift.makeSchema(apart, table);
                apart.execute(
                        "CREATE TEMPORARY TABLE " + copy + statements.get(0).substring(create.length()));
            } else {
                apart.execute("CREATE TEMPORARY TABLE " + copy + " LIKE " + real);
                apart.execute(statements.stream()
                        .map(statement -> statement.substring(alter.length()))
                        .collect(Collectors.joining(",", "ALTER TABLE " + copy, "")));
            }
        } catch (SQLException e) {
            // Any other failure, such as a lack of the right to make the copy, is for the real DDL to meet or not.
            if (LIMITS.contains(e.getErrorCode())) {
                throw new RecordFault(
                        "JDBC_308",
                        "The table " + table + " cannot be made to fit the record: " + Database.describe(e));
            }
        }
    }
}
