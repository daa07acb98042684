package io.headrace.engine.runner;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.IoErrors;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Gate;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetConfig;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.JournalTime;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One target in one attempt: its position, and when it next commits. */
final class Lane implements AutoCloseable {
    /** A target that has been given nothing still moves its position this often, so that a restart reads little. */
    private static final long IDLE_COMMIT_NANOS = SECONDS.toNanos(30);

    /** Slow commits are spaced out so that they take at most about a third of the time. */
    private static final int WORK_PER_COMMIT = 2;

    private static final Logger LOG = LoggerFactory.getLogger(Lane.class);

    final TargetConfig config;
    final String id;

    /** Names it in the reason of a flow that is stuck. */
    final Supplier<String> step;

    private final Plan plan;
    private final Target target;
    private final Gate gate;
    private final LongAdder written;
    private Progress progress;
    private boolean dirty;
    private boolean overdue;
    private long oldestMicros;
    private long committedNanos;
    private long gapNanos;

    private Lane(Plan plan, TargetConfig config, Target target, Progress progress) {
        this.plan = plan;
        this.config = config;
        this.id = config.name();
        this.step = stepOf(config);
        this.target = target;
        this.gate = new Gate(config);
        this.written = plan.report().written(id);
        this.progress = progress;
        this.gapNanos = target.commitInterval().toNanos();
        this.committedNanos = plan.nanoTime();
        plan.report().committed(id, progress.seq());
    }

    static Supplier<String> stepOf(TargetConfig config) {
        return () -> "target '" + config.name() + "'";
    }

    /** Recovers the target and brings it to the flow's generation. */
    static Lane open(Plan plan, TargetConfig config) throws IOException {
        Target target = plan.target(config);
        try {
            return new Lane(plan, config, target, resume(plan, config.name(), target));
        } catch (IOException e) {
            target.close();
            throw blamed(config.name(), e);
        } catch (RuntimeException | Error e) {
            target.close();
            throw e;
        }
    }

    private static Progress resume(Plan plan, String id, Target target) throws IOException {
        History history = plan.history();
        FlowState state = plan.state();
        Progress progress = target.stored();
        if (progress == null) {
            progress = history.progress(
                    state.generation(), history.keptSeqBefore(state.start().bound()));
            Beginnings.note(plan, id, progress.seq());
            target.recover();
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
        target.recover();
        for (FlowState.Rewind rewind : state.rewinds()) {
            if (rewind.generation() > progress.generation()) {
                progress = history.progress(
                        rewind.generation(),
                        ours && !rewind.skip() ? Math.min(progress.seq(), rewind.after()) : rewind.after());
                target.begin(progress, ours && rewind.replace());
                ours = true;
            }
        }
        Progress kept = Skips.pass(plan, id, progress);
        if (kept.seq() > progress.seq()) {
            target.commit(kept, false);
        }
        return kept;
    }

    /** The last input record that it has committed. */
    long seq() {
        return progress.seq();
    }

    long unsettledFrom() {
        return target.unsettledFrom();
    }

    boolean isDirty() {
        return dirty;
    }

    /** Throws a {@link RecordFault} for a record that it cannot take. */
    void write(FlowRecord record) throws IOException {
        if (gate.admits(record)) {
            try {
                target.write(record);
            } catch (IOException e) {
                throw blamed(id, e);
            }
            oldestMicros = dirty ? oldestMicros : record.receivedAt().micros();
            dirty = true;
            written.increment();
        }
    }

    void onFailure(FlowRecord received, RecordFault fault) {
        target.onFailure(received, fault);
    }

    boolean isFull() {
        return dirty && (overdue || target.isFull());
    }

    boolean keepsTransactions() {
        return target.keepsTransactions();
    }

    boolean appliesChanges() {
        return target.appliesChanges();
    }

    /** Has it commit at the first chance, since it cannot now. */
    void putOff() {
        overdue = true;
    }

    List<Target.Refusal> flush() throws IOException {
        try {
            return target.flush();
        } catch (IOException e) {
            throw blamed(id, e);
        }
    }

    /** Whether to commit now that the flow has got through this sequence. */
    boolean isDue(long seq, long nowNanos) {
        if (!dirty && seq > seq()) {
            plan.report().reached(id, seq);
        }
        boolean timedOut = target.onTime(nowNanos);
        if (dirty) {
            return timedOut || nowNanos - committedNanos >= gapNanos;
        }
        long wantedSeq = plan.history().wantedSeq();
        boolean holdsRetentionUp = seq() < wantedSeq && wantedSeq <= seq;
        return timedOut || holdsRetentionUp || (seq > seq() && nowNanos - committedNanos >= IDLE_COMMIT_NANOS);
    }

    /** How long it may be left alone. */
    long nanosUntilDue(long nowNanos) {
        return dirty ? committedNanos + gapNanos - nowNanos : Long.MAX_VALUE;
    }

    /** A target that is ahead of the flow, which is catching another up, keeps its position. */
    void commit(long seq, long epoch, boolean last) throws IOException {
        long started = plan.nanoTime();
        Progress through = seq > seq() ? new Progress(progress.journal(), epoch, progress.generation(), seq) : progress;
        try {
            target.commit(through, last);
        } catch (IOException e) {
            throw blamed(id, e);
        }
        if (dirty) {
            plan.report().took(id, JournalTime.micros(plan.services().clock().instant()) - oldestMicros);
        }
        progress = through;
        dirty = false;
        overdue = false;
        committedNanos = plan.nanoTime();
        gapNanos = Math.max(target.commitInterval().toNanos(), WORK_PER_COMMIT * (committedNanos - started));
        plan.report().committed(id, seq());
    }

    @Override
    public void close() {
        target.close();
    }

    private static IOException blamed(String id, IOException failure) {
        return new IOException("target '" + id + "': " + IoErrors.describe(failure), failure);
    }
}
