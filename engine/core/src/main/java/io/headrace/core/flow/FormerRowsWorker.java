package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.stage.FormerRows;
import io.headrace.core.stage.StageRun;
import org.jspecify.annotations.Nullable;

/** Works out, for a flow's replicas, what the stages make of each notice and of each change's old row. */
final class FormerRowsWorker extends SlotWorker {
    private final FormerRows rows;
    private final boolean needsOldRows;
    private @Nullable FlowSlot slot;

    FormerRowsWorker(FlowPlan plan, int number, boolean needsOldRows) {
        super(plan, number, StageRun.whole(plan.config()).onlyComputes());
        this.needsOldRows = needsOldRows;
        this.rows = new FormerRows(plan.config(), plan.route(), plan.services().limits(), (former, match) -> {
            requireNonNull(slot).formers.add(former);
            slot.matches.add(match);
        });
    }

    @Override
    void beginSlot(FlowSlot next) {
        slot = next;
    }

    @Override
    void onInput() {
        if (FormerRows.streamOf(record) != null) {
            rows.ofNotice(record);
        } else if (needsOldRows) {
            rows.ofChange(record);
        }
    }

    @Override
    String runningStage() {
        return rows.runningStage();
    }

    @Override
    public void close() {
        super.close();
        rows.close();
    }
}
