package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.Digests;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.Vendor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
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
        final int number;
        final TargetTable table;
        final Set<Copy> origins = new LinkedHashSet<>();
        final Set<Column> columns = new LinkedHashSet<>();
        final List<String> examples = new ArrayList<>();
        final Map<String, Long> counts = new LinkedHashMap<>();

        @Nullable
        List<String> keys;

        boolean mayLack;
        boolean mayHaveMore;

        Compared(int number, TargetTable table) {
            this.number = number;
            this.table = table;
            List.of("rows", "different", "missing", "extra", "changing").forEach(name -> counts.put(name, 0L));
        }
    }

    private static final int MAX_EXAMPLES = 100;
    private static final int MAX_KEY_CHARS = 200;
    private static final int FETCH_ROWS = 1000;

    /** Leaves room for the sum over a million equal rows of a table without a key. */
    private static final int CHECKSUM_BITS = 42;

    private final Map<TableName, Compared> compared = new LinkedHashMap<>();
    private final MessageDigest digest = Digests.sha256();
    private final TargetSession session;
    private final ChangeInput input;
    private final Destinations destinations;
    private final Set<String> ignored;
    private final RowLedger ledger;
    private @Nullable Copy copy;
    private boolean isPartial;

    CopyComparison(TargetSession session, ChangeInput input, Destinations destinations, Set<String> ignored)
            throws SQLException, IOException {
        this.session = session;
        this.input = input;
        this.destinations = destinations;
        this.ignored = ignored;
        this.ledger = new RowLedger(session.context.dataFolder());
    }

    @Override
    public void beginTable(FlowRecord notice, @Nullable FlowRecord probe) throws IOException {
        Copy entry = requireNonNull(input.copyOf(notice));
        copy = entry;
        isPartial = NoticeHandler.fieldsOf(notice).flag("isPartial");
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
            table.counts.merge("rows", 1L, Long::sum);
            add(table, valuesOf(table, row), RowLedger.Side.SOURCE);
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
                add(table, valuesOf(table, row), RowLedger.Side.CHANGED);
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
                table.mayHaveMore |= !table.origins.containsAll(
                        destinations.sharers(table.origins.iterator().next(), table.table.name));
            }
            Map<Integer, Compared> byNumber =
                    tables.stream().collect(Collectors.toMap(table -> table.number, table -> table));
            ledger.forEachDifference((number, key, atSource, inCopy, hasChanged) ->
                    note(requireNonNull(byNumber.get(number)), key, atSource, inCopy, hasChanged));
        } catch (SQLException e) {
            throw failure(e);
        }
        List<Map<String, Object>> results = new ArrayList<>();
        for (Compared table : tables) {
            for (Copy origin : table.origins) {
                boolean isMoving = Set.of(TableStatus.State.LOADING, TableStatus.State.WAITING)
                        .contains(origin.status().state());
                Map<String, Object> result = Documents.object(
                        "source",
                        origin.source,
                        "table",
                        origin.origin.toString(),
                        "copy",
                        table.table.name.toString(),
                        "result",
                        isMoving ? "changing" : table.examples.isEmpty() ? "equal" : "differs",
                        "examples",
                        table.examples);
                result.putAll(table.counts);
                results.add(result);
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
            table = compared.computeIfAbsent(found.name, unused -> new Compared(compared.size(), found));
            compared.put(name, table);
        }
        if (table.origins.add(requireNonNull(copy))) {
            table.mayLack |= isPartial;
            table.mayHaveMore |= copy.keepsDeleted;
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
                    add(table, values, RowLedger.Side.COPY);
                }
            }
        }
        session.sql.commit();
    }

    /** A row without a key is named by all of its values. */
    private void add(Compared table, Map<String, String> values, RowLedger.Side side) throws SQLException {
        List<String> keys = requireNonNullElse(table.keys, List.<String>of()).stream()
                .map(key -> Optional.ofNullable(table.table.column(key, Map.of()))
                        .map(Column::name)
                        .orElse(key))
                .toList();
        String name = (keys.isEmpty() ? values.keySet() : keys)
                .stream().map(key -> key + " = " + values.get(key)).collect(Collectors.joining(", "));
        values.forEach((column, value) ->
                digest.update((column.length() + " " + value.length() + " " + column + value).getBytes(UTF_8)));
        long checksum = ByteBuffer.wrap(digest.digest()).getLong() >>> (Long.SIZE - CHECKSUM_BITS);
        ledger.add(
                table.number,
                name.length() <= MAX_KEY_CHARS
                        ? name
                        : name.substring(0, MAX_KEY_CHARS) + "... "
                                + TableRowReader.digest(name).substring(0, 16),
                side,
                checksum);
    }

    private static void note(Compared table, String key, long atSource, long inCopy, boolean hasChanged) {
        String kind =
                hasChanged ? "changing" : atSource > inCopy ? "missing" : atSource < inCopy ? "extra" : "different";
        if ((kind.equals("missing") && table.mayLack) || (kind.equals("extra") && table.mayHaveMore)) {
            return;
        }
        table.counts.merge(kind, Math.max(1, Math.abs(atSource - inCopy)), Long::sum);
        if (!hasChanged && table.examples.size() < MAX_EXAMPLES) {
            table.examples.add(kind + ": " + key.replaceAll("\\p{Cc}", "?"));
        }
    }

    private IOException failure(SQLException cause) {
        return session.config.database().failure(cause);
    }
}
