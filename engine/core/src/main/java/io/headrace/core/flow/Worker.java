package io.headrace.core.flow;

import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.stage.Chain;
import io.headrace.core.stage.FormerRows;
import io.headrace.core.stage.Selections;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.LargeRecordTurn;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Runs a flow's stages over whole slots. For one thread. */
final class Worker implements Chain.RecordSink, AutoCloseable {
    /** The bytes that a rejection is charged for its use of memory and of the journal. */
    private static final int REJECTION_BYTES = 4 << 10;

    private static final long LEAST_BUDGET_BYTES = 512 << 10;

    /** Thrown when the output of one input record exceeds its byte budget. */
    private static final class TooMuch extends RuntimeException {
        TooMuch() {
            super(null, null, false, false);
        }
    }

    private final FlowPlan plan;
    private final List<StageConfig> stages;
    private final Chain chain;
    private final @Nullable FormerRows formers;
    private final boolean needsOldRows;
    private final FlowRecord record;
    private final Activity activity;
    private final Supplier<String> runningStage;

    /** The most bytes that one input record may produce, since all are held in memory and may go into one commit. */
    private final long budgetBytes;

    private FlowSlot slot = new FlowSlot();
    private long position;
    private int inputBytes;
    private long spentBytes;

    Worker(FlowPlan plan, int threadNumber, List<TargetConfig> replicas) {
        this.formers = replicas.isEmpty()
                ? null
                : new FormerRows(plan.config(), plan.route(), plan.services().limits(), this::addFormer);
        this.needsOldRows = replicas.stream()
                .anyMatch(target -> Selections.passage(plan.config(), target) != Target.Replica.Passage.WHOLE);
        this.plan = plan;
        this.stages = plan.config().stages();
        this.record = new FlowRecord(plan.route());
        this.budgetBytes = Math.max(
                LEAST_BUDGET_BYTES, 2 * plan.services().limits().requestBytes().bytes());
        this.chain = new Chain(plan.config(), plan.route(), plan.services().limits(), this);
        this.activity = new Activity(plan.report(), plan.marks().of(threadNumber));
        this.runningStage = () -> "stage '" + chain.runningStage() + "'";
    }

    void process(FlowSlot next) {
        slot = next;
        if (stages.isEmpty() && !needsOldRows && !slot.hasNotices) {
            slot.output.mirror(slot.input);
            return;
        }
        try (LargeRecordTurn turn = new LargeRecordTurn()) {
            boolean isLarge = turn.takeFor(slot.input.length());
            runStages();
            if (isLarge) {
                record.release();
            }
        }
    }

    private void runStages() {
        for (slot.input.rewind(); slot.input.hasNext(); ) {
            slot.input.advance();
            position = slot.input.load(record).position();
            inputBytes = record.payloadLength();
            spentBytes = 0;
            try {
                activity.begin(runningStage, position);
                if (formers == null || prepareReplicas(formers)) {
                    chain.run(record);
                }
            } catch (TooMuch e) {
                rejectWhole();
            } catch (Error e) {
                throw Halt.at(plan, position, chain.runningStage(), e);
            } finally {
                activity.end();
            }
        }
    }

    /** Returns whether the record goes through the stages too, which a notice does only if the flow reads events. */
    private boolean prepareReplicas(FormerRows rows) {
        if (FormerRows.streamOf(record) != null) {
            rows.ofNotice(record);
            return plan.config().reads(record.stream(), plan.state().id());
        }
        if (needsOldRows) {
            rows.ofChange(record);
        }
        return true;
    }

    private void addFormer(FlowRecord former, Target.Replica.Match match) {
        slot.formers.add(former);
        slot.matches.add(match);
    }

    @Override
    public void accept(FlowRecord result) {
        int before = slot.output.length();
        slot.output.add(result);
        spend(slot.output.length() - before);
    }

    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {
        slot.rejections.add(new FlowSlot.Rejection(position, part, stage, fault));
        spend(part.isEmpty() ? 0 : REJECTION_BYTES + inputBytes); // Each error record holds the whole input.
    }

    @Override
    public void event(StepConfig stage, FlowRecord event) {
        int before = slot.events.length();
        slot.events.add(event.trace(position, "", 0));
        spend(slot.events.length() - before);
    }

    @Override
    public InstantSource clock() {
        return plan.services().clock();
    }

    @Override
    public LongAdder counter(StepConfig stage, String name, String help) {
        return plan.services()
                .metrics()
                .counter(name, help, "flow", plan.state().id(), "stage", stage.name());
    }

    @Override
    public boolean delivers() {
        return true;
    }

    @Override
    public void close() {
        activity.close();
        chain.close();
        CloseHelper.close(formers);
    }

    private void spend(int bytes) {
        spentBytes += bytes;
        if (spentBytes > budgetBytes && !stages.isEmpty()) {
            throw new TooMuch();
        }
    }

    private void rejectWhole() {
        Optional<FlowSlot.Rejection> first = slot.rejections.stream()
                .filter(rejection -> rejection.position() == position)
                .findFirst();
        slot.rejections.removeIf(rejection -> rejection.position() == position);
        slot.output.dropLast(position);
        slot.events.dropLast(position);
        String message =
                "The records and errors made from this one are over twice limits.requestBytes. Send smaller records, or raise the limit."
                        + first.map(rejection ->
                                        " The first error: " + rejection.fault().getMessage())
                                .orElse("");
        StepConfig blamed = first.map(FlowSlot.Rejection::step).orElse(stages.get(stages.size() - 1));
        slot.rejections.add(new FlowSlot.Rejection(
                position, "", blamed, new RecordFault(ErrorCode.RECORD_TOO_LARGE.name(), message)));
    }
}
