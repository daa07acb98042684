package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.RowComparison;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares source rows with their copies by a checksum of each row, over the columns that the flow delivers. For one thread. */
final class CopyComparison implements Target.Replica.Comparison {
    /** A table of the copy, and what has been found of it. */
    private static final class Compared {
        final RowComparison.Tally tally;
        final TargetTable table;
        final Set<Copy> origins = new LinkedHashSet<>();
        final Set<Column> columns = new LinkedHashSet<>();

        @Nullable
        List<String> keys;

        Compared(RowComparison.Tally tally, TargetTable table) {
            this.tally = tally;
            this.table = table;
        }
    }

    private static final int FETCH_ROWS = 1000;

    private final Map<TableName, Compared> compared = new LinkedHashMap<>();
    private final TargetSession session;
    private final ChangeInput input;
    private final Destinations destinations;
    private final Set<String> ignored;
    private final RowComparison ledger;
    private @Nullable Copy copy;
    private boolean isPartial;

    CopyComparison(TargetSession session, ChangeInput input, Destinations destinations, Set<String> ignored)
            throws SQLException, IOException {
        this.session = session;
        this.input = input;
        this.destinations = destinations;
        this.ignored = ignored;
        this.ledger = new RowComparison(session.context.dataFolder(), DriverManager::getConnection);
    }

    @Override
    public void beginTable(FlowRecord notice, @Nullable FlowRecord probe) throws IOException {
        Copy entry = requireNonNull(input.copyOf(notice));
        copy = entry;
        isPartial = Notice.fieldsOf(notice).flag("isPartial");
        entry.keepsDeleted |= probe == null || !session.planner.code(probe).equals(Operation.DELETE.code());
        try {
            for (TableName table : entry.tables) {
                register(table);
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void expect(FlowRecord record) throws IOException {
        try {
            TableRow row = session.planner.rows.read(record);
            Compared table = register(row.table());
            if (table.keys == null) {
                table.keys = session.planner.keys(table.table, row, session.keepsHistory());
            }
            add(table, valuesOf(table, row), RowComparison.Side.SOURCE);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void readCopies() throws IOException {
        try {
            for (Compared table : Set.copyOf(compared.values())) {
                if (table.table.exists()) {
                    read(table);
                }
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void exclude(FlowRecord change) throws IOException {
        try {
            TableRow row = session.planner.rows.read(change);
            Compared table = compared.get(row.table());
            if (table != null) {
                add(table, valuesOf(table, row), RowComparison.Side.CHANGED);
            }
        } catch (SQLException e) {
            throw failure(e);
        } catch (RecordFault neverDelivered) {
            // Such a record changes no row.
        }
    }

    @Override
    public List<Map<String, Object>> results() throws IOException {
        List<Compared> tables = compared.values().stream().distinct().toList();
        try {
            for (Compared table : tables) {
                table.tally.mayHaveMore |= !table.origins.containsAll(
                        destinations.sharers(table.origins.iterator().next(), table.table.name));
            }
            ledger.settle();
        } catch (SQLException e) {
            throw failure(e);
        }
        List<Map<String, Object>> results = new ArrayList<>();
        for (Compared table : tables) {
            for (Copy origin : table.origins) {
                results.add(table.tally.result(origin.status(), table.table.name.toString()));
            }
        }
        return results;
    }

    @Override
    public void close() throws IOException {
        ledger.close();
    }

    /** A name with a schema that the target lacks stands for the table without one, so two names may have one entry. */
    private Compared register(TableName name) throws SQLException {
        Compared table = compared.get(name);
        if (table == null) {
            TargetTable found = session.tables.get(name);
            table = compared.computeIfAbsent(found.name, unused -> new Compared(ledger.newTally(), found));
            compared.put(name, table);
        }
        if (table.origins.add(requireNonNull(copy))) {
            table.tally.mayLack |= isPartial;
            table.tally.mayHaveMore |= copy.keepsDeleted;
        }
        return table;
    }

    private Map<String, String> valuesOf(Compared table, TableRow row) {
        Map<String, String> values = new TreeMap<>();
        row.fields().forEach((field, datum) -> {
            Column column = table.table.column(field, row.fields());
            if (ignored.contains(field) || (column != null && column.isGenerated())) {
                return;
            }
            String value =
                    column == null ? datum.text() : Canonical.of(datum, column.type(), session.config.unfitValues());
            Optional.ofNullable(column).ifPresent(table.columns::add);
            if (value != null) {
                values.put(column == null ? field : column.name(), value);
            }
        });
        return values;
    }

    private void read(Compared table) throws SQLException {
        Vendor vendor = table.table.vendor;
        table.keys = requireNonNullElse(table.keys, table.table.primaryKey);
        List<Column> columns = table.columns.isEmpty() ? table.table.columns : List.copyOf(table.columns);
        String query = columns.stream()
                        .map(column -> vendor == Vendor.MYSQL ? column.mySqlValue() : vendor.quote(column.name()))
                        .collect(Collectors.joining(", ", "SELECT ", " FROM " + table.table.sql))
                + (session.keepsHistory()
                        ? " WHERE " + vendor.quote(session.config.headerPrefix() + HistoryWrites.TO) + " IS NULL"
                        : "");
        if (vendor == Vendor.POSTGRESQL) {
            session.sql.begin(); // The driver reads by parts only within a transaction.
        }
        try (PreparedStatement statement = session.sql.connection.prepareStatement(query)) {
            statement.setFetchSize(FETCH_ROWS);
            try (ResultSet row = statement.executeQuery()) {
                while (row.next()) {
                    Map<String, String> values = new TreeMap<>();
                    for (int i = 0; i < columns.size(); i++) {
                        String name = columns.get(i).name();
                        Optional.ofNullable(
                                        Canonical.of(row, i + 1, columns.get(i).type()))
                                .ifPresent(value -> values.put(name, value));
                    }
                    add(table, values, RowComparison.Side.COPY);
                }
            }
        }
        session.sql.commit();
    }

    private void add(Compared table, Map<String, String> values, RowComparison.Side side) throws SQLException {
        List<String> keys = requireNonNullElse(table.keys, List.<String>of()).stream()
                .map(key -> Optional.ofNullable(table.table.column(key, Map.of()))
                        .map(Column::name)
                        .orElse(key))
                .toList();
        ledger.add(table.tally, keys, values, side);
    }

    private IOException failure(SQLException cause) {
        return session.config.database().failure(cause);
    }
}
