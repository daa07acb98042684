package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.metrics.StepMetric;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.value.TextBuffer;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Encodes a slot's output for one target, so that the flow's one delivering thread has only to write it. */
final class EncodingWorker extends SlotWorker {
    private final TextBuffer entry = new TextBuffer();
    private final String target;
    private final Encoder encoder;
    private final LongAdder nanos;
    private @Nullable FlowSlot slot;
    private @Nullable EncodedRecords encoded;
    private int index;
    private long startNanos;

    EncodingWorker(FlowPlan plan, int number, String target, Encoder encoder) {
        super(plan, number, true);
        this.target = target;
        this.encoder = encoder;
        this.nanos = plan.report().counter(StepMetric.TARGET_NANOS, target);
    }

    @Override
    void beginSlot(FlowSlot next) {
        startNanos = System.nanoTime();
        slot = next;
        next.finishOutput();
        encoded = new EncodedRecords(plan.resources().buffers, next.output.count());
        next.encoded.put(target, encoded);
        index = 0;
    }

    @Override
    void onInput() {
        FlowSlot current = requireNonNull(slot);
        for (long position = record.position(); current.output.advanceTo(position); index++) {
            // A large record is left to the target, which is blamed if it ends the process.
            if (current.output.load(record).payloadLength() < Delivery.SUSPECT_BYTES) {
                encode();
            }
        }
    }

    @Override
    void endSlot() {
        nanos.add(encoded == null ? 0 : System.nanoTime() - startNanos);
        encoded = null;
    }

    @Override
    boolean mayBeBlamed() {
        return false;
    }

    @Override
    String runningStage() {
        return target;
    }

    @Override
    String describeStep() {
        return "target '" + target + "'";
    }

    private void encode() {
        Encoder.Layout layout;
        try {
            layout = encoder.encode(record, entry.clear());
        } catch (RuntimeException | StackOverflowError e) {
            return; // The target fails in the same way, if it is owed the record, and its onError then applies.
        }
        requireNonNull(encoded).put(index, layout, entry);
    }
}
