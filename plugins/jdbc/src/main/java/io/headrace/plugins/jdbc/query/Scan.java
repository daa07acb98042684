package io.headrace.plugins.jdbc.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.Records;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.SqlSession;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One run of a query into the journal. A commit falls between rows of different offsets, so a restart repeats and misses none. */
final class Scan {
    /** Small enough for wide rows, and large enough that round trips cost little. */
    private static final int FETCH_ROWS = 500;

    /** Rows that share an offset are split between commits past this, and a crash among them repeats some. */
    private static final int MAX_TIED_BYTES = 128 << 10;

    /** Gives a result's records their attributes. */
    @FunctionalInterface
    interface Describer {
        Map<String, String> describe(QueryResult result) throws SQLException;
    }

    private final Item item = new Item();
    private final FlowRecord view = new FlowRecord(Route.NONE);
    private final Value value = new Value();
    private final Inlet inlet;
    private final String stream;
    private final String name;
    private final List<String> columns;

    /** The offsets of the last row, and in {@code settled} of the last row that no later one can tie with. */
    private List<Offset> last = List.of();

    private List<Offset> settled;
    private long count;

    /** {@code name} names the stored position, which is ignored if it was stored for other columns. */
    Scan(Inlet inlet, @Nullable String stream, String name, List<String> columns) {
        StoredDocument stored = inlet.position(name);
        this.inlet = inlet;
        this.stream = requireNonNullElse(stream, inlet.id());
        this.name = name;
        this.columns = columns;
        this.settled = stored != null && stored.texts("columns").equals(columns) ? Offset.read(stored) : List.of();
    }

    /** The offsets to go on from, which are empty before the first row. */
    List<Offset> offsets() {
        return settled;
    }

    long count() {
        return count;
    }

    /** Returns whether the whole result was read. The last rows are then stored by {@link #commit}. */
    boolean run(SqlSession session, String sql, List<Offset> values, Describer describer)
            throws SQLException, IOException {
        if (session.vendor == Vendor.POSTGRESQL) {
            session.begin(); // Outside a transaction, its driver fetches everything at once.
        }
        // After a failure, closing the session closes the statement without reading the rest.
        PreparedStatement statement = session.connection.prepareStatement(sql);
        statement.setFetchSize(FETCH_ROWS);
        String product = session.product();
        SqlSession.bind(
                statement,
                values.stream()
                        .map(offset -> offset.value(session.vendor, product))
                        .toList());
        QueryResult result = new QueryResult(statement.executeQuery(), session.vendor);
        Map<String, String> attributes = describer.describe(result);
        List<FieldPath> paths = new ArrayList<>();
        for (String column : columns) {
            paths.add(FieldPath.ROOT.child(result.column(column)
                    .orElseThrow(() -> new SQLException(
                            "the result has no column " + Names.quote(column) + " to take the offset from. Select it."))
                    .name()));
        }
        for (long tiedBytes = 0; result.next(item.clear()); count++) {
            List<Offset> offsets = offsets(paths);
            boolean isTied = offsets.equals(last);
            settled = isTied || last.isEmpty() ? settled : last;
            tiedBytes = isTied ? tiedBytes + item.size() : 0;
            if (inlet.isFull() && (!isTied || tiedBytes > MAX_TIED_BYTES)) {
                commit();
                if (inlet.isStopping()) {
                    return false;
                }
            }
            add(attributes);
            last = offsets;
        }
        settled = last.isEmpty() ? settled : last;
        statement.close();
        session.commit();
        return true;
    }

    void commit() throws IOException {
        inlet.commit(name, Offset.position(columns, settled));
    }

    private void add(Map<String, String> attributes) {
        if (item.size() > inlet.limits().maxRequestBytes()) {
            item.reject(
                    item.value.array(),
                    0,
                    Math.min(item.value.length(), Records.KEPT_OF_OVERSIZED),
                    Records.tooLarge("Row " + (count + 1), inlet.limits()));
        }
        inlet.add(stream, attributes, item, attributes.getOrDefault(TableAttributes.TABLE, "The query"));
    }

    /** The current row's offsets. A row with a null in an offset column keeps those of the row before. */
    private List<Offset> offsets(List<FieldPath> paths) {
        Fields fields = item.load(view, "", "", new HeaderMap()).fields();
        List<Offset> offsets = new ArrayList<>();
        for (FieldPath path : paths) {
            FieldType type = requireNonNull(fields.type(path, value));
            Document found = fields.document();
            if (value.setJson(fields.json().array(), found.start(), found.end()).isNull()) {
                return last;
            }
            offsets.add(new Offset(type, value.stringAsWritten()));
        }
        return offsets;
    }
}
