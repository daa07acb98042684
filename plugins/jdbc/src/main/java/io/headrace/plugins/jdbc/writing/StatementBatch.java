package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.Vendor;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

    /** The codes of MySQL and SQLite for bad rows whose SQLSTATE does not say so. */
    private static final Set<Integer> MYSQL_REFUSALS = Set.of(1118, 1265, 1364, 1366, 3819, 4025);

    private static final Set<Integer> SQLITE_REFUSALS = Set.of(18, 19, 20);

    private record QueuedWrite(long position, String part, RowWrite step) {}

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

    void add(FlowRecord record, RowWrite step) throws SQLException {
        entries.add(new QueuedWrite(record.position(), record.part(), step));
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
        BatchWork all = () -> {
            for (String statement : statements) {
                session.execute(statement);
            }
            return true;
        };
        if (!statements.isEmpty() && !attempt(all)) {
            throw new RecordFault(
                    "JDBC_308", "The table " + table + " cannot be made to fit the record: " + lastRefusal);
        }
    }

    /** Whether a failure is the fault of the row. Anything else is an outage. */
    static boolean isRefusal(SQLException failure, Vendor vendor) {
        String state = requireNonNullElse(failure.getSQLState(), "");
        return vendor == Vendor.SQLITE
                ? SQLITE_REFUSALS.contains(failure.getErrorCode() & 0xFF)
                        || Database.describe(failure).matches(".*(too many columns|reserved for internal use).*")
                : state.matches("(2[123]|44|54)...|45000|P0001|42804|42701|42710|42809|428C9|42939|0A000")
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
            refusals.add(new Target.Refusal(
                    some.get(0).position,
                    some.get(0).part,
                    wasTooLarge
                            ? new RecordFault(ErrorCode.RECORD_TOO_LARGE.name(), lastRefusal)
                            : new RecordFault(
                                    "JDBC_14",
                                    "The database refuses it: " + lastRefusal
                                            + (lastRefusal.endsWith(".") ? "" : "."))));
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

    private boolean runQuickly() throws SQLException {
        for (int start = 0, end = 0; start < entries.size(); start = end) {
            RowWrite first = entries.get(start).step;
            SqlStatement sql = first.quick();
            if (sql == null) {
                first.careful().run(this::run);
                end++;
                continue;
            }
            PreparedStatement statement = prepare(sql.text());
            for (SqlStatement next = sql;
                    next != null && next.text().equals(sql.text());
                    next = ++end < entries.size() ? entries.get(end).step.quick() : null) {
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
