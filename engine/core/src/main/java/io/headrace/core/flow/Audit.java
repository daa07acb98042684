package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.stage.Chain;
import io.headrace.core.stage.FormerRows;
import io.headrace.core.stage.Gate;
import io.headrace.core.stage.ReplicaGate;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.value.Value;
import io.headrace.kit.Io;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Takes a source's present tables through a flow's stages to its replicas, without delivering anything: to compare them, or
 * to carry sequences over. For one thread.
 *
 * <p>Writes cause no false alarm in a comparison. A row that differs is reported only if the journal has no change of it
 * from before the copy was read until after the source was, so that both sides stood still.
 */
public final class Audit implements Chain.RecordSink {
    /** A capturing source, as an audit uses it. */
    public interface AuditedSource {
        String id();

        String stream();

        void scan(Predicate<String> isWanted, boolean withRows, PollingType.Capturing.RowSink sink) throws IOException;

        /** Returns once the journal has every change that the database has committed so far. */
        void catchUp() throws IOException;
    }

    private record Audited(String id, Target.Replica target, Gate gate, ReplicaGate replicaGate) {}

    @FunctionalInterface
    private interface Step {
        void take(int replica, FlowRecord record) throws IOException;
    }

    @FunctionalInterface
    private interface NoticeStep {
        void take(int replica, FlowRecord notice, @Nullable FlowRecord probe) throws IOException;
    }

    private static final AttributeName SCHEMA = new AttributeName(TableAttributes.SCHEMA);
    private static final AttributeName TABLE = new AttributeName(TableAttributes.TABLE);

    private final FlowPlan plan;
    private final List<AuditedSource> sources;
    private final List<Audited> replicas = new ArrayList<>();
    private final RecordBatch results = new RecordBatch();
    private final RecordBatch formers = new RecordBatch();
    private final FlowRecord record;
    private final FlowRecord result;

    Audit(FlowPlan plan, List<AuditedSource> all) {
        this.plan = plan;
        this.sources = all.stream()
                .filter(source ->
                        plan.config().reads(source.stream(), plan.state().id()))
                .toList();
        this.record = new FlowRecord(plan.route());
        this.result = new FlowRecord(plan.route());
    }

    /** The ids of the capturing sources that the flow reads. */
    public List<String> sourceIds() {
        return sources.stream().map(AuditedSource::id).toList();
    }

    /** Compares the tables that {@code isWanted} accepts, and returns one result for each table of each replica. */
    public List<Map<String, Object>> compare(Predicate<String> isWanted, Set<String> ignoredColumns)
            throws IOException {
        List<Target.Replica.Comparison> comparisons = new ArrayList<>();
        try (Chain chain = chain();
                FormerRows formerRows = formerRows()) {
            openReplicas();
            long afterSeq = Long.MAX_VALUE;
            for (Audited replica : replicas) {
                Progress stored = replica.target.stored();
                afterSeq = Math.min(afterSeq, stored == null ? 0 : stored.seq());
                comparisons.add(replica.target.compare(ignoredColumns));
            }
            scan(
                    isWanted,
                    true,
                    formerRows,
                    (i, notice, probe) -> comparisons.get(i).beginTable(notice, probe),
                    () -> deliver(chain, (i, row) -> comparisons.get(i).expect(row)));
            for (Target.Replica.Comparison comparison : comparisons) {
                comparison.readCopies();
            }
            for (AuditedSource source : sources) {
                source.catchUp();
            }
            Set<List<Object>> unsettled = excludeChanges(afterSeq, chain, formerRows, comparisons);
            List<Map<String, Object>> found = new ArrayList<>();
            for (int i = 0; i < replicas.size(); i++) {
                for (Map<String, Object> table : comparisons.get(i).results()) {
                    Map<String, Object> entry = Documents.object("target", replicas.get(i).id);
                    entry.putAll(table);
                    if (unsettled.contains(
                            List.of(requireNonNull(table.get("source")), requireNonNull(table.get("table"))))) {
                        entry.keySet().retainAll(Set.of("target", "source", "table", "copy"));
                        entry.put("result", "changing");
                    }
                    found.add(entry);
                }
            }
            return found;
        } finally {
            CloseHelper.quietCloseAll(comparisons);
            close();
        }
    }

    /** Returns one line for each sequence of each replica. */
    public List<String> carrySequences() throws IOException {
        List<String> lines = new ArrayList<>();
        try (FormerRows formerRows = formerRows()) {
            openReplicas();
            scan(
                    table -> true,
                    false,
                    formerRows,
                    (i, notice, probe) -> replicas.get(i)
                            .target
                            .carrySequences(notice)
                            .forEach(line -> lines.add(replicas.get(i).id + ": " + line)),
                    () -> {});
            return lines;
        } finally {
            close();
        }
    }

    @Override
    public void accept(FlowRecord output) {
        results.add(output);
    }

    /** A row that fails in a stage is not in the copy either. */
    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {}

    private void openReplicas() throws IOException {
        for (TargetConfig config : plan.config().targets()) {
            Target target = plan.target(config);
            if (target instanceof Target.Replica replica
                    && replica.appliesChanges()
                    && !plan.config().isStateful()) {
                replicas.add(new Audited(
                        config.name(),
                        replica,
                        new Gate(new FlowLanes(plan.config()), config),
                        new ReplicaGate(plan.config(), config)));
            } else {
                target.close();
            }
        }
        if (sources.isEmpty() || replicas.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "Flow '" + plan.state().id()
                            + "' keeps no replica. Name a flow that reads the stream of a postgres-cdc"
                            + " or mysql-cdc source, and has a jdbc target in the mode apply or history.");
        }
    }

    /** Leaves each row in {@link #record} for {@code onRow}. */
    private void scan(
            Predicate<String> isWanted, boolean withRows, FormerRows formerRows, NoticeStep onNotice, Io.Task onRow)
            throws IOException {
        HeaderMapWriter shared = new HeaderMapWriter();
        for (AuditedSource source : sources) {
            source.scan(isWanted, withRows, (attributes, item) -> {
                if (item.role == Item.Role.EVENT) {
                    shared.clear();
                    attributes.forEach(shared::put);
                }
                item.load(record, item.stream(source.stream(), source.id()), source.id(), shared.map());
                if (item.role != Item.Role.EVENT) {
                    onRow.run();
                    return;
                }
                formers.clear();
                formerRows.ofNotice(record);
                for (int i = 0; i < replicas.size(); i++) {
                    onNotice.take(i, record, probe(replicas.get(i)));
                }
            });
        }
    }

    private @Nullable FlowRecord probe(Audited replica) {
        formers.rewind();
        if (!formers.hasNext()) {
            return null;
        }
        formers.advance();
        return replica.replicaGate.admits(formers.load(result), Target.Replica.Match.POSSIBLE) ? result : null;
    }

    private void deliver(Chain chain, Step step) throws IOException {
        results.clear();
        chain.run(record);
        for (results.rewind(); results.hasNext(); ) {
            results.advance();
            for (int i = 0; i < replicas.size(); i++) {
                try {
                    if (replicas.get(i).gate.admits(results.load(result))) {
                        step.take(i, result);
                    }
                } catch (RecordFault neverDelivered) {
                    // The flow would have made an error record of it.
                }
            }
        }
    }

    /** Returns the tables, by source and name, that changed as a whole and so cannot be compared. */
    private Set<List<Object>> excludeChanges(
            long afterSeq, Chain chain, FormerRows formerRows, List<Target.Replica.Comparison> comparisons)
            throws IOException {
        Set<List<Object>> unsettled = new HashSet<>();
        Step exclude = (i, change) -> comparisons.get(i).exclude(change);
        Value scratch = new Value();
        long lastSeq = plan.history().durableSeq();
        long fromSeq = Math.max(afterSeq, plan.history().firstSeq() - 1);
        RecordPicker picker = new RecordPicker(plan, true);
        plan.history().reader().scan(JournalBound.afterSeq(fromSeq), lastSeq, (stored, epoch) -> {
            FlowRecord change = picker.pick(stored);
            if (change == null) {
                return true;
            }
            Operation operation = Operation.of(record.load(change), scratch);
            if (FormerRows.streamOf(record) != null || operation == Operation.TRUNCATE || operation == Operation.LOAD) {
                unsettled.add(List.of(
                        record.source(),
                        record.attribute(SCHEMA, scratch).string() + "."
                                + record.attribute(TABLE, scratch).string()));
                return true;
            }
            formers.clear();
            formerRows.ofChange(record);
            for (formers.rewind(); formers.hasNext(); ) {
                formers.advance();
                for (int i = 0; i < replicas.size(); i++) {
                    exclude.take(i, formers.load(result));
                }
            }
            deliver(chain, exclude);
            return true;
        });
        return unsettled;
    }

    private Chain chain() {
        return new Chain(plan.config(), plan.route(), plan.services().limits(), this);
    }

    private FormerRows formerRows() {
        return new FormerRows(
                plan.config(), plan.route(), plan.services().limits(), (former, match) -> formers.add(former));
    }

    private void close() {
        replicas.forEach(replica -> replica.target.close());
        results.close();
        formers.close();
    }
}
