package io.headrace.core.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.StageConfig;
import io.headrace.core.state.StageState;
import io.headrace.core.state.StageStates;
import io.headrace.core.state.Tick;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives a chain's stateful stages what they get beside the flow's records: the time, their timers, and the records of their side
 * streams. For each of the flow's own inputs, call {@link #begin}, run the chain, and call {@link #end}. For one thread.
 */
public final class StateDriver {
    /** A stateful stage, and where its results go. */
    record DrivenStage(int index, StageConfig config, Stage stage, Stage.Output out) {}

    /** A stage has thrown an exception for a timer. No record is to blame, so none can be set aside. */
    public static final class TimerFailure extends RuntimeException {
        TimerFailure(String stage, RecordFault fault) {
            super(
                    "stage '" + stage + "' fails at a timer: " + fault.code() + " - " + fault.getMessage(),
                    null,
                    false,
                    false);
        }
    }

    private static final byte[] NO_FIELDS = "{}".getBytes(UTF_8);

    private final FlowLanes lanes;
    private final @Nullable StageStates states;
    private final List<DrivenStage> stages;
    private final List<List<String>> sideStreams;
    private final FlowRecord cause;
    private long position;
    private long micros;
    private int fired;

    StateDriver(Route route, FlowLanes lanes, @Nullable StageStates states, List<DrivenStage> stages) {
        this.lanes = lanes;
        this.states = states;
        this.stages = stages;
        this.sideStreams = stages.stream()
                .map(each -> each.config().state().orElseThrow().sideStreams())
                .toList();
        this.cause = new FlowRecord(route);
    }

    /** Moves the clocks to an input's time, and fires the timers that were due before it. */
    public void begin(long inputPosition, long inputMicros) {
        moveTo(inputPosition, inputMicros, null);
    }

    /** Fires the timers that the input has made due. */
    public void end() {
        fire(null);
    }

    /** Takes the place of {@link #begin} and {@link #end} for a tick. */
    public void tick(long tickPosition, long tickMicros, Tick tick) {
        moveTo(tickPosition, tickMicros, tick);
    }

    /** Closes the windows that are open after the last input, where no more will come. */
    public void closeWindows() {
        // One stage's results may open windows in the next, and one tick fires only so many timers.
        for (int before = -1; fired > before; ) {
            before = fired;
            Optional.ofNullable(states).ifPresent(all -> all.onInput(micros, true));
            fire(new Tick(micros, true));
        }
    }

    /** Shows a record to the stages that have its stream as a side stream, and tells {@code onFault} of each that refuses it. */
    public void side(FlowRecord record, BiConsumer<StageConfig, RecordFault> onFault) {
        for (int i = 0; i < stages.size(); i++) {
            if (sideStreams.get(i).contains(record.stream())
                    && stages.get(i).stage() instanceof Stage.Stateful stateful) {
                try {
                    stateful.onSideRecord(record);
                } catch (Outage notTheRecords) {
                    throw notTheRecords;
                } catch (RuntimeException | StackOverflowError e) {
                    onFault.accept(stages.get(i).config(), RecordFault.of(e));
                }
            }
        }
    }

    private void moveTo(long newPosition, long newMicros, @Nullable Tick tick) {
        position = newPosition;
        micros = newMicros;
        fired = 0;
        if (states != null) {
            states.onInput(micros, tick != null);
        }
        fire(tick);
    }

    private void fire(@Nullable Tick tick) {
        for (int i = 0; states != null && i < stages.size(); i++) {
            DrivenStage driven = stages.get(i);
            StageState state = states.of(driven.index());
            long throughMicros = tick == null ? state.now() : state.reachOf(tick);
            if (state.hasTimerBy(throughMicros)) {
                long within = lanes.within(driven.config().lane());
                states.fire(
                        state,
                        throughMicros,
                        (key, dueMicros) -> Chain.callStage(() -> onTimer(driven, within, key, dueMicros)));
            }
        }
    }

    private void onTimer(DrivenStage driven, long within, TextBuffer key, long dueMicros) {
        String flow = cause.route().flow();
        cause.loadJson(position, micros, flow, flow, NO_FIELDS)
                .trace(position, "t" + fired++, 0)
                .inLanes(within);
        try {
            if (driven.stage() instanceof Stage.Stateful stateful) {
                stateful.onTimer(key, dueMicros, cause, driven.out());
            }
        } catch (Chain.SinkFailure | Outage notTheStages) {
            throw notTheStages;
        } catch (RuntimeException | StackOverflowError e) {
            throw new TimerFailure(driven.config().name(), RecordFault.of(e));
        }
    }
}
