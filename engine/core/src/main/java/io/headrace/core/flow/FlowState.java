package io.headrace.core.flow;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowStart;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the journal remembers of a flow, apart from its targets' positions.
 *
 * @param ids the ids that it has had, oldest first
 * @param start where a target with no position starts
 * @param rewinds every rewind, oldest first, so that a target that was down applies each in turn
 */
record FlowState(List<String> ids, FlowStart start, boolean paused, List<Rewind> rewinds) {
    static final String PREFIX = "state/";

    /**
     * The start of a generation. Unless {@code skip}, a target that is behind {@code after} stays where it is.
     *
     * @param skippedAfter every target left out the records after this sequence, through {@code after}
     */
    record Rewind(int generation, long after, boolean replace, boolean skip, long skippedAfter) {}

    static FlowState from(StoredDocument stored) {
        List<Rewind> rewinds = stored.objects("rewinds").stream()
                .map(each -> new Rewind(
                        (int) each.whole("generation"),
                        each.whole("after"),
                        each.flag("replace"),
                        each.flag("skip"),
                        each.whole(each.has("skippedAfter") ? "skippedAfter" : "after")))
                .toList();
        return new FlowState(stored.texts("ids"), new FlowStart(stored.text("start")), stored.flag("paused"), rewinds);
    }

    /** Writes this state to the journal, and returns it. */
    FlowState save(FlowJournal journal) throws IOException {
        List<Map<String, Object>> stored = rewinds.stream()
                .map(each -> Documents.object(
                        "generation",
                        each.generation(),
                        "after",
                        each.after(),
                        "replace",
                        each.replace(),
                        "skip",
                        each.skip(),
                        "skippedAfter",
                        each.skippedAfter()))
                .toList();
        journal.put(
                PREFIX + key(),
                Documents.object("ids", ids, "start", start.text(), "paused", paused, "rewinds", stored));
        return this;
    }

    /** The key under which the flow's documents are stored: its first id, so that renames do not change it. */
    String key() {
        return ids.get(0);
    }

    String id() {
        return ids.get(ids.size() - 1);
    }

    int generation() {
        return rewinds.isEmpty() ? 1 : rewinds.get(rewinds.size() - 1).generation();
    }

    /** Whether a later rewind delivers the failed record again, which makes the failure obsolete. */
    boolean supersedes(RecordFailure failure) {
        return rewinds.stream()
                .anyMatch(rewind -> rewind.generation() > failure.generation() && rewind.after() < failure.position());
    }

    /** Whether the flow has skipped this sequence, and no later rewind has gone back before it. */
    boolean hasSkipped(long seq) {
        boolean isSkipped = false;
        for (int i = 0; i < rewinds.size(); i++) {
            Rewind rewind = rewinds.get(i);
            isSkipped = seq <= rewind.after() && (isSkipped || seq > rewind.skippedAfter());
        }
        return isSkipped;
    }

    boolean isErrorStream(String stream) {
        return Names.isReserved(stream)
                && ids.stream().anyMatch(id -> Names.errorStream(id).equals(stream));
    }

    /** Whether the flow delivers this stream's records: it is one that the config names, or that of the redriven ones. */
    boolean delivers(String stream, FlowConfig config) {
        return config.reads(stream, id()) || stream.equals(Names.redriveStream(key()));
    }

    /** The streams that only the flow's stateful stages read: their side streams, and the flow's ticks. */
    Set<String> stateStreams(FlowConfig config) {
        return config.isStateful()
                ? Stream.concat(config.sideStreams().stream(), Stream.of(Names.tickStream(key())))
                        .collect(Collectors.toSet())
                : Set.of();
    }

    FlowState renamed(String id) {
        return new FlowState(Stream.concat(ids.stream(), Stream.of(id)).toList(), start, paused, rewinds);
    }

    FlowState withPaused(boolean isPaused) {
        return new FlowState(ids, start, isPaused, rewinds);
    }

    FlowState rewound(Rewind rewind, FlowStart newStart) {
        return new FlowState(
                ids,
                newStart,
                paused,
                Stream.concat(rewinds.stream(), Stream.of(rewind)).toList());
    }
}
