package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.stage.FormerRows;
import io.headrace.core.stage.RecordFailure;
import io.headrace.core.stage.ResumePoint;
import io.headrace.core.state.Tick;
import io.headrace.engine.Names;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which of the journal's records a flow takes: those of its streams, its redriven ones, notices for replicas, and those for its state. */
final class RecordPicker {
    private final FlowPlan plan;
    private final FlowRecord record;
    private final String redriveStream;
    private final JournalBound start;
    private final boolean withNotices;
    private final Set<String> stateStreams;

    private String lastStream = "";
    private boolean readsLastStream;
    private boolean isNotice;
    private boolean isLastStreamForState;
    private boolean isAside;
    private @Nullable RecordFailure redriven;

    RecordPicker(FlowPlan plan, boolean withNotices) {
        this.plan = plan;
        this.record = new FlowRecord(plan.route());
        this.redriveStream = Names.redriveStream(plan.state().key());
        this.start = plan.state().start().bound();
        this.withNotices = withNotices;
        this.stateStreams = plan.state().stateStreams(plan.config());
    }

    /** Whether the flow may take any record of this stream. Any thread may ask. */
    boolean concerns(String stream) {
        return plan.reads(stream)
                || stream.equals(redriveStream)
                || stateStreams.contains(stream)
                || (withNotices && stream.startsWith(Names.eventStream("")));
    }

    /** The record as the flow takes it, valid until the next call, or null. For one thread at a time. */
    @Nullable
    FlowRecord pick(RecordView stored) {
        String stream = stored.stream();
        if (!stream.equals(lastStream)) {
            lastStream = stream;
            readsLastStream = plan.reads(stream);
            isLastStreamForState = stateStreams.contains(stream);
        }
        String concerned = withNotices ? FormerRows.streamOf(stored) : null;
        isNotice = concerned != null;
        redriven = null;
        boolean isWanted = readsLastStream || (concerned != null && plan.reads(concerned));
        // The targets are past what the flow has skipped, but a rebuild of its state reads that again.
        boolean isSkipped = !stateStreams.isEmpty() && plan.state().hasSkipped(stored.seq());
        isWanted = isWanted
                && !isSkipped
                && start.isReachedBy(stored.seq(), stored.receivedAt().micros());
        isAside = !isWanted && isLastStreamForState && !(isSkipped && Tick.isTick(stored));
        if (isWanted || isAside) {
            return record.load(stored);
        }
        if (stream.equals(redriveStream) && !isSkipped) {
            redriven = Beginnings.standing(
                    requireNonNull(RecordFailure.of(stored)),
                    RecordFailure.errorSeqOf(stored),
                    plan.state(),
                    plan.journal());
        }
        return redriven == null ? null : ResumePoint.restore(redriven, record.load(stored), plan.config());
    }

    /** Whether the record that was last picked must end its slot. A tick may fire enough timers to fill one. */
    boolean endsSlot() {
        return isAside && Tick.isTick(record);
    }

    /** Adds the record that was last picked to a slot. */
    void addTo(FlowSlot slot) {
        if (isAside) {
            slot.asides.set(slot.input.count());
        }
        slot.input.add(record);
        slot.hasNotices |= isNotice;
        if (redriven != null) {
            slot.redriven.put(record.position(), redriven);
        }
    }
}
