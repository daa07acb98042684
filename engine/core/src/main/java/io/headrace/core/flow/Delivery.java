package io.headrace.core.flow;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.config.OnError;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.metrics.StepMetric;
import io.headrace.core.stage.FormerRows;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import io.headrace.kit.Io;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives finished slots to a flow's targets, in order, and commits between input records. For one thread at a time. */
final class Delivery implements AutoCloseable {
    /** How often a flow that waits for the rest of a transaction looks at the time. */
    private static final long TICK_NANOS = SECONDS.toNanos(1);

    /** A source normally continues a transaction much sooner than this, so a longer wait gets a warning. */
    private static final long LONG_WAIT_NANOS = MINUTES.toNanos(1);

    /**
     * A smaller record cannot exhaust the heap in a target, so it is not blamed for a crash. A target's first write after a
     * start can take seconds to load its client, and two kills within that time would otherwise hold the flow.
     */
    static final int SUSPECT_BYTES = 64 << 10;

    private final FlowPlan plan;
    private final TargetLane[] lanes;
    private final TargetLane[] replicas;
    private final Activity activity;
    private final ErrorLog errors;
    private final EventLog events;
    private final FlowRecord record;
    private final FlowRecord probe;
    private final Transactions transactions = new Transactions();
    private final boolean followsTransactions;
    private final Value scratch = new Value();

    /** The slots whose records a target may yet refuse, because it has not been flushed since. */
    private final List<FlowSlot> held = new ArrayList<>();

    private long lastInputNanos;
    private int outputIndex;
    private long inputSeq;
    private long seq;

    /** The epoch that wrote {@link #epochSeq}. A flow that has passed other streams' records is beyond that. */
    private long epoch;

    private long epochSeq;

    /** For the current input record: its failures that are already journaled and, if redriven, the one it retries. */
    private List<RecordFailure> standing = List.of();

    private @Nullable RecordFailure redriven;

    Delivery(FlowPlan plan, List<TargetLane> lanes, Activity activity) throws IOException {
        this.activity = activity;
        this.plan = plan;
        this.lanes = lanes.toArray(TargetLane[]::new);
        this.record = new FlowRecord(plan.route());
        this.probe = new FlowRecord(plan.route());
        this.replicas = lanes.stream().filter(TargetLane::isReplica).toArray(TargetLane[]::new);
        this.followsTransactions = lanes.stream().anyMatch(TargetLane::keepsTransactions);
        this.seq = committedSeq();
        this.errors = new ErrorLog(plan, seq);
        this.events = new EventLog(plan);
    }

    /** The last sequence, of any stream, that the flow has got through. */
    long seq() {
        return seq;
    }

    /** Moves past records that are all of other streams. */
    void passTo(long quietSeq) {
        seq = Math.max(seq, quietSeq);
    }

    /** If a source transaction is open and a target has records before it to commit, the last sequence before it. */
    OptionalLong seqBeforeOpenTransaction() {
        return Stream.of(lanes).anyMatch(lane -> mustWait(lane) && lane.seq() < transactions.lastWholeSeq())
                ? OptionalLong.of(transactions.lastWholeSeq())
                : OptionalLong.empty();
    }

    int heldSlots() {
        return held.size();
    }

    /** Has the targets send what they have been given, and returns how many slots that frees. */
    int flushHeld() throws IOException {
        int count = held.size();
        for (int i = 0; count > 0 && i < lanes.length; i++) {
            flush(lanes[i]);
        }
        held.clear();
        return count;
    }

    /** Frees the memory that a very large record took. */
    void releaseRecord() {
        record.release();
    }

    @Override
    public void close() {
        errors.close();
        events.close();
    }

    /** Writes a slot's records to the targets. The slot must stay as it is until {@link #flushHeld}. */
    void deliver(FlowSlot slot) throws IOException {
        held.add(slot);
        lastInputNanos = slot.input.count() == 0 ? lastInputNanos : plan.nanoTime();
        outputIndex = 0;
        for (TargetLane lane : lanes) {
            lane.beginSlot(slot);
        }
        slot.events.rewind();
        slot.formers.rewind();
        slot.input.rewind();
        for (int index = 0; slot.input.hasNext(); index++) {
            long position = slot.input.nextPosition();
            slot.input.advance();
            standing = errors.takeStanding(position);
            redriven = slot.redriven.isEmpty() ? null : slot.redriven.get(position);
            if (followsTransactions && !slot.asides.get(index)) {
                follow(slot, position);
            }
            deliverInput(slot, position);
            events.take(slot.events, position);
            inputSeq = position;
            moveTo(position, slot.epoch);
            for (TargetLane lane : lanes) {
                if (lane.isFull() && !mustWait(lane)) {
                    flush(lane);
                    commit(lane, false);
                }
            }
        }
        for (TargetLane lane : lanes) {
            lane.countWritten();
        }
        if (slot.throughSeq != 0) {
            moveTo(slot.throughSeq, slot.epoch);
        }
    }

    /** Keeps track of source transactions, and tells replicas what they must know before the input's records. */
    private void follow(FlowSlot slot, long position) throws IOException {
        slot.input.load(record);
        String concerned = !slot.hasNotices ? null : FormerRows.streamOf(record);
        if (concerned != null && plan.config().reads(concerned, plan.state().id())) {
            deliverNotice(slot, position, concerned);
            return;
        }
        transactions.note(record);
        for (TargetLane lane : replicas) {
            if (position > lane.seq()) {
                activity.beginUnmarked(lane.step, position);
                lane.onInput(record);
                activity.end();
            }
        }
        while (slot.formers.advanceTo(position)) {
            Target.Replica.Match match = slot.matches.removeFirst();
            for (TargetLane lane : replicas) {
                String part = slot.formers.load(record).part();
                if (concerned == null && isOwed(lane, position, part) && !isRejected(slot, position)) {
                    tell(slot, lane, position, () -> lane.onFormer(record, match));
                }
            }
        }
    }

    /** A target may have to alter a table outside its transaction, so it first commits what precedes the notice. */
    private void deliverNotice(FlowSlot slot, long position, String stream) throws IOException {
        boolean standsAlone = record.ownHeaders().get(ChangeHeader.NOTICE_PLACE) == null;
        boolean hasProbe = false;
        while (slot.formers.advanceTo(position)) {
            slot.matches.removeFirst();
            hasProbe = true;
        }
        for (TargetLane lane : replicas) {
            if (standsAlone && lane.isDirty() && !mustWait(lane)) {
                flush(lane);
                commit(lane, false);
            }
            redriven = null;
            FlowRecord result = hasProbe ? slot.formers.load(probe) : null;
            if (isOwed(lane, position, "")) {
                tell(slot, lane, position, () -> lane.onNotice(slot.input.load(record), result));
            }
        }
        transactions.noteNotice(slot.input.load(record), stream);
    }

    private void tell(FlowSlot slot, TargetLane lane, long position, Io.Task call) throws IOException {
        activity.beginUnmarked(lane.step, position);
        try {
            call.run();
        } catch (RecordFault fault) {
            fail(slot, new FlowSlot.Rejection(position, "", lane.config, fault), List.of(lane.id), true);
        } finally {
            activity.end();
        }
    }

    private static boolean isRejected(FlowSlot slot, long position) {
        return !slot.rejections.isEmpty() && slot.rejections.getFirst().position() == position;
    }

    /** A replica learns of a load from notices, so it can do without the load's truncate if a stage fails on that. */
    private boolean isSpared(TargetLane lane, FlowRecord input) {
        return lane.isReplica()
                && plan.services().tables().isCapturing(input.source())
                && Operation.of(input, scratch) == Operation.TRUNCATE
                && input.ownHeaders().get(ChangeHeader.Q_H_STREAM_POSITION.storedName()) == null;
    }

    private void deliverInput(FlowSlot slot, long position) throws IOException {
        while (isRejected(slot, position)) {
            FlowSlot.Rejection rejection = slot.rejections.removeFirst();
            List<String> targets = Arrays.stream(lanes)
                    .filter(lane ->
                            isOwed(lane, position, rejection.part()) && !isSpared(lane, slot.input.load(record)))
                    .map(lane -> lane.id)
                    .toList();
            if (!targets.isEmpty()) {
                fail(
                        slot,
                        rejection,
                        targets,
                        isChange(slot.loadFailed(plan.config(), position, rejection.part(), record)));
            }
        }
        for (; slot.output.advanceTo(position); outputIndex++) {
            for (TargetLane lane : lanes) {
                String part = slot.output.load(record).part();
                try {
                    if (isOwed(lane, position, part)) {
                        write(slot, lane, position);
                    }
                } catch (RecordFault fault) {
                    fail(
                            slot,
                            new FlowSlot.Rejection(position, part, lane.config, fault),
                            List.of(lane.id),
                            isChange(record));
                }
            }
        }
    }

    private void write(FlowSlot slot, TargetLane lane, long position) throws IOException {
        if (record.payloadLength() >= SUSPECT_BYTES) {
            activity.begin(lane.step, position);
        } else {
            activity.beginUnmarked(lane.step, position);
        }
        try {
            lane.write(record, slot, outputIndex);
        } catch (Error e) {
            throw Halt.at(plan, position, lane.id, e);
        } finally {
            activity.end();
        }
    }

    private void flush(TargetLane lane) throws IOException {
        activity.begin(lane.step);
        List<Target.Refusal> refusals = lane.flush();
        activity.end();
        for (int i = 0; i < refusals.size(); i++) {
            Target.Refusal refusal = refusals.get(i);
            FlowSlot slot = heldSlotOf(refusal.position());
            redriven = slot.redriven.get(refusal.position());
            fail(
                    slot,
                    new FlowSlot.Rejection(refusal.position(), refusal.part(), lane.config, refusal.fault()),
                    List.of(lane.id),
                    !slot.output.has(refusal.position()) || isChange(slot.output.loadAt(refusal.position(), record)));
        }
    }

    private FlowSlot heldSlotOf(long position) {
        return held.stream()
                .filter(slot -> position <= slot.throughSeq)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "A target refused sequence " + position + ", which it has not been given."));
    }

    private void moveTo(long newSeq, long newEpoch) {
        if (newSeq >= seq) {
            seq = newSeq;
            epochSeq = newSeq;
            epoch = newEpoch;
        }
    }

    private boolean isChange(FlowRecord failed) {
        return failed.attributes().get(Operation.ATTRIBUTE, scratch);
    }

    private boolean mustWait(TargetLane lane) {
        return transactions.isOpen() && lane.keepsTransactions();
    }

    /** Whether the target still needs this part of the input: it was neither delivered nor journaled as an error. */
    private boolean isOwed(TargetLane lane, long position, String part) {
        for (int i = 0; i < standing.size(); i++) {
            if (standing.get(i).covers(part, lane.id)) {
                return false;
            }
        }
        return position > lane.seq() && (redriven == null || redriven.touches(part, lane.id));
    }

    private void fail(FlowSlot slot, FlowSlot.Rejection rejection, List<String> targets, boolean isChange)
            throws IOException {
        StepConfig step = rejection.step();
        boolean wouldCorrupt =
                isChange && Stream.of(lanes).anyMatch(lane -> lane.appliesChanges() && targets.contains(lane.id));
        OnError outcome = step.outcomeOf(rejection.fault(), wouldCorrupt);
        plan.report().failed(outcome).increment();
        plan.report()
                .counter(step instanceof TargetConfig ? StepMetric.TARGET_ERRORS : StepMetric.STAGE_ERRORS, step.name())
                .increment();
        if (outcome == OnError.STOP) {
            // A skip would also pass over the earlier records of its transaction.
            String wayOut = followsTransactions
                    ? "Mend the cause and run 'headrace flow resume %s', or set onError: keep to go on without it."
                            .formatted(plan.state().id())
                    : "Mend the config and reload, or pass the record with %s."
                            .formatted(Halt.skipCommand(plan.state().id(), rejection.position()));
            throw new Halt(
                    "sequence %d fails at '%s': %s - %s %s"
                            .formatted(
                                    rejection.position(),
                                    step.name(),
                                    rejection.fault().code(),
                                    rejection.fault().getMessage(),
                                    wayOut),
                    rejection.position());
        }
        for (TargetLane lane : lanes) {
            if (targets.contains(lane.id) && !FlowRecord.isTimerPart(rejection.part())) {
                lane.onFailure(slot.input.loadAt(rejection.position(), record), rejection.fault());
            }
        }
        if (outcome == OnError.KEEP) {
            // A redriven record that fails before its split is still missing only the part that it was redriven for.
            String part = redriven != null
                            && redriven.part().length() > rejection.part().length()
                    ? redriven.part()
                    : rejection.part();
            errors.add(
                    slot.loadFailed(plan.config(), rejection.position(), rejection.part(), record),
                    part,
                    step,
                    rejection.fault(),
                    targets);
            if (errors.isFull()) {
                errors.flush(committedSeq());
            }
        }
    }

    void commitWhatIsDue() throws IOException {
        errors.flush(committedSeq());
        events.flush();
        long now = plan.nanoTime();
        for (TargetLane lane : lanes) {
            if (lane.isDue(seq, inputSeq, now)) {
                if (!held.isEmpty()) {
                    flush(lane);
                }
                commit(lane, false);
            }
        }
    }

    /** For when there is nothing to deliver. Returns how long until something may be due. */
    long rest() {
        long now = plan.nanoTime();
        long pause = transactions.isOpen() ? TICK_NANOS : Long.MAX_VALUE;
        boolean settled = seq >= plan.history().durableSeq();
        for (TargetLane lane : lanes) {
            pause = mustWait(lane) ? pause : Math.min(pause, lane.nanosUntilDue(inputSeq, now));
            settled &= !lane.isDirty();
        }
        if (transactions.isOpen() && now - lastInputNanos > LONG_WAIT_NANOS) {
            lastInputNanos = now;
            plan.report()
                    .warn("it is waiting for the rest of a transaction from " + transactions
                            + ". See to that source, or give the transaction up with 'headrace flow rewind --skip'.");
        }
        if (settled) {
            plan.report().recovered();
        }
        return pause;
    }

    /** Finishes the targets' output. Flush first. */
    void commitAll() throws IOException {
        for (TargetLane lane : lanes) {
            commit(lane, true);
        }
    }

    private void commit(TargetLane lane, boolean last) throws IOException {
        if (mustWait(lane)) {
            lane.putOff();
            return;
        }
        errors.flush(committedSeq());
        events.flush();
        if (epochSeq != seq && seq > lane.seq()) {
            moveTo(seq, plan.history().epochOf(seq));
        }
        boolean wrote = lane.isDirty();
        activity.begin(lane.step);
        lane.commit(seq, epoch, last);
        activity.end();
        if (wrote && !last && lane.seq() == committedSeq()) {
            plan.report().recovered();
        }
    }

    /** How far the slowest target has committed. */
    long committedSeq() {
        long least = Long.MAX_VALUE;
        for (TargetLane lane : lanes) {
            least = Math.min(least, lane.seq());
        }
        return least;
    }
}
