package io.headrace.plugins.iceberg;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.table.ChangeMode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The engine's side of the target. It runs each call with the plugin's class loader, and puts failures into words. */
final class IcebergTarget implements Target.Recovering, Target.Paced, Target.Timed, Target.Replica, Target.Replacing {
    private final IcebergType.Config config;
    private final LakeSession session;
    private final LakeTables tables;
    private final Dispatcher dispatcher;

    IcebergTarget(IcebergType.Config config, TargetContext context) {
        this.config = config;
        this.session = new LakeSession(config, context);
        this.tables = new LakeTables(session);
        this.dispatcher = new Dispatcher(session, tables);
    }

    @Override
    public @Nullable Progress stored() throws IOException {
        return session.call(() -> Optional.ofNullable(tables.position())).orElse(null);
    }

    @Override
    public void recover() throws IOException {
        session.run(tables::recover);
    }

    @Override
    public void onInput(FlowRecord received, Passage passage) throws IOException {
        if (dispatcher.hasFormers()) {
            session.run(dispatcher::removeFormers);
        }
        dispatcher.input.read(received, passage);
    }

    @Override
    public void onFormer(FlowRecord former, Match match) throws IOException {
        session.run(() -> dispatcher.onFormer(former, match));
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        session.run(() -> dispatcher.write(record));
    }

    @Override
    public void onNotice(FlowRecord notice, @Nullable FlowRecord probe, Passage passage, boolean picksChanges)
            throws IOException {
        session.run(() -> dispatcher.onNotice(notice, probe, passage, picksChanges));
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        session.run(() -> {
            dispatcher.removeFormers();
            tables.commit(through);
        });
    }

    @Override
    public Duration commitInterval() {
        return config.commitInterval();
    }

    @Override
    public boolean onTime(long nowNanos) {
        return tables.millisUntilExpiry() <= 0;
    }

    @Override
    public long nanosUntilTime(long nowNanos) {
        return MILLISECONDS.toNanos(tables.millisUntilExpiry());
    }

    @Override
    public boolean appliesChanges() {
        return config.mode() != ChangeMode.APPEND;
    }

    @Override
    public Comparison compare(Set<String> ignoredColumns) throws IOException {
        return session.call(() -> new LakeComparison(session, tables, ignoredColumns));
    }

    @Override
    public List<String> carrySequences(FlowRecord notice) {
        return List.of();
    }

    @Override
    public List<String> describeReplace(long afterSeq) throws IOException {
        return session.call(() -> new Rewinds(session, tables).describe(afterSeq));
    }

    @Override
    public List<String> tablesWith(LongPredicate positions) throws IOException {
        return session.call(() -> new Rewinds(session, tables).tablesWith(positions));
    }

    @Override
    public void rewind(Progress to, boolean replace) throws IOException {
        session.run(() -> new Rewinds(session, tables).rewind(to, replace));
    }

    @Override
    public void close() {
        session.close();
    }
}
