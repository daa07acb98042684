package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.stage.Gate;
import io.headrace.core.stage.ReplicaGate;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.JournalTime;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One target in one attempt: its position, and when it next commits. */
final class TargetLane implements AutoCloseable {
    /** A target whose records were all filtered out still moves its position this often, so that a restart reads little. */
    private static final long IDLE_COMMIT_NANOS = SECONDS.toNanos(30);

    /** Slow commits are spaced out so that they take at most about a third of the time. */
    private static final int WORK_PER_COMMIT = 2;

    /** Bounds what a target that does not pace itself holds in memory, and what a crash repeats. */
    private static final int UNPACED_RECORDS = 1000;

    /** The metric is updated for this many records at once. An atomic add for each record takes an eighth of the writer's time. */
    private static final int COUNTED_RECORDS = 64;

    private static final Logger LOG = LoggerFactory.getLogger(TargetLane.class);

    final TargetConfig config;
    final String id;

    /** Names the target in the status of a stuck flow. */
    final Supplier<String> step;

    private final FlowPlan plan;
    private final Target target;
    private final Target.@Nullable Paced paced;
    private final Target.@Nullable Timed timed;
    private final Target.@Nullable Transactional transactional;
    private final Target.@Nullable Replica replica;
    private final ReplicaGate replicaGate;
    private final long intervalNanos;
    private final Gate gate;
    private final LongAdder written;
    private final TargetTally tally;
    private Progress progress;
    private int uncounted;
    private long uncommitted;
    private boolean overdue;
    private long oldestMicros;
    private long committedNanos;
    private long gapNanos;

    private TargetLane(FlowPlan plan, TargetConfig config, Target target, Progress progress) {
        this.plan = plan;
        this.config = config;
        this.id = config.name();
        this.step = stepOf(config);
        this.target = target;
        this.gate = new Gate(new FlowLanes(plan.config()), config);
        this.written = plan.report().written(id);
        this.tally = new TargetTally(plan, id);
        this.progress = progress;
        this.paced = target instanceof Target.Paced capable ? capable : null;
        this.timed = target instanceof Target.Timed capable ? capable : null;
        this.transactional = target instanceof Target.Transactional capable ? capable : null;
        // A replica's old rows cannot be run through stages whose results depend on all the rows before.
        this.replica = target instanceof Target.Replica capable
                        && capable.appliesChanges()
                        && !plan.config().isStateful()
                ? capable
                : null;
        this.replicaGate = new ReplicaGate(plan.config(), config);
        this.intervalNanos = paced == null ? 0 : paced.commitInterval().toNanos();
        this.gapNanos = intervalNanos;
        this.committedNanos = plan.nanoTime();
        plan.report().committed(id, progress.seq());
    }

    static Supplier<String> stepOf(TargetConfig config) {
        return () -> "target '" + config.name() + "'";
    }

    /** Recovers the target and brings it to the flow's generation. */
    static TargetLane open(FlowPlan plan, TargetConfig config) throws IOException {
        Target target = plan.target(config);
        try {
            return new TargetLane(plan, config, target, resume(plan, config.name(), target));
        } catch (IOException e) {
            target.close();
            throw blamed(config.name(), e);
        } catch (RuntimeException | Error e) {
            target.close();
            throw e;
        }
    }

    private static Progress resume(FlowPlan plan, String id, Target target) throws IOException {
        History history = plan.history();
        FlowState state = plan.state();
        Progress progress = target.stored();
        if (progress == null) {
            long stateSeq = plan.config().isStateful() ? new StateHistory(plan).earliestSeq() : 0;
            progress = history.progress(
                    state.generation(),
                    Math.max(stateSeq, history.keptSeqBefore(state.start().bound())));
            Beginnings.note(plan, id, progress.seq());
            ExpiredGaps.accept(plan, id, progress.seq());
            recover(target);
            target.commit(progress, false);
            LOG.info(
                    "Flow '{}': target '{}' has no position, so it begins at sequence {}",
                    state.id(),
                    id,
                    progress.seq() + 1);
            return progress;
        }
        boolean ours = progress.generation() <= state.generation() && history.holds(progress);
        if (!ours && progress.generation() >= state.generation()) {
            throw new Halt(
                    ("target '%s' holds output up to sequence %d of a history that this journal does not have. The journal was wiped or restored,"
                                    + " or the target's position was removed. Choose where to go on with 'headrace flow rewind %s --to POS'.")
                            .formatted(id, progress.seq(), state.id()),
                    0);
        }
        recover(target);
        for (FlowState.Rewind rewind : state.rewinds()) {
            if (rewind.generation() > progress.generation()) {
                progress = history.progress(
                        rewind.generation(),
                        ours && !rewind.skip() ? Math.min(progress.seq(), rewind.after()) : rewind.after());
                if (target instanceof Target.Replacing replacing) {
                    replacing.rewind(progress, ours && rewind.replace());
                } else {
                    target.commit(progress, true);
                }
                ours = true;
            }
        }
        Progress kept = Skips.pass(plan, id, progress);
        ExpiredGaps.pass(plan, id, kept.seq());
        if (kept.seq() > progress.seq()) {
            target.commit(kept, false);
        }
        return kept;
    }

    private static void recover(Target target) throws IOException {
        if (target instanceof Target.Recovering recovering) {
            recovering.recover();
        }
    }

    /** The sequence of the last input record that the target has committed. */
    long seq() {
        return progress.seq();
    }

    Optional<UnsettledBatches.Batch> unsettled() {
        return target instanceof Target.Recovering recovering && recovering.unsettledFrom() != 0
                ? Optional.of(new UnsettledBatches.Batch(recovering.unsettledFrom(), recovering.unsettledThrough()))
                : Optional.empty();
    }

    boolean isDirty() {
        return uncommitted > 0;
    }

    /** Empty for a target with a condition or a lane too, since most of the encoding ahead could then be wasted. */
    Optional<Supplier<Encoder>> encoders() {
        return config.when() == null && config.lane().isEmpty() && target instanceof Target.Encoding capable
                ? capable.encoders()
                : Optional.empty();
    }

    void beginSlot(FlowSlot slot) {
        tally.sampler.beginBatch(slot.output.count());
    }

    /** Writes the record at this index of a slot's output. Throws a {@link RecordFault} if the target rejects it. */
    void write(FlowRecord record, FlowSlot slot, int index) throws IOException {
        if (gate.admits(record)) {
            EncodedRecords encoded = slot.encoded.isEmpty() ? null : slot.encoded.get(id);
            int weight = tally.sampler.nextWeight();
            long startNanos = weight == 0 ? 0 : System.nanoTime();
            try {
                if (encoded == null) {
                    target.write(record);
                } else {
                    encoded.write(index, record, (Target.Encoding) target);
                }
            } catch (IOException e) {
                throw blamed(id, e);
            } finally {
                if (weight != 0) {
                    tally.spentSince(startNanos, weight);
                }
            }
            noteTaken(record);
            tally.taken(record.position());
            if (++uncounted == COUNTED_RECORDS) {
                countWritten();
            }
        }
    }

    /** Brings the metric of written records up to date. */
    void countWritten() {
        written.add(uncounted);
        uncounted = 0;
        tally.publish();
    }

    boolean isReplica() {
        return replica != null;
    }

    void onInput(FlowRecord received) throws IOException {
        try {
            requireNonNull(replica).onInput(received, replicaGate.passage);
        } catch (IOException e) {
            throw blamed(id, e);
        }
    }

    void onFormer(FlowRecord former, Target.Replica.Match match) throws IOException {
        if (replicaGate.passage != Target.Replica.Passage.WHOLE && replicaGate.admits(former, match)) {
            try {
                requireNonNull(replica).onFormer(former, match);
            } catch (IOException e) {
                throw blamed(id, e);
            }
            noteTaken(former);
        }
    }

    void onNotice(FlowRecord notice, @Nullable FlowRecord probe) throws IOException {
        noteTaken(notice);
        boolean arrives = probe != null && replicaGate.admits(probe, Target.Replica.Match.POSSIBLE);
        try {
            requireNonNull(replica)
                    .onNotice(notice, arrives ? probe : null, replicaGate.passage, replicaGate.picksChanges);
        } catch (IOException e) {
            throw blamed(id, e);
        }
    }

    private void noteTaken(FlowRecord record) {
        oldestMicros = isDirty() ? oldestMicros : record.receivedAt().micros();
        uncommitted++;
    }

    void onFailure(FlowRecord received, RecordFault fault) {
        if (target instanceof Target.FailureListener listener) {
            listener.onFailure(received, fault);
        }
    }

    boolean isFull() {
        return isDirty() && (overdue || (paced == null ? uncommitted >= UNPACED_RECORDS : paced.isFull()));
    }

    boolean keepsTransactions() {
        return transactional != null;
    }

    boolean appliesChanges() {
        return transactional != null && transactional.appliesChanges();
    }

    /** Marks a commit as overdue, so that it happens as soon as the open source transaction ends. */
    void putOff() {
        overdue = true;
    }

    List<Target.Refusal> flush() throws IOException {
        countWritten();
        long startNanos = System.nanoTime();
        try {
            return target.flush();
        } catch (IOException e) {
            throw blamed(id, e);
        } finally {
            tally.spentSince(startNanos, 1);
        }
    }

    /** Whether to commit now that the flow has got through {@code seq}. Its last input record was at {@code inputSeq}. */
    boolean isDue(long seq, long inputSeq, long nowNanos) {
        if (!isDirty() && seq > seq()) {
            plan.report().reached(id, seq);
        }
        boolean timedOut = timed != null && timed.onTime(nowNanos);
        if (isDirty()) {
            return timedOut || nowNanos - committedNanos >= gapNanos;
        }
        return timedOut
                || isAwaited(plan.history().wantedSeq(), seq)
                || isAwaited(plan.report().state.awaitedSeq, seq)
                || (inputSeq > seq() && nowNanos - committedNanos >= IDLE_COMMIT_NANOS);
    }

    /** Whether retention or a snapshot is waiting for a commit through a sequence that the flow has got past. */
    private boolean isAwaited(long wantedSeq, long flowSeq) {
        return seq() < wantedSeq && wantedSeq <= flowSeq;
    }

    /** How long until {@link #isDue} must be asked again, if no record comes. */
    long nanosUntilDue(long inputSeq, long nowNanos) {
        long nanos = isDirty() || inputSeq > seq()
                ? committedNanos + (isDirty() ? gapNanos : IDLE_COMMIT_NANOS) - nowNanos
                : Long.MAX_VALUE;
        return timed == null ? nanos : Math.min(nanos, timed.nanosUntilTime(nowNanos));
    }

    /** Commits through {@code seq}. A target that is already past it, while another catches up, keeps its position. */
    void commit(long seq, long epoch, boolean last) throws IOException {
        long started = plan.nanoTime();
        Progress through = seq > seq() ? new Progress(progress.journal(), epoch, progress.generation(), seq) : progress;
        long startNanos = System.nanoTime();
        try {
            target.commit(through, last);
        } catch (IOException e) {
            throw blamed(id, e);
        } finally {
            tally.spentSince(startNanos, 1);
        }
        if (isDirty()) {
            plan.report().took(id, JournalTime.micros(plan.services().clock().instant()) - oldestMicros);
        }
        progress = through;
        uncommitted = 0;
        overdue = false;
        committedNanos = plan.nanoTime();
        gapNanos = Math.max(intervalNanos, WORK_PER_COMMIT * (committedNanos - started));
        plan.report().committed(id, seq());
    }

    @Override
    public void close() {
        countWritten();
        target.close();
    }

    private static IOException blamed(String id, IOException failure) {
        return new IOException("target '" + id + "': " + IoErrors.describe(failure), failure);
    }
}
