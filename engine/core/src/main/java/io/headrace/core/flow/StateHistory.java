package io.headrace.core.flow;

import static java.util.Objects.requireNonNullElseGet;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.state.StateFolder;
import io.headrace.core.state.StateSnapshot;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out where a flow's state can come from: a snapshot, or the journal from the flow's beginning.
 *
 * <p>The beginning is the <i>origin</i>, a document in the journal that says what retention had already removed when the flow first
 * had state. The state can be rebuilt for as long as nothing more is removed.
 */
final class StateHistory {
    static final String PREFIX = "origin/";

    /** The state to start with, which is empty without a snapshot, and the sequence after which it needs the flow's inputs. */
    record StateStart(@Nullable StateSnapshot snapshot, long afterSeq) {}

    final StateFolder folder;
    final String feed;
    private final FlowPlan plan;
    private final History history;
    private final Set<String> stateStreams;
    private final String name;

    StateHistory(FlowPlan plan) {
        this.plan = plan;
        this.history = plan.history();
        this.folder = plan.stateFolder();
        this.feed = StateSnapshot.feedOf(plan.config(), plan.state().start());
        this.stateStreams = plan.state().stateStreams(plan.config());
        this.name = PREFIX + plan.state().key();
    }

    /**
     * The latest start for targets that are at this sequence. State that a changed config has made is used only if it cannot be
     * rebuilt, and then only by stages that it still fits. Open windows cannot be rebuilt: under another config they would close at other
     * places, and so be delivered twice or never.
     */
    Optional<StateStart> startFor(long deliveredSeq) throws IOException {
        List<StateSnapshot> usable = usable(deliveredSeq);
        if (hasWindows() && !usable.isEmpty()) {
            return Optional.of(usable.get(0)).filter(this::fits).map(snapshot -> from(snapshot, deliveredSeq));
        }
        Optional<StateSnapshot> exact =
                usable.stream().filter(each -> each.feed().equals(feed)).findFirst();
        long beginning = beginning();
        if (exact.isEmpty() && isWholeAfter(beginning)) {
            return Optional.of(new StateStart(null, Math.min(beginning, deliveredSeq)));
        }
        return exact.or(() -> usable.stream().filter(this::fits).findFirst())
                .map(snapshot -> from(snapshot, deliveredSeq));
    }

    /** Whether the journal has every input that the flow has ever had. */
    boolean isWhole() throws IOException {
        return isWholeAfter(beginning());
    }

    /** Chooses a start, and has retention keep what follows it. It halts the flow if there is none. */
    StateStart begin(long deliveredSeq) throws IOException {
        if (plan.journal().document(name) == null) {
            plan.journal().put(name, originNow());
        }
        synchronized (history.removal) {
            Optional<StateStart> start = startFor(deliveredSeq);
            if (start.isEmpty()) {
                throw new Halt(explainLoss(deliveredSeq), 0);
            }
            plan.report().state.snapshotSeq = start.get().afterSeq();
            return start.get();
        }
    }

    /** The lowest sequence for which {@link #startFor} has an answer, or 0 if it has none at all. */
    long earliestSeq() throws IOException {
        return isWhole()
                ? 0
                : usable(Long.MAX_VALUE).stream()
                        .filter(this::fits)
                        .mapToLong(each -> each.place().seq())
                        .min()
                        .orElse(0);
    }

    /** Lets the flow go on without the state that is lost, and says what that means. */
    String reset(long deliveredSeq) throws IOException {
        if (startFor(deliveredSeq).isPresent()) {
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "Flow '" + plan.state().id() + "' has lost no state, so nothing was changed.");
        }
        Optional<StateSnapshot> partly = usable(deliveredSeq).stream()
                .limit(hasWindows() ? 1 : Long.MAX_VALUE)
                .filter(this::fitsPartly)
                .findFirst();
        if (partly.isPresent()) {
            plan.journal()
                    .put(
                            name,
                            Documents.object(
                                    "afterSeq",
                                    origin().whole("afterSeq"),
                                    "expired",
                                    origin().object("expired").members(),
                                    "accepted",
                                    feed));
            return "These stages start empty, and the others keep their state: "
                    + String.join(", ", partly.get().unfitStages(plan.config())) + ".";
        }
        folder.deleteAll();
        plan.journal().put(name, originNow());
        return "The stages' state is rebuilt from sequence " + history.firstSeq()
                + ", the oldest that the journal has.";
    }

    /** Whether the journal has every input that follows a snapshot. */
    boolean isContinued(StateSnapshot snapshot) {
        return isWholeAfter(snapshot.throughSeq());
    }

    private List<StateSnapshot> usable(long deliveredSeq) throws IOException {
        List<StateSnapshot> usable = new ArrayList<>();
        for (StateSnapshot each : folder.snapshots()) {
            if (each.place().seq() <= deliveredSeq && isContinued(each) && history.holds(each.place())) {
                usable.add(each);
            }
        }
        return usable;
    }

    private static StateStart from(StateSnapshot snapshot, long deliveredSeq) {
        return new StateStart(snapshot, Math.min(snapshot.throughSeq(), deliveredSeq));
    }

    private boolean hasWindows() {
        return plan.config().stages().stream()
                .flatMap(stage -> stage.state().stream())
                .anyMatch(StateSpec::hasOwnClock);
    }

    private boolean fits(StateSnapshot snapshot) {
        return snapshot.unfitStages(plan.config()).isEmpty()
                || (origin().has("accepted") && origin().text("accepted").equals(feed) && fitsPartly(snapshot));
    }

    private boolean fitsPartly(StateSnapshot snapshot) {
        return snapshot.unfitStages(plan.config()).size() < plan.config().statefulStages().length;
    }

    private String explainLoss(long deliveredSeq) throws IOException {
        List<StateSnapshot> usable = usable(deliveredSeq);
        String flow = plan.state().id();
        if (!usable.isEmpty() && isWhole()) {
            return ("the stored state does not fit stage '%1$s', which is new or has changed, so the open windows would be delivered twice or never."
                            + " Undo the change, or make all the output anew with 'headrace flow rewind %2$s --to earliest --replace'."
                            + " To accept a wrong count in those windows, run 'headrace flow reset-state %2$s'.")
                    .formatted(String.join("' or '", usable.get(0).unfitStages(plan.config())), flow);
        }
        if (!usable.isEmpty()) {
            return ("the stored state does not fit stage '%s', which is new or has changed, and the journal no longer has the records to rebuild it from."
                            + " Undo the change, or let the stage start afresh with 'headrace flow reset-state %s'.")
                    .formatted(String.join("' or '", usable.get(0).unfitStages(plan.config())), flow);
        }
        return ("its stages have no snapshot of their state from sequence %d or before, and the journal no longer has the records to rebuild it from."
                        + " Restore %s from a backup, or go on with what the journal has by running 'headrace flow reset-state %s'.")
                .formatted(deliveredSeq, folder.folder(), flow);
    }

    /** A side stream counts from its first record, wherever the flow itself starts. */
    private long beginning() throws IOException {
        long afterSeq = origin().whole("afterSeq");
        JournalBound start = plan.state().start().bound();
        try {
            return start == JournalBound.START || !plan.config().sideStreams().isEmpty()
                    ? afterSeq
                    : Math.max(afterSeq, history.seqBefore(start));
        } catch (RemovedException removed) {
            return afterSeq;
        }
    }

    private boolean isWholeAfter(long seq) {
        StoredDocument expired = origin().object("expired");
        return history.firstSeq() - 1 <= seq
                && history.expiredAfter(seq, this::isInput).entrySet().stream()
                        .allMatch(
                                last -> expired.has(last.getKey()) && last.getValue() <= expired.whole(last.getKey()));
    }

    private boolean isInput(String stream) {
        return plan.delivers(stream) || stateStreams.contains(stream);
    }

    private StoredDocument origin() {
        return requireNonNullElseGet(plan.journal().document(name), () -> new StoredDocument(name, originNow()));
    }

    private Map<String, Object> originNow() {
        long afterSeq = history.firstSeq() - 1;
        return Documents.object("afterSeq", afterSeq, "expired", history.expiredAfter(afterSeq, stream -> true));
    }
}
