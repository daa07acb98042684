package io.headrace.core.flow;

import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.LargeRecordTurn;
import java.util.function.Supplier;

/** One copy of a step in a flow's ring, which works on a slot input by input. For one thread at a time. */
abstract class SlotWorker implements AutoCloseable {
    final FlowPlan plan;
    final FlowRecord record;

    /** Which of the slot's inputs is in hand. */
    int inputIndex;

    private final Activity activity;
    private final boolean onlyComputes;
    private final Supplier<String> step = this::describeStep;

    /** {@code number} is this copy's own among the flow's, from 1. */
    SlotWorker(FlowPlan plan, int number, boolean onlyComputes) {
        this.onlyComputes = onlyComputes;
        this.plan = plan;
        this.record = new FlowRecord(plan.route());
        this.activity = new Activity(plan.report(), plan.marks().of(number));
    }

    abstract void beginSlot(FlowSlot slot);

    /** Works on the input that {@link #record} shows. */
    abstract void onInput();

    /** Also called after a failure. */
    void endSlot() {}

    /** Any thread may ask, and may get a slightly stale answer. */
    abstract String runningStage();

    /** Names the step in the status of a stuck flow. */
    String describeStep() {
        return "stage '" + runningStage() + "'";
    }

    /**
     * Whether the record in hand is a suspect if the process ends. Stages that only compute are not blamed for a small one,
     * or two kills while their classes load would hold the flow at its first record.
     */
    boolean mayBeBlamed() {
        return !onlyComputes || record.payloadLength() >= Delivery.SUSPECT_BYTES;
    }

    /** Whether the step spends its time waiting for a server, during which other flows must not wait for their large records. */
    boolean mostlyWaits() {
        return false;
    }

    void process(FlowSlot slot) {
        activity.adopt();
        try (LargeRecordTurn turn = new LargeRecordTurn()) {
            int bytes = Math.max(slot.input.length(), slot.output.length());
            boolean isLarge = mostlyWaits() ? LargeRecordTurn.isLarge(bytes) : turn.takeFor(bytes);
            beginSlot(slot);
            inputIndex = 0;
            for (slot.input.rewind(); slot.input.hasNext(); inputIndex++) {
                slot.input.advance();
                processInput(slot.input.load(record).position());
            }
            if (isLarge) {
                record.release();
            }
        } finally {
            endSlot();
        }
        slot.chargeResults();
    }

    @Override
    public void close() {
        activity.close();
    }

    private void processInput(long position) {
        try {
            if (mayBeBlamed()) {
                activity.begin(step, position);
            } else {
                activity.beginUnmarked(step, position);
            }
            onInput();
        } catch (Error e) {
            throw Halt.at(plan, position, runningStage(), e);
        } finally {
            activity.end();
        }
    }
}
