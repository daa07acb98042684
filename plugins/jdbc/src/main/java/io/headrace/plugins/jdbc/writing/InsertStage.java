package io.headrace.plugins.jdbc.writing;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.query.QueryResult;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Inserts and commits one row for each record, on a connection of its own. */
final class InsertStage implements Stage {
    private static final int MAX_REMEMBERED = 1024;

    /** A field without a column is left out in silence, so tables are looked at again this often to find new columns. */
    private static final long MEMORY_NANOS = SECONDS.toNanos(10);

    private static final String MYSQL_COUNTER = "SELECT COLUMN_NAME FROM information_schema.COLUMNS"
            + " WHERE TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND TABLE_NAME = ? AND EXTRA LIKE '%auto_increment%'";

    /**
     * A table, with the config's columns in its own spelling.
     *
     * @param counter in MySQL, the AUTO_INCREMENT column by which a new row is found again
     */
    private record InsertTable(
            TargetTable table, Map<Column, FieldPath> mapped, Map<Column, FieldPath> generated, String counter) {}

    private final Map<TableName, InsertTable> known = new HashMap<>();
    private final JsonCursor root = new JsonCursor();
    private final Value value = new Value();
    private final Item item = new Item();
    private final FlowRecord returned = new FlowRecord(Route.NONE);
    private final InsertType.Config config;
    private final Vendor vendor;
    private final TableRowReader rows;
    private final DatabaseWatchdog watchdog;
    private @Nullable SqlSession session;
    private @Nullable PacketLimit limit;
    private long clearedNanos = System.nanoTime();

    InsertStage(InsertType.Config config) {
        this.config = config;
        this.vendor = config.database().vendor();
        this.rows = new TableRowReader(config.naming(), vendor, "");
        this.watchdog = new DatabaseWatchdog(config.database());
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        try {
            watchdog.watch(() -> {
                insert(record);
                return true;
            });
        } catch (IOException e) {
            forgetSession();
            throw Outage.of(e);
        }
        out.emit(record);
    }

    @Override
    public void close() {
        forgetSession();
        watchdog.close();
    }

    private void insert(FlowRecord record) throws SQLException {
        InsertTable into = table(rows.name(record));
        SqlStatement insert = statement(into, record);
        SqlSession sql = session();
        sql.begin();
        try {
            if (limit != null) {
                limit.require(insert);
            }
            run(insert, into, record);
            sql.commit();
        } catch (SQLException e) {
            if (!StatementBatch.isRefusal(e, vendor)) {
                throw e;
            }
            undo(sql);
            throw new RecordFault("JDBC_14", "The database refuses it: " + Database.describe(e));
        } catch (RuntimeException e) { // A record that cannot take its generated values must leave no row.
            undo(sql);
            throw e;
        }
    }

    private static void undo(SqlSession sql) throws SQLException {
        sql.connection.rollback();
        sql.commit();
    }

    private SqlStatement statement(InsertTable into, FlowRecord record) {
        List<String> names = new ArrayList<>();
        List<@Nullable Object> values = new ArrayList<>();
        data(into, record).forEach((column, datum) -> {
            if (column.isGenerated()
                    || (datum.text() == null && into.generated().containsKey(column))) {
                return;
            }
            if (!Binding.fits(datum, column.type())) {
                throw new RecordFault(
                        "JDBC_303",
                        "The column %s of %s cannot hold %s exactly as %s. Alter the column, or change the field with a convert stage."
                                .formatted(
                                        Names.quote(column.name()),
                                        into.table().name,
                                        Names.quote(String.valueOf(datum.text())),
                                        column.type()));
            }
            names.add(column.name());
            values.add(Binding.of(datum, column.type()));
        });
        if (names.isEmpty()) {
            throw new RecordFault(
                    "JDBC_90",
                    "No field of the record has a column in " + into.table().name
                            + ". Map fields to columns with columns.");
        }
        return new SqlStatement(
                "INSERT INTO %s (%s) VALUES (%s)"
                        .formatted(
                                into.table().sql,
                                vendor.quote(names),
                                String.join(", ", Collections.nCopies(names.size(), "?"))),
                values);
    }

    /** The record's value for each column that it has one for. */
    private Map<Column, Datum> data(InsertTable into, FlowRecord record) {
        Map<Column, Datum> data = new LinkedHashMap<>();
        Map<String, Datum> fields =
                root.wrap(record.fields()).isMap() ? rows.read(record).fields() : Map.of();
        fields.forEach((field, datum) -> {
            Column column = into.table().column(field, fields);
            if (column != null && !into.mapped().containsKey(column)) {
                data.put(column, datum);
            }
        });
        into.mapped().forEach((column, path) -> {
            FieldType type = record.fields().type(path, value);
            if (type != null && record.fields().get(path, value)) {
                data.put(column, new Datum(type, value.isNull() ? null : value.stringAsWritten(), null));
            }
        });
        return data;
    }

    private void run(SqlStatement insert, InsertTable into, FlowRecord record) throws SQLException {
        String wanted = vendor.quote(
                into.generated().keySet().stream().map(Column::name).toList());
        if (wanted.isEmpty()) {
            session().update(insert.text(), insert.values().toArray());
        } else if (vendor != Vendor.MYSQL) {
            readGenerated(insert.then(" RETURNING ", SqlStatement.of(wanted)), into, record);
        } else {
            List<@Nullable Object> key = new ArrayList<>();
            try (PreparedStatement statement =
                    session().connection.prepareStatement(insert.text(), Statement.RETURN_GENERATED_KEYS)) {
                SqlSession.bind(statement, insert.values()).executeUpdate();
                try (ResultSet keys = statement.getGeneratedKeys()) {
                    key.add(keys.next() ? keys.getObject(1) : null);
                }
            }
            String query =
                    "SELECT %s FROM %s WHERE %s = ?".formatted(wanted, into.table().sql, vendor.quote(into.counter()));
            readGenerated(new SqlStatement(query, key), into, record);
        }
    }

    /** A trigger can keep the row from being inserted. The generated fields are then null. */
    private void readGenerated(SqlStatement query, InsertTable into, FlowRecord record) throws SQLException {
        try (PreparedStatement statement = session().connection.prepareStatement(query.text());
                ResultSet result = SqlSession.bind(statement, query.values()).executeQuery()) {
            if (!new QueryResult(result, vendor).next(item.clear())) {
                item.value.append("{}");
            }
        }
        Fields row = item.load(returned, "", "", new HeaderMap()).fields();
        into.generated().forEach((column, path) -> {
            FieldPath source = FieldPath.ROOT.child(column.name());
            row.get(source, value);
            record.fields().set(path, value);
            row.notes()
                    .getOrDefault(source.toString(), Map.of())
                    .forEach((name, note) -> record.fields().setAttribute(path, name, note));
        });
    }

    private InsertTable table(TableName name) throws SQLException {
        if (known.size() == MAX_REMEMBERED || System.nanoTime() - clearedNanos > MEMORY_NANOS) {
            known.clear();
            clearedNanos = System.nanoTime();
        }
        InsertTable found = known.get(name);
        if (found == null) {
            found = lookAt(name);
            known.put(name, found);
        }
        return found;
    }

    private InsertTable lookAt(TableName name) throws SQLException {
        TargetTable table = new TargetTable(session(), name);
        if (!table.exists()) {
            throw new RecordFault(
                    "JDBC_16", "The table " + name + " does not exist. Create it, or correct the stage's table.");
        }
        boolean needsCounter = vendor == Vendor.MYSQL && !config.generated().isEmpty();
        String counter = needsCounter ? session().one(MYSQL_COUNTER, name.schema(), name.table()) : "";
        if (needsCounter && counter.isEmpty()) {
            throw new RecordFault(
                    "JDBC_90",
                    "The table " + name
                            + " has no AUTO_INCREMENT column, so its new row cannot be read back. Add one, or leave generated out.");
        }
        return new InsertTable(table, byColumn(config.columns(), table), byColumn(config.generated(), table), counter);
    }

    private static Map<Column, FieldPath> byColumn(Map<String, FieldPath> paths, TargetTable table) {
        Map<Column, FieldPath> columns = new LinkedHashMap<>();
        paths.forEach((name, path) -> {
            Column column = table.column(name, Map.of());
            if (column == null) {
                throw new RecordFault(
                        "JDBC_90",
                        "The table " + table.name + " has no column " + Names.quote(name)
                                + ". Add it, or correct the stage's columns and generated.");
            }
            columns.put(column, path);
        });
        return columns;
    }

    private SqlSession session() throws SQLException {
        if (session == null) {
            session = watchdog.open();
            session.limitWriterLockWaits();
            if (vendor == Vendor.MYSQL) {
                session.execute("SET " + JdbcTarget.MYSQL_MODE);
                limit = PacketLimit.of(session);
            }
        }
        return session;
    }

    private void forgetSession() {
        CloseHelper.quietClose(session);
        session = null;
        known.clear();
    }
}
