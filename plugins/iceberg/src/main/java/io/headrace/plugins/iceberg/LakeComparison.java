package io.headrace.plugins.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.RowComparison;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.UnfitValues;
import io.headrace.plugins.iceberg.files.StoredRows;
import io.headrace.plugins.iceberg.rows.Cells;
import io.headrace.plugins.iceberg.rows.Columns;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Compares source rows with the main branches of their tables, over the columns that the flow delivers. For one thread. */
final class LakeComparison implements Target.Replica.Comparison {
    /** A table of the copy, which is null if it does not exist, and what has been found of it. */
    private static final class Compared {
        final @Nullable LakeTable table;
        final RowComparison.Tally tally;
        final Set<Origin> origins = new LinkedHashSet<>();
        final Set<String> columns = new TreeSet<>();
        List<String> keys = List.of();

        Compared(@Nullable LakeTable table, RowComparison.Tally tally) {
            this.table = table;
            this.tally = tally;
        }
    }

    private final Map<TableName, Compared> compared = new LinkedHashMap<>();
    private final JsonCursor cursor = new JsonCursor();
    private final LakeSession session;
    private final LakeTables tables;
    private final Addressing addressing;
    private final Set<String> ignored;
    private final RowComparison rows;
    private @Nullable Origin origin;
    private boolean isPartial;
    private boolean keepsRows;

    LakeComparison(LakeSession session, LakeTables tables, Set<String> ignored) throws IOException, SQLException {
        this.session = session;
        this.tables = tables;
        this.addressing = new Addressing(session.config);
        this.ignored = ignored;
        session.lake.catalog();
        this.rows = new RowComparison(session.context.dataFolder(), DriverManager::getConnection);
    }

    @Override
    public void beginTable(FlowRecord notice, @Nullable FlowRecord probe) throws IOException {
        origin = addressing.originOf(notice);
        isPartial = Notice.fieldsOf(notice).flag("isPartial");
        keepsRows = probe == null || addressing.actionOf(probe) != Addressing.Action.DELETE;
        session.run(() -> {
            for (TableName name : tables.registry.tablesOf(requireNonNull(origin))) {
                register(name);
            }
        });
    }

    @Override
    public void expect(FlowRecord row) throws IOException {
        session.run(() -> {
            Compared table = register(addressing.tableOf(row));
            table.keys = addressing.layoutOf(row).keys();
            rows.add(table.tally, table.keys, valuesOf(table, row), RowComparison.Side.SOURCE);
        });
    }

    @Override
    public void readCopies() throws IOException {
        session.run(() -> {
            for (Compared each : compared.values()) {
                if (each.table != null) {
                    read(each, each.table);
                }
            }
        });
    }

    @Override
    public void exclude(FlowRecord change) throws IOException {
        try {
            Compared table = compared.get(addressing.tableOf(change));
            if (table != null) {
                session.run(
                        () -> rows.add(table.tally, table.keys, valuesOf(table, change), RowComparison.Side.CHANGED));
            }
        } catch (RecordFault neverDelivered) {
            // Such a record changes no row.
        }
    }

    @Override
    public List<Map<String, Object>> results() throws IOException {
        for (Compared each : compared.values()) {
            LakeTable table = each.table;
            each.tally.mayHaveMore |= table != null
                    && (table.hasOtherWriters()
                            || !each.origins.containsAll(table.state.copies.keySet())
                            || table.state.copies.values().stream().anyMatch(copy -> copy.keepsRows));
        }
        session.run(rows::settle);
        List<Map<String, Object>> results = new ArrayList<>();
        compared.forEach((name, each) -> each.origins.forEach(source -> {
            CopyState copy = each.table == null ? null : each.table.state.copies.get(source);
            results.add(each.tally.result(
                    requireNonNullElse(copy, new CopyState(source)).status(), name.toString()));
        }));
        return results;
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }

    private Compared register(TableName name) throws IOException {
        Compared table = compared.get(name);
        if (table == null) {
            table = new Compared(tables.look(name), rows.newTally());
            compared.put(name, table);
        }
        table.origins.add(requireNonNull(origin));
        table.tally.mayLack |= isPartial;
        table.tally.mayHaveMore |= keepsRows;
        return table;
    }

    /** A value that its column cannot hold stays as it is, and so differs from whatever the column has. */
    private Map<String, String> valuesOf(Compared table, FlowRecord record) {
        if (!cursor.wrap(record.fields()).isMap()) {
            throw JsonCursor.notAMap();
        }
        Map<String, String> values = new TreeMap<>();
        for (JsonCursor field = cursor.open().next(); field != null; field = cursor.next()) {
            String name = field.key();
            Types.NestedField column = table.table == null
                    ? null
                    : table.table.columns().schema.asStruct().field(name);
            if (ignored.contains(name)) {
                continue;
            }
            table.columns.add(name);
            if (column != null && !field.isNull() && Cells.fits(column.type(), field)) {
                values.put(name, Cells.spell(column.type(), Cells.read(column.type(), field)));
            } else if (!field.isNull() && (column == null || session.config.unfitValues() == UnfitValues.FAIL)) {
                values.put(name, field.source());
            }
        }
        return values;
    }

    private void read(Compared into, LakeTable table) throws IOException {
        StoredRows stored = table.read(table.table.currentSnapshot());
        Columns columns = stored.columns();
        List<Types.NestedField> fields = columns.schema.columns();
        stored.forEach(null, row -> {
            Map<String, String> values = new TreeMap<>();
            for (int i = 0; i < fields.size(); i++) {
                if (row.values[i] != null
                        && (into.columns.isEmpty()
                                || into.columns.contains(fields.get(i).name()))) {
                    values.put(fields.get(i).name(), Cells.spell(fields.get(i).type(), row.values[i]));
                }
            }
            if (columns.isCurrent(row)) {
                session.run(() -> rows.add(into.tally, into.keys, values, RowComparison.Side.COPY));
            }
        });
    }
}
