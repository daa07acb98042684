package io.headrace.core.flow;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.stage.RecordFailure;
import io.headrace.core.stage.StageRun;
import io.headrace.core.stage.StateDriver;
import io.headrace.core.state.Tick;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The one worker for the run that holds a flow's stateful stages. After a restart it is also given the inputs between the snapshot
 * and the targets' position. Those only bring the state up to date, and nothing comes of them.
 */
final class StatefulWorker extends StageWorker {
    private final StateKeeper keeper;
    private final FlowConfig config;
    private final StateDriver driver;
    private final Set<String> sideStreams;
    private final BiConsumer<StageConfig, RecordFault> onSideFault = this::ignoreSideRecord;
    private @Nullable RecordFailure redriven;
    private long lastPosition;
    private boolean hasWarned;

    StatefulWorker(FlowPlan plan, int number, StageRun run, StateKeeper keeper) {
        super(plan, number, run, keeper.stages());
        this.keeper = keeper;
        this.config = plan.config();
        this.driver = chain.driver();
        this.sideStreams = plan.config().sideStreams();
    }

    @Override
    void process(FlowSlot slot) {
        keeper.apply(() -> {
            super.process(slot);
            return lastPosition;
        });
    }

    @Override
    void runInput() {
        FlowSlot slot = slot();
        lastPosition = record.position();
        redriven = slot.redriven.isEmpty() ? null : slot.redriven.get(lastPosition);
        try {
            if (redriven != null) { // It fires no timers, because only the part that failed goes on to the targets.
                super.runInput();
                return;
            }
            isInTimer = true;
            if (!slot.asides.get(inputIndex)) {
                driver.begin(lastPosition, record.receivedAt().micros());
                isInTimer = false;
                super.runInput();
                isInTimer = true;
                driver.end();
            } else if (Tick.isTick(record)) {
                driver.tick(lastPosition, record.receivedAt().micros(), Tick.of(record, config));
            }
        } catch (StateDriver.TimerFailure failure) {
            throw new Halt(failure.getMessage() + " Mend the stage, and reload.", lastPosition);
        } finally {
            isInTimer = false;
        }
        if (!sideStreams.isEmpty() && sideStreams.contains(slot.input.load(record).stream())) {
            driver.side(record, onSideFault);
        }
    }

    @Override
    public boolean isNewToState(FlowRecord reached) {
        return redriven == null || redriven.touches(reached.part());
    }

    @Override
    public void leftState(FlowRecord result) {
        if (isOwed() && result.lastStage() < plan.config().stages().size() - 1) {
            slot().leftState.records.add(result);
        }
    }

    @Override
    public void accept(FlowRecord result) {
        if (isOwed()) {
            super.accept(result);
        }
    }

    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {
        if (isOwed()) {
            super.reject(part, stage, fault);
        }
    }

    @Override
    void addEvent(FlowRecord event) {
        if (isOwed()) {
            super.addEvent(event);
        }
    }

    private boolean isOwed() {
        return lastPosition > keeper.deliveredSeq;
    }

    private void ignoreSideRecord(StageConfig stage, RecordFault fault) {
        counter(stage, "headrace_state_ignored_total", "Records of a side stream that a stage could not take.")
                .increment();
        if (!hasWarned) {
            hasWarned = true;
            plan.report()
                    .warn("stage '%s' goes without sequence %d of stream '%s', and any others that fail: %s"
                            .formatted(stage.name(), record.seq(), record.stream(), fault.getMessage()));
        }
    }
}
