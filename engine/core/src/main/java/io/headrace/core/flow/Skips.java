package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;

/** Takes a target past records that retention removed before it had them, and reports each such range once. */
final class Skips {
    static final String PREFIX = "skips/";

    private Skips() {}

    /** Returns the position to resume from. Halts a flow without {@code maxLag}, which must not lose records. */
    static Progress pass(FlowPlan plan, String target, Progress progress) throws IOException {
        long lastRemoved = plan.history().firstSeq() - 1;
        if (progress.seq() >= lastRemoved) {
            return progress;
        }
        if (plan.config().maxLag() == null) {
            throw new Halt(
                    "target '%s' has yet to get sequences %d to %d, which the journal no longer has. Restore it, or pass them with %s."
                            .formatted(
                                    target,
                                    progress.seq() + 1,
                                    lastRemoved,
                                    Halt.skipCommand(plan.state().id(), lastRemoved)),
                    0);
        }
        report(plan, target, progress, lastRemoved);
        return plan.history().progress(progress.generation(), lastRemoved);
    }

    private static void report(FlowPlan plan, String target, Progress progress, long lastSeq) throws IOException {
        String name = PREFIX + plan.state().key() + "/" + target;
        StoredDocument stored = plan.journal().document(name);
        long reportedSeq =
                stored != null && stored.whole("generation") == progress.generation() ? stored.whole("throughSeq") : 0;
        long firstSeq = 1 + Math.max(progress.seq(), reportedSeq);
        if (firstSeq > lastSeq) {
            return;
        }
        TargetContext.Event event = new TargetContext.Event(
                "records-skipped", 1, Documents.object("target", target, "first-seq", firstSeq, "last-seq", lastSeq));
        try (RecordBatch batch = new RecordBatch()) {
            batch.add(new FlowTargetContext(plan, target).asRecord(event, new FlowRecord(plan.route())));
            plan.journal()
                    .append(batch, name, Documents.object("generation", progress.generation(), "throughSeq", lastSeq));
        }
        plan.report().skipped(target).add(lastSeq - firstSeq + 1);
        plan.report()
                .warn(
                        "target '%s' fell over maxLag (%s) behind, and skips sequences %d to %d, which retention has removed."
                                .formatted(target, plan.config().maxLag(), firstSeq, lastSeq));
    }
}
