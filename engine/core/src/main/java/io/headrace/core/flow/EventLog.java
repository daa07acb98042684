package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.stage.Parents;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.util.Map;

/**
 * The events of a flow's stages in one attempt. They are journaled with their input record's position before any target
 * commits past it, so that processing the input again does not repeat them.
 */
final class EventLog implements AutoCloseable {
    static final String PREFIX = "stage-events/";

    private static final int FULL_BYTES = 256 << 10;

    private final FlowPlan plan;
    private final String name;
    private final RecordBatch pending;
    private final FlowRecord record;
    private final Parents parents = new Parents();
    private long throughPosition;

    EventLog(FlowPlan plan) {
        this.plan = plan;
        this.pending = plan.resources().newBatch();
        this.name = PREFIX + plan.state().key();
        this.record = new FlowRecord(plan.route());
        StoredDocument stored = plan.journal().document(name);
        if (stored != null && stored.whole("generation") == plan.state().generation()) {
            throughPosition = stored.whole("throughPosition");
        }
    }

    /** Takes the events of the input at this position, which are next in the batch. */
    void take(RecordBatch events, long position) throws IOException {
        boolean isNew = position > throughPosition;
        while (events.advanceTo(position)) {
            if (isNew) {
                pending.add(parents.link(events.load(record)));
                throughPosition = position;
            }
        }
        if (pending.length() >= FULL_BYTES) {
            flush();
        }
    }

    void flush() throws IOException {
        if (pending.count() > 0) {
            Map<String, Object> mark =
                    Documents.object("generation", plan.state().generation(), "throughPosition", throughPosition);
            plan.journal().append(pending, name, mark);
            pending.clear();
        }
    }

    @Override
    public void close() {
        pending.close();
    }
}
