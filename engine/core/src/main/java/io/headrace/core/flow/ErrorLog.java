package io.headrace.core.flow;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.StepConfig;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.stage.RecordFailure;
import io.headrace.core.stage.ResumePoint;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A flow's error records in one attempt. They are journaled before any target commits past them. After a crash, those
 * ahead of a target's position are read back and the target does not get the failed records, so that a record cannot
 * succeed on the retry and end up in both the error stream and the target.
 */
final class ErrorLog implements AutoCloseable {
    static final String PREFIX = "errors/";

    private static final int FULL_BYTES = 256 << 10;

    private final FlowPlan plan;
    private final String name;
    private final RecordBatch pending;
    private final Map<Long, List<RecordFailure>> standing = new HashMap<>();

    /** Error records that a target has not passed lie after {@code afterSeq}, for inputs up to {@code lastPosition}. */
    private long afterSeq;

    private long lastPosition;
    private long lastPendingPosition;

    ErrorLog(FlowPlan plan, long committedSeq) throws IOException {
        this.plan = plan;
        this.pending = plan.resources().newBatch();
        this.name = PREFIX + plan.state().key();
        StoredDocument stored = plan.journal().document(name);
        if (stored != null && stored.whole("lastPosition") > committedSeq) {
            // An error record follows its input, so retention cannot have removed one that still matters.
            afterSeq = stored.whole("afterSeq");
            lastPosition = stored.whole("lastPosition");
            JournalBound from = JournalBound.afterSeq(Math.max(afterSeq, committedSeq));
            plan.history().reader().scan(from, plan.journal().lastSeq(name), (record, epoch) -> {
                RecordFailure failure = plan.state().isErrorStream(record.stream())
                        ? Beginnings.standing(RecordFailure.of(record), record.seq(), plan.state(), plan.journal())
                        : null;
                if (failure != null && failure.position() > committedSeq) {
                    standing.computeIfAbsent(failure.position(), unused -> new ArrayList<>())
                            .add(failure);
                }
                return true;
            });
        }
    }

    /** Removes and returns the failures that an earlier attempt journaled for this input record. */
    List<RecordFailure> takeStanding(long position) {
        return standing.isEmpty() ? List.of() : requireNonNullElse(standing.remove(position), List.of());
    }

    void add(FlowRecord received, String part, StepConfig step, RecordFault fault, List<String> targets) {
        lastPendingPosition = Math.max(lastPendingPosition, received.position());
        FlowRecord error = RecordFailure.report(
                received, part, step, fault, targets, plan.services().clock().instant());
        error.attributes().put(ErrorAttribute.COLLECTOR_ID, plan.history().id());
        ResumePoint.mark(error, plan.config());
        pending.add(error);
    }

    boolean isFull() {
        return pending.length() >= FULL_BYTES;
    }

    /** {@code committedSeq} is how far the slowest target has committed. */
    void flush(long committedSeq) throws IOException {
        if (pending.count() > 0) {
            afterSeq = lastPosition <= committedSeq ? plan.history().durableSeq() : afterSeq;
            lastPosition = Math.max(lastPosition, lastPendingPosition);
            plan.journal().append(pending, name, Documents.object("afterSeq", afterSeq, "lastPosition", lastPosition));
            pending.clear();
        }
    }

    @Override
    public void close() {
        pending.close();
    }
}
