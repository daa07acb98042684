package io.headrace.core.state;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.value.TextBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The state of all of a flow's stages, in one store. For one thread at a time. */
public final class StageStates {
    /**
     * The most timers that one input fires. Their output is in memory at once, and this many take a few megabytes. The rest wait
     * for later inputs.
     */
    public static final int MOST_CREDIT = 10_000;

    /** A record earns the right to fire this many more, which bounds the output of a whole slot. A tick earns them all. */
    private static final int CREDIT_PER_RECORD = 8;

    /** One stage's timers, as {@code run --once} reports them. */
    public record OpenTimers(String stage, boolean areWindows, long count, long firstMicros) {
        @Override
        public String toString() {
            return (areWindows
                            ? "stage '%s' has windows open (%d), of which the first ends at %s. A later run closes them, or add --close-windows."
                            : "stage '%s' has timers set (%d), of which the first is due at %s. A later run fires them.")
                    .formatted(stage, count, new JournalTime().set(firstMicros).instant());
        }
    }

    private final FlowConfig flow;
    private final @Nullable StageState[] byStage;
    private final List<StageState> all = new ArrayList<>();
    private int credit = MOST_CREDIT;

    /** Empty state on the heap. */
    public StageStates(FlowConfig flow) {
        this(flow, new HeapStore(), null);
    }

    /** A stage for which the snapshot has nothing that fits gets a new space, and so starts empty. */
    StageStates(FlowConfig flow, StateStore store, @Nullable StateSnapshot saved) {
        this.flow = flow;
        this.byStage = new StageState[flow.stages().size()];
        int freeSpace = saved == null ? 0 : saved.freeSpace();
        for (int index : flow.statefulStages()) {
            StageConfig stage = flow.stages().get(index);
            StoredDocument kept = saved == null ? null : saved.stateOf(stage);
            StageState state = new StageState(
                    store,
                    kept == null ? freeSpace++ : (int) kept.whole("space"),
                    stage.state().orElseThrow(),
                    kept);
            byStage[index] = state;
            all.add(state);
        }
        credit = saved == null ? credit : (int) saved.document().whole("credit");
    }

    /** The state of the flow's stage with this index. */
    public StageState of(int stage) {
        return requireNonNull(byStage[stage], "The stage's type declares no state.");
    }

    /** Notes the flow's next input. */
    public void onInput(long micros, boolean isTick) {
        credit = isTick ? MOST_CREDIT : Math.min(MOST_CREDIT, credit + CREDIT_PER_RECORD);
        for (int i = 0; i < all.size(); i++) {
            all.get(i).onInput(micros);
        }
    }

    /** Fires a stage's timers through a time, as far as the credit goes. */
    public void fire(StageState state, long throughMicros, ObjLongConsumer<TextBuffer> onTimer) {
        while (credit > 0 && state.hasTimerBy(throughMicros)) {
            credit -= state.fire(throughMicros, credit, onTimer);
        }
    }

    /** The journal's time from which a tick with this {@link Tick#sinceMicros} would fire a timer. It is the smallest number if one is overdue. */
    public long tickMicros(long sinceMicros) {
        long micros = Long.MAX_VALUE;
        for (int i = 0; i < all.size(); i++) {
            micros = Math.min(micros, all.get(i).tickMicros(sinceMicros));
        }
        return micros;
    }

    /** Does a little of the work of removing expired entries. */
    public void sweep() {
        all.forEach(StageState::sweep);
    }

    /** The timers that each stage has set, if it has any. It reads them all. */
    public List<OpenTimers> openTimers() {
        return IntStream.of(flow.statefulStages())
                .mapToObj(index -> {
                    LongSummaryStatistics times = of(index).timers().summary();
                    return new OpenTimers(
                            flow.stages().get(index).name(),
                            of(index).spec.hasOwnClock(),
                            times.getCount(),
                            times.getMin());
                })
                .filter(timers -> timers.count() > 0)
                .toList();
    }

    /** Moves every timer to the store, for a snapshot. */
    void storeTimers() {
        all.forEach(state -> state.timers().storeThrough(Long.MAX_VALUE));
    }

    Set<Integer> spaces() {
        return all.stream().map(state -> state.space).collect(Collectors.toSet());
    }

    /** What a snapshot keeps beside the store. */
    Map<String, Object> document() {
        List<Map<String, Object>> stages = new ArrayList<>();
        for (int index : flow.statefulStages()) {
            StageConfig stage = flow.stages().get(index);
            Map<String, Object> saved = Documents.object(
                    "id", stage.name(), "shape", StateSnapshot.shapeOf(stage), "space", of(index).space);
            saved.putAll(of(index).document());
            stages.add(saved);
        }
        return Documents.object("credit", credit, "stages", stages);
    }
}
