package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.stage.Chain;
import io.headrace.core.stage.FormerRows;
import io.headrace.core.stage.StageRun;
import io.headrace.core.state.StageStates;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes a slot's records through one run of a flow's stages. The first run starts from the input, and a later one from
 * the results of the run before, which its own results then replace.
 */
class StageWorker extends SlotWorker implements Chain.RecordSink {
    /** The bytes that a rejection is charged for its use of memory and of the journal. */
    private static final int REJECTION_BYTES = 4 << 10;

    private static final long LEAST_BUDGET_BYTES = 512 << 10;

    /** Thrown when the output of one input record exceeds its byte budget. */
    private static final class TooMuch extends RuntimeException {
        TooMuch() {
            super(null, null, false, false);
        }
    }

    private final List<StageConfig> stages;
    final Chain chain;
    private final boolean isConcurrent;
    private final ArrayDeque<FlowSlot.Rejection> earlierRejections = new ArrayDeque<>(0);

    /** The most bytes that one input record may produce, since all are held in memory and may go into one commit. */
    private final long budgetBytes;

    private final LongAccumulator countedMark;
    private final long retriedThrough;

    private RecordBatch earlierOutput;
    private RecordBatch earlierEvents;
    private @Nullable FlowSlot slot;
    private boolean isFirstRun;

    /** Whether timers are firing, whose output does not count towards the input's budget. */
    boolean isInTimer;

    private long position;

    /** The last input that has exceeded the budget. */
    private long rejectedPosition;

    private int inputBytes;
    private long spentBytes;

    /** {@code states} is null if the run has no stateful stage. */
    StageWorker(FlowPlan plan, int number, StageRun run, @Nullable StageStates states) {
        super(plan, number, run.onlyComputes());
        this.stages = plan.config().stages().subList(run.from(), run.to());
        this.isConcurrent = run.copies() > 1;
        this.budgetBytes = Math.max(
                LEAST_BUDGET_BYTES, 2 * plan.services().limits().requestBytes().bytes());
        this.earlierOutput = plan.resources().newBatch();
        this.earlierEvents = plan.resources().newBatch();
        this.chain = new Chain(plan.config(), run, plan.route(), plan.services().limits(), this, states);
        this.countedMark = plan.report().counted.of("stages " + run.from());
        this.retriedThrough = plan.report().counted.retriedThrough("stages " + run.from());
        chain.tally().exportTo(plan.services().metrics(), plan.state().id());
    }

    @Override
    void beginSlot(FlowSlot next) {
        slot = next;
        chain.tally().beginBatch(next.input.count());
        isFirstRun = !next.hasOutput;
        next.hasOutput = true;
        RecordBatch output = earlierOutput;
        RecordBatch events = earlierEvents;
        earlierOutput = next.output;
        earlierEvents = next.events;
        next.output = output;
        next.events = events;
        earlierOutput.rewind();
        earlierEvents.rewind();
        earlierRejections.addAll(next.rejections);
        next.rejections.clear();
        output.reserve(Math.min(next.input.length(), SlotFiller.SLOT_BYTES));
    }

    @Override
    void onInput() {
        position = record.position();
        inputBytes = record.payloadLength();
        spentBytes = 0;
        chain.tally().beginInput(position <= retriedThrough);
        runInput();
    }

    /** Takes the input in hand, or what the earlier runs have made of it, through the stages. */
    void runInput() {
        try {
            if (!isFirstRun) {
                runEarlierResults();
            } else if (!slot().asides.get(inputIndex) && (!slot().hasNotices || isForStages())) {
                chain.run(record);
            }
        } catch (TooMuch e) {
            rejectWhole();
            spentBytes = 0;
            if (!isFirstRun) {
                runEarlierResults(); // What timers have made is no part of the input, and still goes on.
            }
        }
    }

    @Override
    void endSlot() {
        chain.tally().publish();
        countedMark.accumulate(position);
        earlierOutput.clear();
        earlierEvents.clear();
        earlierRejections.clear();
    }

    @Override
    boolean mostlyWaits() {
        return isConcurrent;
    }

    @Override
    String runningStage() {
        return chain.runningStage();
    }

    @Override
    public void accept(FlowRecord result) {
        RecordBatch output = slot().output;
        int before = output.length();
        output.add(result);
        spend(result.isFromTimer() ? 0 : output.length() - before);
    }

    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {
        slot().rejections.add(new FlowSlot.Rejection(position, part, stage, fault));
        spend(
                part.isEmpty() || FlowRecord.isTimerPart(part)
                        ? 0
                        : REJECTION_BYTES + inputBytes); // Each error record holds the whole input.
    }

    @Override
    public void event(StepConfig stage, FlowRecord event) {
        addEvent(event);
    }

    void addEvent(FlowRecord event) {
        RecordBatch events = slot().events;
        int before = events.length();
        events.add(event.trace(position, "", 0));
        spend(isInTimer ? 0 : events.length() - before);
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
        super.close();
        chain.close();
    }

    /** A notice goes through the stages only if the flow reads events. */
    private boolean isForStages() {
        return FormerRows.streamOf(record) == null
                || plan.config().reads(record.stream(), plan.state().id());
    }

    /** Keeps the earlier runs' errors and events in the order of their inputs, and counts them towards the budget. */
    private void runEarlierResults() {
        while (!earlierRejections.isEmpty() && earlierRejections.getFirst().position() <= position) {
            FlowSlot.Rejection rejection = earlierRejections.removeFirst();
            if (rejection.position() == position && isWanted(rejection.part())) {
                reject(rejection.part(), rejection.step(), rejection.fault());
            }
        }
        while (earlierEvents.advanceTo(position)) {
            if (isWanted("")) {
                addEvent(earlierEvents.load(record));
            }
        }
        while (earlierOutput.advanceTo(position)) {
            if (isWanted(earlierOutput.load(record).part())) {
                chain.resume(record);
            }
        }
    }

    private boolean isWanted(String part) {
        return position != rejectedPosition || FlowRecord.isTimerPart(part);
    }

    final FlowSlot slot() {
        return requireNonNull(slot);
    }

    private void spend(int bytes) {
        spentBytes += bytes;
        if (spentBytes > budgetBytes && !stages.isEmpty()) {
            throw new TooMuch();
        }
    }

    private void rejectWhole() {
        FlowSlot failed = slot();
        rejectedPosition = position;
        Predicate<FlowSlot.Rejection> isOfInput =
                rejection -> rejection.position() == position && !FlowRecord.isTimerPart(rejection.part());
        Optional<FlowSlot.Rejection> first =
                failed.rejections.stream().filter(isOfInput).findFirst();
        failed.rejections.removeIf(isOfInput);
        dropOutput(failed.output);
        failed.events.dropLast(position);
        String message =
                "The records and errors made from this one are over twice limits.requestBytes. Send smaller records, or raise the limit."
                        + first.map(rejection ->
                                        " The first error: " + rejection.fault().getMessage())
                                .orElse("");
        StepConfig blamed = first.map(FlowSlot.Rejection::step).orElse(stages.get(stages.size() - 1));
        failed.rejections.add(new FlowSlot.Rejection(
                position, "", blamed, new RecordFault(ErrorCode.RECORD_TOO_LARGE.name(), message)));
    }

    /** Drops what was made from the input in hand, and keeps what timers have made beside it. */
    private void dropOutput(RecordBatch output) {
        try (RecordBatch kept = plan.resources().newBatch()) {
            for (output.rewind(); output.advanceTo(position); ) {
                if (output.load(record).isFromTimer()) {
                    kept.add(record);
                }
            }
            output.dropLast(position);
            while (kept.advanceTo(position)) {
                output.add(kept.load(record));
            }
        }
    }
}
