package io.headrace.core.flow;

import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Remembers when each target began without a position, as a target with a new root does. Such a target reads the flow's
 * records for itself, so the error records that were made earlier under its id are not owed to it. If they were, a redrive
 * would deliver those records twice.
 */
final class Beginnings {
    private static final String PREFIX = "began/";

    private Beginnings() {}

    /** Call it before the target's first commit. The target reads the records after {@code afterSeq}. */
    static void note(FlowPlan plan, String target, long afterSeq) throws IOException {
        long atSeq = plan.history().durableSeq();
        if (atSeq > afterSeq) { // Otherwise it reads no record that could have failed before.
            plan.journal().put(name(plan.state(), target), Documents.object("atSeq", atSeq, "afterSeq", afterSeq));
        }
    }

    /**
     * Returns the failure without the targets that started afresh after it, or null if no target is left or a rewind
     * has superseded it. {@code errorSeq} is the sequence of the error record that reports the failure.
     */
    static @Nullable RecordFailure standing(
            @Nullable RecordFailure failure, long errorSeq, FlowState state, FlowJournal journal) {
        if (failure == null || state.supersedes(failure)) {
            return null;
        }
        List<String> owed = failure.targets().stream()
                .filter(target -> {
                    StoredDocument began = journal.document(name(state, target));
                    return began == null
                            || began.whole("atSeq") < errorSeq
                            || began.whole("afterSeq") >= failure.position();
                })
                .toList();
        return owed.isEmpty() ? null : failure.withTargets(owed);
    }

    private static String name(FlowState state, String target) {
        return PREFIX + state.key() + "/" + target;
    }
}
