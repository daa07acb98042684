package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Runs each record's statements, all or none, in the transaction that also stores its position. */
final class SqlTarget implements Target.Recovering, Target.Timed {
    /** The SQLSTATEs of a wrong statement, beyond those of a bad row: syntax, names, rights, routines and parameters. */
    private static final Pattern WRONG_STATEMENT =
            Pattern.compile("(07|0A|20|2B|2D|2F|38|39|3D|3F|42|P0)...|25001|55000");

    /** MySQL's codes for a wrong statement whose SQLSTATE does not say so. */
    private static final Set<Integer> MYSQL_WRONG_STATEMENTS = Set.of(1093, 1111, 1210, 1267, 1288, 1442, 1525);

    private static final int MYSQL_NO_SAVEPOINT = 1305;
    private static final int SQLITE_WRONG_STATEMENT = 1;

    /** How many of a query's rows are in memory while they are counted. */
    private static final int FETCHED_ROWS = 1000;

    private final List<TargetContext.Event> events = new ArrayList<>();
    private final SqlTargetType.Config config;
    private final TargetContext context;
    private final Vendor vendor;
    private final List<SqlTemplate> templates;
    private final DatabaseWatchdog watchdog;
    private @Nullable SqlSession session;
    private @Nullable PositionRow position;
    private @Nullable PacketLimit limit;
    private boolean isInTransaction;
    private boolean hasRefusal;

    SqlTarget(SqlTargetType.Config config, TargetContext context) {
        this.config = config;
        this.context = context;
        this.vendor = config.database().vendor();
        this.templates = config.statements().stream()
                .map(statement ->
                        SqlTemplateParser.parse(statement, config.database().vendor()))
                .toList();
        this.watchdog = new DatabaseWatchdog(config.database());
    }

    @Override
    public @Nullable Progress stored() throws IOException {
        return watchdog.watch(() -> Optional.ofNullable(position().read())).orElse(null);
    }

    @Override
    public void recover() throws IOException {
        watchdog.watch(() -> {
            position().claim();
            return true;
        });
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        List<SqlTemplate.FilledStatement> statements =
                templates.stream().map(template -> template.fill(record)).toList();
        watchdog.watch(() -> {
            runAll(statements);
            return true;
        });
    }

    /** The engine owes no commit for a refused record, but that record has opened a transaction and may have an event. */
    @Override
    public boolean onTime(long nowNanos) {
        return hasRefusal;
    }

    @Override
    public long nanosUntilTime(long nowNanos) {
        return Long.MAX_VALUE;
    }

    /** Events follow the commit, so that a flow which reads them finds the statements' effects in the database. */
    @Override
    public void commit(Progress through, boolean last) throws IOException {
        watchdog.watch(() -> {
            position().write(through);
            session().commit();
            return true;
        });
        isInTransaction = false;
        hasRefusal = false;
        if (!events.isEmpty()) {
            context.publish(through.epoch() + "/" + through.generation() + "/" + through.seq(), events);
            events.clear();
        }
    }

    @Override
    public void close() {
        watchdog.enter();
        CloseHelper.quietClose(session);
        watchdog.leave();
        watchdog.close();
    }

    private void runAll(List<SqlTemplate.FilledStatement> statements) throws SQLException {
        SqlSession sql = session();
        if (!isInTransaction) {
            sql.begin();
            isInTransaction = true;
            if (vendor == Vendor.POSTGRESQL) { // A constraint that failed at the commit could not be put down to one
                // record.
                sql.execute("SET CONSTRAINTS ALL IMMEDIATE");
            }
        }
        sql.execute("SAVEPOINT headrace");
        int earlierEvents = events.size();
        for (int i = 0; i < statements.size(); i++) {
            SqlTemplate.FilledStatement statement = statements.get(i);
            try {
                String result = run(statement.sql());
                addEvent("successful-query", Documents.object("query", statement.shown(), "query-result", result));
            } catch (SQLException e) {
                if (!isRefusal(e)) {
                    throw e;
                }
                if (!atSavepoint("ROLLBACK TO")) {
                    sql.connection.rollback();
                }
                atSavepoint("RELEASE");
                hasRefusal = true;
                events.subList(earlierEvents, events.size()).clear();
                addEvent("failed-query", Documents.object("query", statement.shown()));
                throw new RecordFault(
                        "QUERY_EXECUTOR_001", "The database refuses statements[" + i + "]: " + Database.describe(e));
            }
        }
        atSavepoint("RELEASE");
    }

    /** Returns the statement's result in the words of the event. */
    private String run(SqlStatement sql) throws SQLException {
        if (limit != null) {
            limit.require(sql);
        }
        try (PreparedStatement statement = session().connection.prepareStatement(sql.text())) {
            statement.setFetchSize(FETCHED_ROWS);
            if (!SqlSession.bind(statement, sql.values()).execute()) {
                return statement.getUpdateCount() + " row(s) affected";
            }
            long count = 0;
            try (ResultSet rows = statement.getResultSet()) {
                while (rows.next()) {
                    count++;
                }
            }
            return count + " row(s) returned";
        }
    }

    /** Returns false if the savepoint is gone, because MySQL has committed for a statement such as TRUNCATE. */
    private boolean atSavepoint(String command) throws SQLException {
        try {
            session().execute(command + " SAVEPOINT headrace");
            return true;
        } catch (SQLException e) {
            if (vendor == Vendor.MYSQL && e.getErrorCode() == MYSQL_NO_SAVEPOINT) {
                return false;
            }
            throw e;
        }
    }

    private boolean isRefusal(SQLException failure) {
        return StatementBatch.isRefusal(failure, vendor)
                || (vendor == Vendor.SQLITE
                        ? (failure.getErrorCode() & 0xFF) == SQLITE_WRONG_STATEMENT
                        : WRONG_STATEMENT
                                .matcher(requireNonNullElse(failure.getSQLState(), ""))
                                .matches())
                || (vendor == Vendor.MYSQL && MYSQL_WRONG_STATEMENTS.contains(failure.getErrorCode()));
    }

    private void addEvent(String type, Map<String, Object> fields) {
        if (config.events()) {
            events.add(new TargetContext.Event(type, 1, fields));
        }
    }

    private PositionRow position() throws SQLException {
        if (position == null) {
            position = new PositionRow(session(), context.flowIds().get(0) + "/" + context.id());
        }
        return position;
    }

    private SqlSession session() throws SQLException {
        if (session == null) {
            session = watchdog.open(Map.of());
            session.limitWriterLockWaits();
            limit = vendor == Vendor.MYSQL ? PacketLimit.of(session) : null;
        }
        return session;
    }
}
