package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.Vendor;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes records and its position in one transaction. */
final class JdbcTarget implements Target.Recovering, Target.Paced, Target.Transactional, Target.Replacing {
    private record OpenSession(SqlSession session, PositionRow position, StatementBatch batch, Planner planner) {}

    @FunctionalInterface
    private interface SessionWork {
        void on(OpenSession open) throws SQLException;
    }

    private final JdbcType.Config config;
    private final TargetContext context;
    private final DatabaseWatchdog watchdog;
    private @Nullable OpenSession open;

    JdbcTarget(JdbcType.Config config, TargetContext context) {
        this.config = config;
        this.context = context;
        this.watchdog = new DatabaseWatchdog(config.database());
    }

    @Override
    public @Nullable Progress stored() throws IOException {
        watchdog.enter();
        try {
            return open().position.read();
        } catch (SQLException e) {
            throw config.database().failure(watchdog.explain(e));
        } finally {
            watchdog.leave();
        }
    }

    @Override
    public void recover() throws IOException {
        run(now -> now.position.claim());
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        run(now -> {
            RowWrite step = now.planner.plan(record);
            if (step != null) {
                now.batch.add(record, step);
            }
        });
    }

    @Override
    public List<Refusal> flush() throws IOException {
        run(now -> now.batch.send());
        return requireNonNull(open).batch.takeRefusals();
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        run(now -> {
            now.session.begin();
            now.position.write(through);
            now.session.commit();
        });
    }

    @Override
    public Duration commitInterval() {
        return config.commitInterval();
    }

    @Override
    public boolean appliesChanges() {
        return config.mode() == JdbcType.ChangeMode.APPLY;
    }

    @Override
    public List<String> describeReplace(long afterSeq) {
        return appliesChanges()
                ? List.of(
                        "applies the records again, over the rows that are there. A table without a key gets them twice")
                : List.of("cannot take rows back, so they will be there twice");
    }

    @Override
    public void close() {
        watchdog.enter();
        Optional.ofNullable(open).ifPresent(now -> now.session.close());
        watchdog.leave();
        watchdog.close();
    }

    private void run(SessionWork work) throws IOException {
        watchdog.enter();
        try {
            work.on(open());
        } catch (SQLException e) {
            throw config.database().failure(watchdog.explain(e));
        } finally {
            watchdog.leave();
        }
    }

    private OpenSession open() throws SQLException {
        if (open == null) {
            SqlSession session = watchdog.open(Map.of());
            StatementBatch batch = new StatementBatch(session);
            open = new OpenSession(
                    session,
                    new PositionRow(session, context.flowIds().get(0) + "/" + context.id()),
                    batch,
                    new Planner(
                            config, new TargetTables(config.database(), watchdog, session, batch, config.drifts())));
            if (session.vendor == Vendor.MYSQL) {
                // Strict, so that nothing is cut to fit, yet taking the zeros that another MySQL may hold.
                session.execute(
                        "SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', lock_wait_timeout = 60");
                batch.limitTo(PacketLimit.of(session));
            } else if (session.vendor == Vendor.POSTGRESQL) {
                session.execute("SET lock_timeout = '60s'");
            }
        }
        return open;
    }
}
