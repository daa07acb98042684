package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.table.ChangeMode;
import io.headrace.plugins.jdbc.DatabaseWatchdog;
import io.headrace.plugins.jdbc.SqlSession;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Writes records and its position in one transaction. */
final class JdbcTarget implements Target.Recovering, Target.Paced, Target.Replica, Target.Replacing {
    /** Strict, so that nothing is cut to fit, yet taking the zeros that another MySQL may hold. */
    static final String MYSQL_MODE = "sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'";

    private final JdbcType.Config config;
    private final TargetContext context;
    private final DatabaseWatchdog watchdog;
    private @Nullable SqlSession connection;
    private @Nullable TargetSession session;
    private @Nullable Replicator replicator;

    JdbcTarget(JdbcType.Config config, TargetContext context) {
        this.config = config;
        this.context = context;
        this.watchdog = new DatabaseWatchdog(config.database());
    }

    @Override
    public @Nullable Progress stored() throws IOException {
        return watchdog.watch(() -> Optional.ofNullable(session().position.read()))
                .orElse(null);
    }

    @Override
    public void recover() throws IOException {
        watchdog.watch(() -> {
            session().position.claim();
            replicator().afterCommit(appliesChanges());
            return true;
        });
    }

    @Override
    public void onInput(FlowRecord received, Passage passage) throws IOException {
        watchdog.enter();
        try {
            replicator().onInput(received, passage);
        } catch (SQLException e) {
            throw failure(e);
        } finally {
            watchdog.leave();
        }
    }

    @Override
    public void onFormer(FlowRecord former, Match match) throws IOException {
        watchdog.watch(() -> {
            replicator().onFormer(former, match);
            return true;
        });
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        watchdog.enter();
        try {
            replicator().write(record);
        } catch (SQLException e) {
            throw failure(e);
        } finally {
            watchdog.leave();
        }
    }

    @Override
    public void onNotice(FlowRecord notice, @Nullable FlowRecord probe, Passage passage, boolean picksChanges)
            throws IOException {
        watchdog.watch(() -> {
            replicator().onNotice(notice, probe, passage, picksChanges);
            return true;
        });
    }

    @Override
    public List<Refusal> flush() throws IOException {
        return watchdog.watch(() -> replicator().flush());
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        watchdog.watch(() -> {
            boolean haveCopiesChanged = replicator().beforeCommit();
            session().position.write(through);
            session().sql.commit();
            replicator().afterCommit(haveCopiesChanged);
            return true;
        });
    }

    @Override
    public Comparison compare(Set<String> ignoredColumns) throws IOException {
        return watchdog.watch(() -> replicator().compare(ignoredColumns));
    }

    @Override
    public List<String> carrySequences(FlowRecord notice) throws IOException {
        return watchdog.watch(() -> replicator().carrySequences(notice));
    }

    @Override
    public Duration commitInterval() {
        return config.commitInterval();
    }

    /** A table that is loosened for a swap would take later rows as text, so the commit that ends that comes first. */
    @Override
    public boolean isFull() {
        return session != null && session.hasLoosenedTables;
    }

    @Override
    public boolean appliesChanges() {
        return config.mode() != ChangeMode.APPEND;
    }

    @Override
    public List<String> describeReplace(long afterSeq) {
        return config.mode() == ChangeMode.APPLY
                ? List.of(
                        "applies the records again, over the rows that are there. A table without a key gets them twice")
                : List.of("cannot take rows back, so they will be there twice");
    }

    @Override
    public void close() {
        watchdog.enter();
        CloseHelper.quietClose(connection);
        watchdog.leave();
        watchdog.close();
    }

    private IOException failure(SQLException cause) {
        return config.database().failure(watchdog.explain(cause));
    }

    private TargetSession session() throws SQLException {
        if (session == null) {
            connection = watchdog.open(Map.of());
            session = new TargetSession(config, context, watchdog, connection);
        }
        return session;
    }

    /** Made only after the position is claimed, so that it reads the copies' entries as that commit left them. */
    private Replicator replicator() throws SQLException {
        if (replicator == null) {
            replicator = new Replicator(session());
        }
        return replicator;
    }
}
