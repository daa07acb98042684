package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Works out the DDL that lets a table take a row: a new table, new columns, or wider types. */
final class Drift {
    private Drift() {}

    /** Whether the row may need DDL. This asks no database, and so can run for every row. */
    @SuppressWarnings("ReferenceEquality") // Comparing by identity keeps the check cheap.
    static boolean mayBeNeeded(TargetTable table, TableRow row) {
        for (Map.Entry<String, Datum> field : row.fields().entrySet()) {
            Column column = table.column(field.getKey(), row.fields());
            if (column == null
                    ? row.type(field.getKey()) != null
                    : (table.covers != row.declared() || !Binding.fits(field.getValue(), column.type()))
                            && wider(column, field.getKey(), row) != null) {
                return true;
            }
        }
        table.covers = row.fields().keySet().containsAll(row.declared().keySet()) ? row.declared() : table.covers;
        return false;
    }

    static List<String> plan(SqlSession session, TargetTable table, TableRow row) throws SQLException {
        Vendor vendor = table.vendor;
        List<String> statements = new ArrayList<>();
        List<String> definitions = new ArrayList<>();
        Set<String> added = names(table);
        for (String field : row.fields().keySet()) {
            Column column = table.column(field, row.fields());
            SqlType type = row.type(field);
            String wider = column == null ? null : wider(column, field, row);
            if (column == null && type != null) {
                requireNew(field, added, vendor);
                definitions.add(definition(
                        field, type, vendor, !table.exists() && row.keys().contains(field)));
            } else if (column != null && wider != null) {
                statements.add("ALTER TABLE " + table.name.sql(vendor)
                        + (vendor == Vendor.MYSQL
                                ? " MODIFY " + vendor.quote(column.name()) + " " + wider
                                        + restOfDefinition(session, table, column)
                                : " ALTER " + vendor.quote(column.name()) + " TYPE " + wider));
            }
        }
        if (!definitions.isEmpty() && added.size() > mostColumns(vendor)) {
            throw new RecordFault(
                    "JDBC_308",
                    "The table " + table.name + " would need " + added.size() + " columns, and this database allows "
                            + mostColumns(vendor) + ". Put the fields in a map of their own, or use a keep stage.");
        }
        if (table.exists()) {
            definitions.forEach(definition ->
                    statements.add("ALTER TABLE " + table.name.sql(vendor) + " ADD COLUMN " + definition));
        } else if (!definitions.isEmpty()) {
            statements.addAll(create(
                    session,
                    table.name,
                    definitions,
                    added.containsAll(row.keys()) ? row.keys() : List.of(),
                    row.mayRepeatKey()));
        }
        return statements;
    }

    /** The table's column names, in a set that tells names apart as the database does. */
    static Set<String> names(TargetTable table) {
        Set<String> names = noNames(table.vendor);
        table.columns.forEach(column -> names.add(column.name()));
        return names;
    }

    static Set<String> noNames(Vendor vendor) {
        return vendor == Vendor.POSTGRESQL ? new HashSet<>() : new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    }

    /** Adds a new column's name to those that a table has. */
    static void requireNew(String field, Set<String> names, Vendor vendor) {
        if (!names.add(TableRowReader.requireName(field, vendor))) {
            throw new RecordFault(
                    "JDBC_301",
                    "The field " + Names.quote(field)
                            + " differs from another only in case, which this database ignores. Rename one.");
        }
    }

    static String definition(String column, SqlType type, Vendor vendor, boolean isKey) {
        return vendor.quote(column) + " " + TypeNames.of(type, vendor, isKey)
                + (type.kind() == SqlType.SqlKind.ZONED && vendor == Vendor.MYSQL && !isKey ? " NULL" : "");
    }

    /** In MySQL, text must differ by case and by trailing spaces, or two of the source's keys would be one. */
    static List<String> create(
            SqlSession session, TableName name, List<String> definitions, List<String> key, boolean mayRepeatKey)
            throws SQLException {
        Vendor vendor = session.vendor;
        boolean isIndexApart = !key.isEmpty() && mayRepeatKey && vendor != Vendor.MYSQL;
        String create = "CREATE TABLE " + name.sql(vendor) + " (" + String.join(", ", definitions)
                + (key.isEmpty() || isIndexApart
                        ? ""
                        : (mayRepeatKey ? ", KEY (" : ", PRIMARY KEY (") + vendor.quote(key) + ")")
                + ")"
                + (vendor != Vendor.MYSQL
                        ? ""
                        : " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE "
                                + (session.product().equals("MariaDB") ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin"));
        return isIndexApart ? List.of(create, index(vendor, name, key)) : List.of(create);
    }

    static String index(Vendor vendor, TableName table, List<String> columns) {
        return "CREATE INDEX " + (vendor == Vendor.MYSQL ? "" : "IF NOT EXISTS ") + indexName(table, columns) + " ON "
                + table.sql(vendor) + " (" + vendor.quote(columns) + ")";
    }

    static String indexName(TableName table, List<String> columns) {
        return "headrace_"
                + TableRowReader.digest(List.of(table.table(), columns)).substring(0, 16);
    }

    /** The servers' own limits. MySQL's refusal would come outside the flow's transaction, and be retried as an outage. */
    private static int mostColumns(Vendor vendor) {
        return switch (vendor) {
            case POSTGRESQL -> 1600;
            case MYSQL -> 1017;
            case SQLITE, OTHER -> 2000;
        };
    }

    /** Brings a table up to date on a session that has no transaction open, and returns it. */
    static TargetTable apply(SqlSession session, TableRow row) throws SQLException {
        if (session.vendor == Vendor.POSTGRESQL) {
            session.begin();
            session.one(
                    "SELECT pg_advisory_xact_lock(hashtext(?))",
                    "headrace " + row.table().schema());
        }
        makeSchema(session, row.table());
        for (String statement : plan(session, new TargetTable(session, row.table()), row)) {
            session.execute(statement);
        }
        session.commit();
        return new TargetTable(session, row.table());
    }

    static boolean lacksSchema(SqlSession session, TableName name) throws SQLException {
        String query = session.vendor == Vendor.POSTGRESQL
                ? "SELECT 1 FROM pg_namespace WHERE nspname = ?"
                : "SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?";
        return !name.schema().isEmpty() && session.one(query, name.schema()).isEmpty();
    }

    static void makeSchema(SqlSession session, TableName name) throws SQLException {
        if (lacksSchema(session, name)) {
            session.execute("CREATE SCHEMA IF NOT EXISTS " + session.vendor.quote(name.schema()));
        }
    }

    /** The column follows its source's type. Where there is none, it widens only for a value that does not fit. */
    private static @Nullable String wider(Column column, String field, TableRow row) {
        SqlType needed = row.type(field);
        Datum datum = requireNonNull(row.fields().get(field));
        if (needed == null || column.isGenerated() || (needed.text().isEmpty() && Binding.fits(datum, column.type()))) {
            return null;
        }
        Vendor vendor = column.type().vendor();
        SqlType type = Widening.of(column.type(), needed);
        String name = type == null ? "" : TypeNames.of(type, vendor, column.isKey());
        // A database may have no words for it, or only words for a type that is no wider.
        SqlType named = SqlType.parse(name, vendor);
        return type != null && Widening.of(column.type(), named) != null && (Widening.of(named, column.type()) == null)
                ? name
                : null;
    }

    /** MySQL forgets whatever a changed column does not say again. */
    private static String restOfDefinition(SqlSession session, TargetTable table, Column column) throws SQLException {
        String opening =
                "  " + Vendor.MYSQL.quote(column.name()) + " " + column.type().text();
        return session.rows("SHOW CREATE TABLE " + table.name.sql(Vendor.MYSQL))
                .get(0)
                .get(1)
                .lines()
                .filter(line -> line.startsWith(opening))
                .map(line -> line.substring(opening.length()).replaceFirst(",$", ""))
                .findFirst()
                .orElseThrow(() -> new RecordFault(
                        "JDBC_303",
                        "The column " + column.name() + " of " + table.name + " is too narrow. Widen it by hand."));
    }
}
