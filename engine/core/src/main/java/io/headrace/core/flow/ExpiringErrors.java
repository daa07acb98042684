package io.headrace.core.flow;

import io.headrace.core.block.DamageException;
import io.headrace.core.block.RecordBatch;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.stage.Events;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.IoErrors;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.LongPredicate;

/** Warns before retention removes one flow's open error records, and reports those that it removes. For retention's thread. */
final class ExpiringErrors {
    private static final String PREFIX = "errors-removed/";

    /** An event lists this many sequences at most, which keeps it under 20 KB. It always has the count and the range. */
    private static final int MAX_LISTED = 1000;

    /** On a full disk the event may have to wait for the very removal that it reports. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Services services;
    private final FlowReport report;

    /** The oldest open error record, or 0 if there is none up to {@link #searchedSeq}. */
    private long oldestOpen;

    private long searchedSeq;

    ExpiringErrors(Services services, FlowReport report) {
        this.services = services;
        this.report = report;
    }

    /** Returns a warning if there is an open error record up to this sequence, or else an empty string. */
    String foresee(FlowState state, long throughSeq) throws IOException {
        long oldest = oldestOpen(state, throughSeq);
        return oldest == 0 || oldest > throughSeq
                ? ""
                : "Retention will soon remove open error records of flow '%s'. Run 'headrace errors redrive %s', or save them with 'headrace errors list %s'."
                        .formatted(state.id(), state.id(), state.id());
    }

    /** Call it before the records up to this sequence are removed. It reports each error record exactly once. */
    void beforeRemoval(FlowState state, long lastSeq) throws IOException {
        String name = PREFIX + state.key();
        StoredDocument stored = services.journal().document(name);
        long oldest = oldestOpen(state, lastSeq);
        if (oldest == 0) {
            return;
        }
        LongSummaryStatistics all = new LongSummaryStatistics();
        List<Long> listed = new ArrayList<>();
        scan(state, Math.max(oldest - 1, stored == null ? 0 : stored.whole("throughSeq")), lastSeq, seq -> {
            all.accept(seq);
            return listed.size() == MAX_LISTED || listed.add(seq);
        });
        if (all.getCount() == 0) {
            return;
        }
        report.warn(
                "retention has removed %d of its open error records, from sequence %d to %d. They can no longer be redriven."
                        .formatted(all.getCount(), all.getMin(), all.getMax()));
        Map<String, Object> fields = Documents.object(
                "record-count", all.getCount(), "first-seq", all.getMin(), "last-seq", all.getMax(), "seqs", listed);
        Thread writer = Threads.daemon("errors-removed", () -> store(state, name, fields, lastSeq));
        writer.start();
        Threads.join(writer, PATIENCE);
    }

    private void store(FlowState state, String name, Map<String, Object> fields, long throughSeq) {
        TargetContext.Event event = new TargetContext.Event("errors-removed", 1, fields);
        try (RecordBatch batch = new RecordBatch()) {
            batch.add(Events.load(new FlowRecord(Route.NONE), event, state.id(), state.id(), services.clock()));
            services.journal().append(batch, name, Documents.object("throughSeq", throughSeq));
        } catch (IOException | HeadraceException e) {
            report.warn("retention has removed the open error records " + Documents.write(fields)
                    + ", and the event could not be stored: " + IoErrors.describe(e));
        }
    }

    /** Reads each stretch of the journal once, and none at all while the flow has no error record that could be open. */
    private long oldestOpen(FlowState state, long throughSeq) throws IOException {
        if (oldestOpen != 0) {
            long known = oldestOpen;
            oldestOpen = 0;
            scan(state, known - 1, known, this::found);
        }
        if (oldestOpen == 0 && searchedSeq < throughSeq) {
            scan(state, searchedSeq, throughSeq, this::found);
            searchedSeq = oldestOpen == 0 ? throughSeq : oldestOpen;
        }
        return oldestOpen;
    }

    private boolean found(long seq) {
        oldestOpen = seq;
        return false;
    }

    /** Visits the sequences of the open error records in a range, until the visitor returns false. */
    private void scan(FlowState state, long afterSeq, long throughSeq, LongPredicate visitor) throws IOException {
        Redrive errors = new Redrive(state, services);
        long after =
                Math.max(afterSeq, Math.max(errors.doneSeq(), services.history().firstSeq() - 1));
        long last = Math.min(throughSeq, errors.lastErrorSeq());
        JournalReader.RecordVisitor ifOpen = (record, epoch) -> !errors.isOpen(record) || visitor.test(record.seq());
        while (after < last) {
            try {
                services.history().reader().scan(JournalBound.afterSeq(after), last, errors::concerns, ifOpen);
                return;
            } catch (DamageException damage) {
                // Damage is reported elsewhere, and must not keep retention from removing it.
                after = Math.max(after + 1, damage.lastSeq());
            }
        }
    }
}
