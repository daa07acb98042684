package io.headrace.core.flow;

import io.headrace.core.block.CommitRecords;
import io.headrace.core.block.RecordBatch;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.journal.RemovedException;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;

/**
 * Keeps a target from passing a stream's expired records unnoticed. A target goes without those that had expired when it
 * began, or when its flow was rewound to the earliest record. Any later gap is reported, or stops the flow. For one thread.
 */
final class ExpiredGaps implements CommitRecords.RemovalListener {
    static final String PREFIX = "expired/";

    private final FlowPlan plan;

    /** For each stream met so far, the sequence through which no target is owed its expired records. */
    private final Map<String, Long> settledSeqs = new HashMap<>();

    /** Watches one attempt's reading. Its targets must be open. */
    ExpiredGaps(FlowPlan plan) {
        this.plan = plan;
    }

    /** Lets a target go without the records after {@code afterSeq} that have expired until now. */
    static void accept(FlowPlan plan, String target, long afterSeq) throws IOException {
        Map<String, Long> expired = plan.history().expiredAfter(afterSeq, plan::delivers);
        if (!expired.isEmpty()) {
            plan.journal().put(name(plan, target), Documents.object("streams", expired));
        }
    }

    /** Reports the records that have expired before a target at {@code seq} had them, or halts a flow without {@code maxLag}. */
    static void pass(FlowPlan plan, String target, long seq) throws IOException {
        SortedMap<String, Long> expired = plan.history().expiredAfter(seq, plan::delivers);
        try (RecordBatch events = new RecordBatch()) {
            for (Map.Entry<String, Long> last : expired.entrySet()) {
                long firstSeq = Math.max(seq, acceptedSeq(plan, target, last.getKey())) + 1;
                if (firstSeq <= last.getValue()) {
                    events.add(skip(plan, target, last.getKey(), firstSeq, last.getValue()));
                }
            }
            if (events.count() > 0) {
                plan.journal().append(events, name(plan, target), Documents.object("streams", expired));
            }
        }
    }

    /** Fails the attempt, so that the next one reports the gap. */
    @Override
    public void onRemoved(String stream, long firstSeq, long lastSeq, boolean isExpired) {
        if (isExpired && lastSeq > settledSeqs.computeIfAbsent(stream, this::settledSeq)) {
            throw new RemovedException(stream, lastSeq);
        }
    }

    private long settledSeq(String stream) {
        return plan.config().targets().stream()
                .filter(target -> plan.delivers(stream))
                .map(TargetConfig::name)
                .mapToLong(target -> Math.max(plan.report().committedSeq(target), acceptedSeq(plan, target, stream)))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private static FlowRecord skip(FlowPlan plan, String target, String stream, long firstSeq, long lastSeq) {
        if (plan.config().maxLag() == null) {
            throw new Halt(
                    "target '%s' has yet to get the records of stream '%s' from sequence %d to %d, which the journal no longer has. Set the flow's maxLag to go on without them."
                            .formatted(target, stream, firstSeq, lastSeq),
                    0);
        }
        plan.report()
                .warn(
                        "target '%s' fell over maxLag (%s) behind, and skips the records of stream '%s' from sequence %d to %d, which retention has removed."
                                .formatted(target, plan.config().maxLag(), stream, firstSeq, lastSeq));
        plan.report().skipped(target).add(lastSeq - firstSeq + 1);
        TargetContext.Event event = new TargetContext.Event(
                "records-skipped",
                1,
                Documents.object("target", target, "stream", stream, "first-seq", firstSeq, "last-seq", lastSeq));
        return new FlowTargetContext(plan, target).asRecord(event, new FlowRecord(plan.route()));
    }

    private static long acceptedSeq(FlowPlan plan, String target, String stream) {
        StoredDocument stored = plan.journal().document(name(plan, target));
        return stored == null || !stored.object("streams").has(stream)
                ? 0
                : stored.object("streams").whole(stream);
    }

    private static String name(FlowPlan plan, String target) {
        return PREFIX + plan.state().key() + "/" + target;
    }
}
