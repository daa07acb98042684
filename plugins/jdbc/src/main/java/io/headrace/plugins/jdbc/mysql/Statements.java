package io.headrace.plugins.jdbc.mysql;

import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.capture.Capture;
import io.headrace.plugins.jdbc.capture.ChangeLog;
import io.headrace.plugins.jdbc.capture.ColumnChanges;
import io.headrace.plugins.jdbc.capture.TableChanges;
import io.headrace.plugins.jdbc.capture.TrackedTable;
import io.headrace.plugins.jdbc.capture.TrackedTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Acts on the statements that the binary log holds as text: DDL, and changes whose rows it therefore lacks. */
final class Statements {
    private final MySqlServer server;
    private final Capture capture;
    private final TrackedTables tables;
    private final TableChanges changes;
    private final ChangeLog log;
    private final ForeignKeys foreignKeys;

    private String sql = "";
    private long place;

    Statements(
            MySqlServer server,
            Capture capture,
            TrackedTables tables,
            TableChanges changes,
            ChangeLog log,
            ForeignKeys foreignKeys) {
        this.server = server;
        this.capture = capture;
        this.tables = tables;
        this.changes = changes;
        this.log = log;
        this.foreignKeys = foreignKeys;
    }

    /** Returns the table that the statement truncates, if it does and the journal is owed that. */
    @Nullable
    TrackedTable take(String text, String schema, long at) throws SQLException {
        sql = text;
        place = at;
        Words words = Words.of(text);
        if (words.take("SET", "STATEMENT")) {
            words.find("FOR");
        }
        if (words.take("TRUNCATE")) {
            words.skip("TABLE");
            return owed(words.table(schema));
        }
        if (words.take("CREATE")) {
            create(words, schema);
        } else if (words.take("ALTER")) {
            alter(words, schema);
        } else if (words.take("DROP")) {
            drop(words, schema);
        } else if (words.take("RENAME", "TABLE|TABLES")) {
            rename(words, schema);
        } else {
            change(words, schema);
        }
        return null;
    }

    private void create(Words words, String schema) throws SQLException {
        boolean replaces = words.take("OR", "REPLACE");
        if (replaces && words.take("DATABASE|SCHEMA")) {
            dropSchema(words.name());
        } else if (words.take("TABLE")) {
            boolean mayExist = words.take("IF", "NOT", "EXISTS");
            TableName name = server.stored(words.table(schema));
            if (!mayExist || tables.get(name) == null) {
                // As a statement, CREATE ... SELECT has no rows in the log.
                appear(name, !words.find("SELECT"), "it was created again");
            }
        }
    }

    private void alter(Words words, String schema) throws SQLException {
        words.skip("ONLINE");
        boolean dropsDuplicates = words.take("IGNORE");
        if (!words.take("TABLE")) {
            return;
        }
        words.take("IF", "EXISTS");
        TableName name = server.stored(words.table(schema));
        Alteration alteration = new Alteration(words, schema);
        TrackedTable table = owed(name);
        foreignKeys.forget();
        if (table != null && alteration.isRenamed) {
            changes.dropped(table, details());
        } else if (table != null && (dropsDuplicates || !alteration.isExact() || !follow(table, alteration))) {
            changes.altered(table, "an ALTER TABLE may have changed its rows or its key", details());
        }
        for (TableName other : alteration.others) {
            appear(server.stored(other), false, "an ALTER TABLE gave it another table's rows");
        }
        if (!alteration.isExact() || !alteration.renamed.isEmpty()) {
            staleChildren(name);
        }
    }

    /** Returns whether the change could be given to copies as it is. */
    private boolean follow(TrackedTable table, Alteration alteration) throws SQLException {
        boolean changesColumns =
                !alteration.renamed.isEmpty() || !alteration.added.isEmpty() || !alteration.dropped.isEmpty();
        if (!changesColumns) {
            changes.altered(table, ColumnChanges.NONE, details(), false);
            return true;
        }
        TableShape old = TableShape.parse(table.shape);
        TableShape present = new TableShape(server.columns(server.session, table.name), false);
        List<Column> columns = new ArrayList<>(old.columns());
        Map<String, String> renamed = new LinkedHashMap<>();
        for (Map.Entry<String, String> names : alteration.renamed.entrySet()) {
            Column column = old.column(names.getKey()).orElse(null);
            if (column == null) {
                return false;
            }
            renamed.put(column.name(), names.getValue());
            columns.set(columns.indexOf(column), new Column(names.getValue(), column.type(), column.isKey(), false));
        }
        for (String name : alteration.dropped) {
            if (!old.column(name)
                    .filter(column -> !column.isKey())
                    .map(columns::remove)
                    .orElse(false)) {
                return false;
            }
        }
        for (String name : alteration.added) {
            if (columns.isEmpty()
                    || !present.column(name)
                            .map(column -> columns.add(new Column(name, column.type(), false, false)))
                            .orElse(false)) {
                return false;
            }
        }
        if (table.isTornAt(place)) {
            return false;
        }
        tables.setShape(table, new TableShape(columns, false).json());
        changes.altered(
                table, new ColumnChanges(renamed, alteration.added, alteration.defaults, true), details(), false);
        return true;
    }

    private void drop(Words words, String schema) throws SQLException {
        boolean isSchema = words.take("DATABASE|SCHEMA");
        if (!isSchema && !words.take("TABLE|TABLES")) {
            return;
        }
        words.take("IF", "EXISTS");
        if (isSchema) {
            dropSchema(words.name());
            return;
        }
        for (Words clause : words.clauses()) {
            vanish(server.stored(clause.table(schema)));
        }
    }

    private void dropSchema(String schema) throws SQLException {
        for (TrackedTable table : List.copyOf(tables.all())) {
            if (table.name.equals(server.stored(new TableName(schema, table.name.table())))) {
                vanish(table.name);
            }
        }
    }

    private void rename(Words words, String schema) throws SQLException {
        words.take("IF", "EXISTS");
        for (Words clause : words.clauses()) {
            vanish(server.stored(clause.table(schema)));
            clause.find("TO");
            TableName name = server.stored(clause.table(schema));
            appear(name, false, "another table has taken its name");
            staleChildren(name);
        }
    }

    /** A stored function, and a trigger of the statement's table, may have changed any table. */
    private void change(Words words, String schema) throws SQLException {
        Set<TableName> written = new LinkedHashSet<>();
        boolean mayBeAny = false;
        if (words.take("INSERT|REPLACE") || (words.take("LOAD") && words.find("INTO", "TABLE"))) {
            words.skip("LOW_PRIORITY|HIGH_PRIORITY|DELAYED|IGNORE|INTO");
            written.add(server.stored(words.table(schema)));
        } else if (words.take("UPDATE|DELETE") || (words.take("WITH") && words.find("UPDATE|DELETE"))) {
            while (words.hasNext() && !words.take("SET|WHERE")) {
                written.add(server.stored(words.table(schema)));
            }
        } else if (words.take("SELECT|DO")) {
            mayBeAny = true;
        } else {
            return;
        }
        mayBeAny = mayBeAny || foreignKeys.hasTriggers(written);
        for (TableName name : List.copyOf(written)) {
            written.addAll(foreignKeys.descendants(name));
        }
        for (TrackedTable table : tables.all()) {
            if (table.isOwed(place) && (mayBeAny || written.contains(table.name))) {
                log.event("statement", table.name.document("sql", sql));
                changes.stale(
                        table,
                        "a change was logged as a statement, not as rows (have every client use binlog_format ROW)");
            }
        }
    }

    /** A table has come into being under this name. {@code isEmpty} says that the log has all its rows. */
    private void appear(TableName name, boolean isEmpty, String cause) throws SQLException {
        foreignKeys.forget();
        TrackedTable table = tables.get(name);
        if (MySqlServer.isItsOwn(name)
                || !capture.names(name, server.ownSchema)
                || (table != null && !table.isOwed(place))) {
            return;
        }
        if (table == null && place < tables.readBefore()) {
            return; // The log is being read again for a load, and this was seen the first time.
        }
        boolean isNew = table == null && !tables.isKnown(name);
        table = table != null ? table : tables.follow(name);
        tables.setShape(table, "");
        if (isNew && isEmpty) {
            changes.altered(table, ColumnChanges.NONE, details(), false);
        } else {
            changes.altered(table, isNew ? "it was created with rows that the log lacks" : cause, details());
        }
    }

    private void vanish(TableName name) throws SQLException {
        foreignKeys.forget();
        TrackedTable table = owed(name);
        if (table != null) {
            changes.dropped(table, details());
        }
    }

    /** Foreign keys are known only as they are now, so cascades from the table under its earlier names may have been missed. */
    private void staleChildren(TableName parent) throws SQLException {
        for (TableName name : server.logsCascades() ? Set.<TableName>of() : foreignKeys.descendants(parent)) {
            TrackedTable child = owed(name);
            if (child != null) {
                changes.stale(child, "a table that its foreign keys cascade from was altered");
            }
        }
    }

    private @Nullable TrackedTable owed(TableName name) {
        TrackedTable table = tables.get(server.stored(name));
        return table != null && table.isOwed(place) ? table : null;
    }

    private Map<String, Object> details() {
        return Map.of("sql", sql);
    }
}
