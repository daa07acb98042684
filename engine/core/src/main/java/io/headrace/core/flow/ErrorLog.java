package io.headrace.core.flow;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.StepConfig;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.stage.RecordFailure;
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
 * A flow's error records in one attempt. They are journaled before any target commits past them. Those that a crash
 * left ahead of a target are read back and honoured, so a record that failed once does not succeed on the retry and
 * end up in both places.
 */
final class ErrorLog implements AutoCloseable {
    static final String PREFIX = "errors/";

    private static final int FULL_BYTES = 256 << 10;

    private final FlowPlan plan;
    private final String name;
    private final RecordBatch pending = new RecordBatch();
    private final Map<Long, List<RecordFailure>> standing = new HashMap<>();

    /** Errors that some target has yet to pass lie after this sequence, and concern inputs up to that position. */
    private long afterSeq;

    private long lastPosition;
    private long lastPendingPosition;

    ErrorLog(FlowPlan plan, long committedSeq) throws IOException {
        this.plan = plan;
        this.name = PREFIX + plan.state().key();
        StoredDocument stored = plan.journal().document(name);
        if (stored != null && stored.whole("lastPosition") > committedSeq) {
            // An error follows its input, so none that matters lies in what retention may have removed.
            afterSeq = stored.whole("afterSeq");
            lastPosition = stored.whole("lastPosition");
            plan.history()
                    .reader()
                    .scan(
                            JournalBound.afterSeq(Math.max(afterSeq, committedSeq)),
                            plan.journal().lastSeq(name),
                            (record, epoch) -> {
                                RecordFailure failure = plan.state().isErrorStream(record.stream())
                                        ? Beginnings.standing(
                                                RecordFailure.of(record), record.seq(), plan.state(), plan.journal())
                                        : null;
                                if (failure != null && failure.position() > committedSeq) {
                                    standing.computeIfAbsent(failure.position(), unused -> new ArrayList<>())
                                            .add(failure);
                                }
                                return true;
                            });
        }
    }

    /** The failures of this input that an earlier attempt journaled. Ask once for each. */
    List<RecordFailure> takeStanding(long position) {
        return standing.isEmpty() ? List.of() : requireNonNullElse(standing.remove(position), List.of());
    }

    void add(FlowRecord received, String part, StepConfig step, RecordFault fault, List<String> targets) {
        lastPendingPosition = Math.max(lastPendingPosition, received.position());
        FlowRecord error = RecordFailure.report(
                received, part, step, fault, targets, plan.services().clock().instant());
        error.attributes().put(ErrorAttribute.COLLECTOR_ID, plan.history().id());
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
