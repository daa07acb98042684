package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Runs a record's DDL on a connection of its own. A dry one connects to nothing, and sets the attributes that a new table would give. */
final class MetadataStage implements Stage {
    private static final int MAX_REMEMBERED = 4096;

    private final Map<TableName, TargetTable> known = new HashMap<>();
    private final Value scratch = new Value();
    private final PostgresMetadata.Config config;
    private final TableRowReader rows;
    private final boolean isLive;
    private @Nullable DatabaseWatchdog watchdog;
    private @Nullable SqlSession session;

    MetadataStage(PostgresMetadata.Config config, boolean isLive) {
        this.config = config;
        this.rows = new TableRowReader(config.naming(), Vendor.POSTGRESQL, "");
        this.isLive = isLive;
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        TableRow row = named(rows.read(record));
        List<Column> columns = isLive && Operation.of(record, scratch) != Operation.TRUNCATE
                ? fit(row).columns
                : row.fields().keySet().stream()
                        .flatMap(field -> Stream.ofNullable(row.type(field))
                                .map(type -> new Column(field, type, row.keys().contains(field), false)))
                        .toList();
        Map<String, Object> key = new LinkedHashMap<>();
        for (Column column : columns) {
            record.attributes()
                    .put(
                            "jdbc." + column.name() + ".jdbcType",
                            Integer.toString(column.type().jdbcType()));
            if (column.isKey()) {
                key.put(column.name(), column.type().asKey());
            }
        }
        if (!key.isEmpty() || rows.attribute(record, TableAttributes.KEY) == null) {
            record.attributes().put(TableAttributes.KEY, Documents.write(key));
        }
        record.attributes().put(TableAttributes.SCHEMA, row.table().schema());
        record.attributes().put(TableAttributes.TABLE, row.table().table());
        out.emit(record);
    }

    @Override
    public void close() {
        forgetSession();
        CloseHelper.quietClose(watchdog);
    }

    private TableRow named(TableRow row) {
        UnaryOperator<String> spell = name -> config.lowerCase() ? name.toLowerCase(Locale.ROOT) : name;
        TableName name = new TableName(
                row.table().schema().isEmpty()
                        ? "public"
                        : spell.apply(row.table().schema()),
                spell.apply(row.table().table()));
        return new TableRow(
                name,
                respell(row.fields(), spell),
                respell(row.declared(), spell),
                config.omitKeys() ? List.of() : row.keys().stream().map(spell).toList());
    }

    private <T> Map<String, T> respell(Map<String, T> named, UnaryOperator<String> spell) {
        Map<String, T> respelt = new LinkedHashMap<>();
        named.forEach((name, value) -> respelt.put(spell.apply(name), value));
        return config.lowerCase() ? respelt : named;
    }

    private TargetTable fit(TableRow row) {
        TargetTable table = known.get(row.table());
        if (table == null || Drift.mayBeNeeded(table, row)) {
            table = alter(row);
            if (known.size() == MAX_REMEMBERED) {
                known.clear();
            }
            known.put(row.table(), table);
        }
        for (Map.Entry<String, Datum> field : row.fields().entrySet()) {
            Column column = table.column(field.getKey(), row.fields());
            if (column != null) {
                RowWrites.requireFit(field.getKey(), field.getValue(), column, table, row, true);
            }
        }
        return table;
    }

    /** The lock that the DDL needs may be held by this flow's own target, which is waiting for this very record. */
    private TargetTable alter(TableRow row) {
        DatabaseWatchdog watching = watchdog != null ? watchdog : new DatabaseWatchdog(config.database());
        watchdog = watching;
        watching.enter();
        try {
            if (session == null) {
                session = watching.open();
                session.execute("SET lock_timeout = '1s'");
            }
            return Drift.apply(session, row);
        } catch (SQLException e) {
            forgetSession();
            if (StatementBatch.isRefusal(e, Vendor.POSTGRESQL)) {
                throw new RecordFault(
                        "JDBC_308",
                        "The table " + row.table() + " cannot be made to fit the record: " + Database.describe(e));
            }
            throw SqlSession.isLockTimeout(e)
                    ? Outage.restartAfter(() -> TargetTables.alterApart(config.database(), row))
                    : Outage.of(config.database().failure(watching.explain(e)));
        } catch (RecordFault fault) {
            forgetSession();
            throw fault;
        } finally {
            watching.leave();
        }
    }

    private void forgetSession() {
        CloseHelper.quietClose(session);
        session = null;
    }
}
