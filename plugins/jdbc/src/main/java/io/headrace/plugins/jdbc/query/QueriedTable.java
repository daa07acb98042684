package io.headrace.plugins.jdbc.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.json.TypedJson;
import io.headrace.kit.lookup.LookupTable;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** One thread's connection for a lookup, and the answers that it has had lately. */
final class QueriedTable implements LookupTable {
    private record CachedAnswer(@Nullable TypedJson row, Instant until) {}

    /** The class of SQL states for a value that does not fit its column's type. */
    private static final String DATA_FAULT = "22";

    private final QueryLookup.LookupQuery config;
    private final List<Evaluator> key;
    private final InstantSource clock;
    private final DatabaseWatchdog watchdog;
    private final Map<List<Object>, CachedAnswer> answers = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable SqlSession session;
    private @Nullable PreparedStatement statement;

    QueriedTable(QueryLookup.LookupQuery config, List<Expression> key, InstantSource clock) {
        this.config = config;
        this.key = key.stream().map(Expression::compile).toList();
        this.clock = clock;
        this.watchdog = new DatabaseWatchdog(config.database());
    }

    @Override
    public @Nullable TypedJson find(FlowRecord record) {
        List<Object> values = new ArrayList<>();
        for (Evaluator part : key) {
            Value value = part.evaluate(record);
            if (value.isNull()) {
                return null;
            }
            values.add(bindable(value));
        }
        Instant now = clock.instant();
        CachedAnswer answer = answers.get(values);
        if (answer == null || !now.isBefore(answer.until())) {
            answer = new CachedAnswer(ask(values), now.plus(config.cacheFor()));
            answers.put(values, answer);
            if (answers.size() > config.cacheKeys()) {
                answers.remove(answers.keySet().iterator().next());
            }
        }
        return answer.row();
    }

    @Override
    public void close() {
        watchdog.close();
        CloseHelper.quietCloseAll(statement, session);
    }

    /** PostgreSQL and MySQL read text as the type of the column. A number would make MySQL match text that merely starts with it. */
    private Object bindable(Value value) {
        Vendor vendor = config.database().vendor();
        boolean isTyped = value.kind() == Value.Kind.BOOLEAN
                || (value.kind() == Value.Kind.WHOLE && (vendor == Vendor.SQLITE || vendor == Vendor.OTHER));
        return isTyped ? requireNonNull(value.object()) : value.stringAsWritten();
    }

    private @Nullable TypedJson ask(List<Object> values) {
        watchdog.enter();
        try {
            return query(values);
        } catch (SQLException e) {
            if (requireNonNullElse(e.getSQLState(), "").startsWith(DATA_FAULT) && statement != null) {
                throw new RecordFault(
                        "LOOKUP_KEY_INVALID",
                        "The database refuses the key " + Names.quote(values.toString()) + ": " + Database.describe(e));
            }
            throw Outage.of(config.database().failure(watchdog.explain(e)));
        } finally {
            watchdog.leave();
        }
    }

    private @Nullable TypedJson query(List<Object> values) throws SQLException {
        if (statement == null) {
            session = watchdog.open();
            PreparedStatement prepared = session.connection.prepareStatement(config.query());
            int marks = prepared.getParameterMetaData().getParameterCount();
            if (marks != values.size()) {
                throw new SQLException(
                        "the lookup's query has %d of ?, and its key has %d expressions. Make the two agree."
                                .formatted(marks, values.size()));
            }
            prepared.setMaxRows(2);
            statement = prepared;
        }
        for (int i = 0; i < values.size(); i++) {
            statement.setObject(i + 1, values.get(i));
        }
        try (ResultSet rows = statement.executeQuery()) {
            QueryResult result = new QueryResult(rows, config.database().vendor());
            Item item = new Item();
            TypedJson row = result.next(item.clear()) ? TypedJson.copyOf(item) : null;
            if (row != null && rows.next()) {
                throw new RecordFault(
                        "LOOKUP_AMBIGUOUS",
                        "The query gives several rows for the key " + Names.quote(values.toString())
                                + ". Choose one with ORDER BY and LIMIT 1.");
            }
            return row;
        }
    }
}
