package io.headrace.plugins.jdbc;

import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Tries a database with statements that only read. */
public final class DatabaseProbe {
    /** What a component tries once it is logged in. */
    @FunctionalInterface
    public interface Check {
        /** Returns what it found, to follow "logged in to PostgreSQL, and". */
        String run(SqlSession session) throws SQLException, IOException;
    }

    private DatabaseProbe() {}

    public static Optional<String> of(Database database, Check check) throws IOException {
        try (SqlSession session = database.openExisting()) {
            return Optional.of("logged in to " + session.product() + ", and " + check.run(session));
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    /** Has the database check a query's names and privileges, without reading a row. {@code columns} must be in its result. */
    public static Optional<String> ofQuery(Database database, String sql, List<String> columns) throws IOException {
        return of(database, session -> {
            // Other databases may refuse an ordered query inside another, so there the query is only described.
            boolean isRun = session.vendor != Vendor.OTHER;
            try (PreparedStatement statement =
                    session.connection.prepareStatement(isRun ? "SELECT * FROM (" + sql + "\n) q WHERE 1 = 0" : sql)) {
                ResultSetMetaData result = isRun
                        ? SqlSession.bind(
                                        statement,
                                        Collections.nCopies(
                                                statement.getParameterMetaData().getParameterCount(), null))
                                .executeQuery()
                                .getMetaData()
                        : statement.getMetaData();
                if (result == null) {
                    return "its driver cannot describe the query, which was not tried";
                }
                Set<String> labels = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
                for (int i = 1; i <= result.getColumnCount(); i++) {
                    labels.add(result.getColumnLabel(i));
                }
                if (!labels.containsAll(columns)) {
                    throw new SQLException("the result has no column " + String.join(", ", columns)
                            + " to take the offset from. Select it.");
                }
                return "the query is valid" + (isRun ? "" : ". The right to run it was not tried");
            }
        });
    }

    /** For a step that writes. {@code keepsPosition} says whether it has a row in the table of positions. */
    public static Optional<String> ofWriter(Database database, boolean keepsPosition) throws IOException {
        Optional<Path> file = database.file();
        if (file.isPresent() && Files.notExists(file.get())) {
            if (!Files.isDirectory(file.get().resolveSibling(""))) {
                throw new IOException("the folder of " + file.get() + " does not exist. Create it, or check url.");
            }
            return FolderProbes.writing(file.get().resolveSibling("")).map(unused -> file.get() + " can be created");
        }
        return of(database, session -> {
            if (isReadOnly(session)) {
                throw new SQLException("the database is read-only. Give the address of the primary server.");
            }
            if (keepsPosition
                    && session.vendor == Vendor.POSTGRESQL
                    && !session.one(
                                    "SELECT coalesce(has_table_privilege(to_regclass(?), 'UPDATE'), has_schema_privilege(current_schema(), 'CREATE'))",
                                    TablePattern.POSITIONS)
                            .equals("t")) {
                throw new SQLException("the user may neither create nor update the table " + TablePattern.POSITIONS
                        + ". Grant CREATE on the schema.");
            }
            return "it takes writes. Its tables were not tried";
        });
    }

    /** Selects no row from each table, which fails without the right to read it. */
    public static String select(SqlSession session, List<TableName> tables) throws SQLException {
        for (TableName table : tables) {
            session.rows("SELECT * FROM " + table.sql(session.vendor) + " WHERE 1 = 0");
        }
        return "can read " + tables.size() + (tables.size() == 1 ? " table" : " tables");
    }

    private static boolean isReadOnly(SqlSession session) throws SQLException {
        return switch (session.vendor) {
            case POSTGRESQL -> session.one("SHOW transaction_read_only").equals("on");
            case MYSQL -> session.one("SELECT @@read_only").matches("1|ON");
            default -> session.connection.isReadOnly();
        };
    }
}
