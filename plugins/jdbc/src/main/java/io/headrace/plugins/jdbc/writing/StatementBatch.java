package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Steps on their way to the database, in order. They go first in their quick forms, batched. If that fails they are taken
 * back and done carefully, by halves, until each step that the database refuses stands alone.
 */
final class StatementBatch {
    private static final int MAX_STEPS = 2000;
    private static final int MAX_PREPARED = 256;
    private static final String FOREIGN_KEY_ADVICE =
            " To have a CDC source's changes skip foreign keys, set fireTriggers: false. PostgreSQL's user then needs GRANT SET ON PARAMETER session_replication_role.";

    /** The codes of MySQL and SQLite for bad rows whose SQLSTATE does not say so. */
    private static final Set<Integer> MYSQL_REFUSALS = Set.of(1118, 1265, 1364, 1366, 3819, 4025);

    private static final Set<Integer> SQLITE_REFUSALS = Set.of(18, 19, 20);

    /**
     * Where a step is from.
     *
     * @param place names the row and table of a change in a message, and is empty for a plain record
     * @param lane steps of different lanes may overtake each other, and null is in every lane
     * @param owner takes a refusal, and returns false if the flow must deal with it
     */
    record Origin(
            long position,
            String part,
            Supplier<String> place,
            @Nullable Object lane,
            Predicate<RecordFault> owner) {
        static Origin of(FlowRecord record) {
            return new Origin(record.position(), record.part(), () -> "", null, fault -> false);
        }
    }

    private record QueuedWrite(Origin origin, RowWrite step) {}

    @FunctionalInterface
    private interface BatchWork {
        boolean run() throws SQLException;
    }

    private final List<QueuedWrite> entries = new ArrayList<>();
    private final List<Target.Refusal> refusals = new ArrayList<>();
    private final Map<String, PreparedStatement> prepared = new HashMap<>();
    private final SqlSession session;
    private @Nullable PacketLimit limit;
    private String lastRefusal = "";
    private boolean wasTooLarge;

    StatementBatch(SqlSession session) {
        this.session = session;
    }

    void limitTo(PacketLimit limit) {
        this.limit = limit;
    }

    void add(Origin origin, RowWrite step) throws SQLException {
        entries.add(new QueuedWrite(origin, step));
        if (entries.size() == MAX_STEPS) {
            send();
        }
    }

    void send() throws SQLException {
        if (!entries.isEmpty() && !attempt(this::runQuickly)) {
            bisect(entries);
        }
        entries.clear();
    }

    List<Target.Refusal> takeRefusals() {
        List<Target.Refusal> taken = List.copyOf(refusals);
        refusals.clear();
        return taken;
    }

    /** Runs DDL within the transaction. */
    void alter(List<String> statements, TableName table) throws SQLException {
        String refusal = tryAll(statements);
        if (!refusal.isEmpty()) {
            throw new RecordFault("JDBC_308", "The table " + table + " cannot be made to fit the record: " + refusal);
        }
    }

    /** Runs all of these statements or none, and returns the database's refusal or an empty string. */
    String tryAll(List<String> statements) throws SQLException {
        BatchWork all = () -> {
            for (String statement : statements) {
                session.execute(statement);
            }
            return true;
        };
        return statements.isEmpty() || attempt(all) ? "" : lastRefusal;
    }

    /** Runs one statement now, and returns whether the database took it. */
    boolean tryOne(SqlStatement sql) throws SQLException {
        send();
        return attempt(() -> run(sql) >= 0);
    }

    /** Whether a failure is the fault of the row. Anything else is an outage. */
    static boolean isRefusal(SQLException failure, Vendor vendor) {
        String state = requireNonNullElse(failure.getSQLState(), "");
        return vendor == Vendor.SQLITE
                ? SQLITE_REFUSALS.contains(failure.getErrorCode() & 0xFF)
                        || Database.describe(failure).matches(".*(too many columns|reserved for internal use).*")
                : state.matches(
                                "(2[123]|44|54)...|45000|P0001|2BP01|42846|42P16|42804|42701|42710|42809|428C9|42939|0A000")
                        || (vendor == Vendor.MYSQL && MYSQL_REFUSALS.contains(failure.getErrorCode()));
    }

    private void bisect(List<QueuedWrite> some) throws SQLException {
        BatchWork all = () -> {
            for (QueuedWrite entry : some) {
                entry.step.careful().run(this::run);
            }
            return true;
        };
        if (attempt(all)) {
            return;
        }
        if (some.size() == 1) {
            Origin origin = some.get(0).origin;
            String place = origin.place.get();
            RecordFault fault = wasTooLarge
                    ? new RecordFault(ErrorCode.RECORD_TOO_LARGE.name(), lastRefusal)
                    : new RecordFault(
                            "JDBC_14",
                            "The database refuses " + (place.isEmpty() ? "it" : place) + ": " + lastRefusal
                                    + (lastRefusal.endsWith(".") ? "" : ".")
                                    + (!place.isEmpty()
                                                    && lastRefusal
                                                            .toLowerCase(Locale.ROOT)
                                                            .contains("foreign key")
                                            ? FOREIGN_KEY_ADVICE
                                            : ""));
            if (!origin.owner.test(fault)) {
                refusals.add(new Target.Refusal(origin.position, origin.part, fault));
            }
        } else {
            bisect(some.subList(0, some.size() / 2));
            bisect(some.subList(some.size() / 2, some.size()));
        }
    }

    /** Returns whether the work was done. If not, none of it shows. */
    private boolean attempt(BatchWork work) throws SQLException {
        session.begin();
        session.execute("SAVEPOINT headrace");
        boolean isDone = false;
        try {
            isDone = work.run();
        } catch (SQLException e) {
            if (!isRefusal(e, session.vendor)) {
                throw e;
            }
            lastRefusal = Database.describe(e);
            wasTooLarge = e instanceof PacketLimit.Exceeded;
            forgetStatements();
        }
        if (!isDone) {
            session.execute("ROLLBACK TO SAVEPOINT headrace");
        }
        session.execute("RELEASE SAVEPOINT headrace");
        return isDone;
    }

    /** Steps of one table are brought together where that is allowed, since only neighbours share a batch. */
    private List<QueuedWrite> inLanes() {
        Map<Object, List<QueuedWrite>> lanes = new LinkedHashMap<>();
        for (QueuedWrite entry : entries) {
            if (entry.origin.lane == null) {
                return entries;
            }
            lanes.computeIfAbsent(entry.origin.lane, unused -> new ArrayList<>())
                    .add(entry);
        }
        return lanes.values().stream().flatMap(List::stream).toList();
    }

    private boolean runQuickly() throws SQLException {
        List<QueuedWrite> ordered = inLanes();
        for (int start = 0, end = 0; start < ordered.size(); start = end) {
            RowWrite first = ordered.get(start).step;
            SqlStatement sql = first.quick();
            if (sql == null) {
                first.careful().run(this::run);
                end++;
                continue;
            }
            PreparedStatement statement = prepare(sql.text());
            // MySQL's driver joins a batch of inserts into one statement, which must fit in a packet.
            long roomBytes = limit == null ? Long.MAX_VALUE : limit.bytes();
            for (SqlStatement next = sql;
                    next != null && next.text().equals(sql.text());
                    next = ++end < ordered.size() ? ordered.get(end).step.quick() : null) {
                roomBytes -= PacketLimit.mostBytes(next);
                if (roomBytes <= 0 && end > start) {
                    break;
                }
                bind(statement, next).addBatch();
            }
            if (IntStream.of(statement.executeBatch()).anyMatch(count -> count <= 0) && first.needsRow()) {
                return false;
            }
        }
        return true;
    }

    private int run(SqlStatement sql) throws SQLException {
        PreparedStatement statement = bind(prepare(sql.text()), sql);
        if (!sql.text().startsWith("SELECT")) {
            return statement.executeUpdate();
        }
        try (ResultSet found = statement.executeQuery()) {
            return found.next() ? 1 : 0;
        }
    }

    private PreparedStatement bind(PreparedStatement statement, SqlStatement sql) throws SQLException {
        if (limit != null) {
            limit.require(sql);
        }
        return SqlSession.bind(statement, sql.values());
    }

    private PreparedStatement prepare(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            if (prepared.size() == MAX_PREPARED) {
                forgetStatements();
            }
            statement = session.connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        return statement;
    }

    private void forgetStatements() {
        CloseHelper.quietCloseAll(prepared.values());
        prepared.clear();
    }
}
