package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowStart;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.io.Documents;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out a rewind and carries it out. The flow must not be running while it is carried out. */
public final class Rewinding {
    /** What an operator asks for. With {@code skip}, a target that is behind {@code to} jumps to it. */
    public record RewindRequest(FlowStart to, boolean replace, boolean skip, boolean dryRun) {}

    private final FlowPlan plan;
    private final RewindRequest request;
    private final boolean isToEarliest;
    private final long after;
    private final Map<String, Object> effects = new LinkedHashMap<>();
    private final @Nullable StateHistory states;
    private int generation;

    /** How far the target that is furthest ahead has got. */
    private long furthestSeq;

    /** Reads every target's position and changes nothing. It throws if the rewind could not be done. */
    Rewinding(FlowPlan plan, RewindRequest request) throws IOException {
        this.plan = plan;
        this.request = request;
        this.states = plan.config().isStateful() ? new StateHistory(plan) : null;
        JournalBound to = request.to()
                .fixed(plan.history().durableSeq(), plan.services().clock().instant())
                .bound();
        this.isToEarliest = to == JournalBound.START;
        this.after = isToEarliest
                ? Math.max(beforeEarliest(), states == null ? 0 : states.earliestSeq())
                : plan.history().seqBefore(to);
        requireKept();
        requireState();
        this.generation = plan.state().generation() + 1;
        for (TargetConfig config : plan.config().targets()) {
            try (Target target = plan.target(config)) {
                effects.put(config.name(), describe(config.name(), target));
            }
        }
    }

    /** Journals the new generation. Once that is durable, the rewind completes even after a crash. */
    FlowState journal() throws IOException {
        FlowState state = plan.state();
        synchronized (plan.history().removal) {
            if (after < plan.history().firstSeq() - 1) {
                throw new RemovedException(plan.history().firstSeq());
            }
            requireKept();
            plan.report().state.snapshotSeq = Math.min(plan.report().state.snapshotSeq, requireState());
            plan.report().goingBackTo(after);
        }
        long skippedAfter = request.skip() ? Math.min(furthestSeq, after) : after;
        if (skippedAfter < after) {
            plan.stateFolder().delete(snapshot -> snapshot.place().seq() > skippedAfter);
        }
        for (TargetConfig target : plan.config().targets()) {
            ExpiredGaps.accept(plan, target.name(), after);
        }
        boolean beforeStart =
                after <= plan.history().keptSeqBefore(state.start().bound());
        return state.rewound(
                        new FlowState.Rewind(generation, after, request.replace(), request.skip(), skippedAfter),
                        beforeStart ? new FlowStart(Long.toString(after + 1)) : state.start())
                .save(plan.journal());
    }

    Map<String, Object> document() {
        return Documents.object(
                "flow",
                plan.state().id(),
                "generation",
                generation,
                "from",
                after + 1,
                "dryRun",
                request.dryRun(),
                "targets",
                effects);
    }

    /** Output is replaced only from where every stream of the flow is whole, or the expired records' output would be lost. */
    private long beforeEarliest() throws IOException {
        long before = plan.history().keptSeqBefore(JournalBound.START);
        return request.replace()
                ? plan.history().expiredAfter(before, plan::reads).values().stream()
                        .reduce(before, Math::max)
                : before;
    }

    /** Expired copies of redriven records do not count, since a rewind delivers the records themselves again. */
    private void requireKept() {
        if (!isToEarliest || request.replace()) {
            plan.history().expiredAfter(after, plan::reads).entrySet().stream()
                    .max(Map.Entry.comparingByValue())
                    .ifPresent(last -> {
                        throw new RemovedException(last.getKey(), last.getValue());
                    });
        }
    }

    /** Returns the sequence after which the stages' state is brought up to the rewind's position. */
    private long requireState() throws IOException {
        Optional<StateHistory.StateStart> start =
                states == null ? Optional.of(new StateHistory.StateStart(null, after)) : states.startFor(after);
        if (start.isEmpty()) {
            if (requireNonNull(states).isWhole()) {
                throw new HeadraceException(
                        ErrorCode.FLOW_CONFLICT,
                        "The flow's stages have changed since sequence " + (after + 1)
                                + ", so the windows that were open there would be delivered twice or never. Rewind to earliest.");
            }
            long earliestSeq = states.earliestSeq();
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "The state that the flow's stages had before sequence " + (after + 1)
                            + " cannot be rebuilt, because retention has removed earlier records. "
                            + (earliestSeq > after
                                    ? "Rewind to sequence " + (earliestSeq + 1) + " or later."
                                    : "Run 'headrace flow reset-state "
                                            + plan.state().id() + "' first."));
        }
        return start.get().afterSeq();
    }

    private List<String> describe(String id, Target target) throws IOException {
        Progress stored = target.stored();
        if (stored == null) {
            return List.of("has delivered nothing yet");
        }
        generation = Math.max(generation, stored.generation() + 1);
        furthestSeq = Math.max(furthestSeq, stored.seq());
        if (stored.generation() > plan.state().generation() || !plan.history().holds(stored)) {
            if (request.replace()) {
                throw new HeadraceException(
                        ErrorCode.FLOW_CONFLICT,
                        "Target '" + id
                                + "' holds output that this journal could not make again. Rewind without --replace.");
            }
            return List.of("keeps its output from another history, and goes on from sequence " + (after + 1));
        }
        if (stored.seq() <= after) {
            return List.of(
                    request.skip() && stored.seq() < after
                            ? "skips sequences " + (stored.seq() + 1) + " to " + after
                            : "has nothing to deliver again, and goes on from sequence " + (stored.seq() + 1)
                                    + (stored.seq() < after ? " (only --skip jumps ahead)" : ""));
        }
        List<String> lines =
                new ArrayList<>(List.of("delivers sequences " + (after + 1) + " to " + stored.seq() + " again"));
        if (request.replace()) {
            lines.addAll(
                    target instanceof Target.Replacing replacing
                            ? replacing.describeReplace(after)
                            : List.of("cannot take records back, so they will be there twice"));
        }
        return lines;
    }
}
