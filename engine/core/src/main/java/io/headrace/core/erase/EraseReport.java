package io.headrace.core.erase;

import io.headrace.core.journal.Erasure;
import io.headrace.core.journal.SeqSet;
import io.headrace.engine.io.Documents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Describes an erase, to the operator and in the audit event. */
final class EraseReport {
    /** This many sequences keep an event under 20 KB. It always has the count and the range. */
    private static final int MAX_LISTED = 1000;

    private static final int MAX_NAMED = 10;

    private EraseReport() {}

    /** Counts and sequences only, so that the event tells nothing of what was erased. */
    static Map<String, Object> auditFields(int number, Erasure erasure) {
        SeqSet removed = erasure.removed();
        return Documents.object(
                "erase",
                number,
                "record-count",
                removed.size(),
                "before-image-count",
                erasure.stripped().size(),
                "streams",
                countsOf(erasure),
                "first-seq",
                removed.stream().findFirst().orElse(0),
                "last-seq",
                removed.last(),
                "seqs",
                listed(removed));
    }

    static Map<String, Object> answer(
            boolean isDone,
            EraseSearch search,
            List<Map<String, Object>> targets,
            List<Map<String, Object>> state,
            List<String> warnings) {
        Erasure erasure = search.erasure;
        return Documents.object(
                "erased",
                isDone,
                "records",
                erasure.removed().size(),
                "matched",
                search.matched,
                "beforeImages",
                erasure.stripped().size(),
                "streams",
                countsOf(erasure),
                "seqs",
                listed(erasure.removed()),
                "targets",
                targets,
                "state",
                state,
                "untraced",
                List.copyOf(search.untraced),
                "warnings",
                warnings);
    }

    static List<String> warnings(
            EraseSearch search,
            Map<String, SeqSet> revived,
            List<String> unexamined,
            List<String> unknownFlows,
            List<Map<String, Object>> targets) {
        List<String> warnings = new ArrayList<>();
        if (search.failed > 0) {
            warnings.add("The condition fails for %d of the records, which stay. %s"
                    .formatted(search.failed, search.firstFailure));
        }
        revived.forEach((stream, deletes) -> warnings.add(
                "In stream '%s', a rewind would bring deleted rows back, because their earlier changes stay and these deletes go: %s. Match the rows by their key to erase those changes too."
                        .formatted(
                                stream,
                                deletes.stream()
                                                .limit(MAX_NAMED)
                                                .mapToObj(Long::toString)
                                                .collect(Collectors.joining(", "))
                                        + (deletes.size() > MAX_NAMED
                                                ? " and " + (deletes.size() - MAX_NAMED) + " more"
                                                : ""))));
        targets.stream()
                .filter(copy -> copy.containsKey("undelivered"))
                .forEach(copy -> warnings.add(
                        "Target '%s' of flow '%s' has yet to apply %s of these changes, and will not get them whole. Its tables may then keep a deleted row or an old key. Let the flow catch up before you erase, or run 'headrace validate --repair' afterwards."
                                .formatted(copy.get("target"), copy.get("flow"), copy.get("undelivered"))));
        warnings.addAll(search.leftovers.warnings());
        search.untraced.forEach(stream -> warnings.add(
                "Stream '%s' has records from an earlier release, which do not say what they were made from. They go only if the condition matches them."
                        .formatted(stream)));
        search.currentOffsets.forEach(offset -> warnings.add(
                "The source offset '%s' was stored with an erased record, and stays because the source resumes from it. Check whether it is one of the erased values."
                        .formatted(offset)));
        unexamined.forEach(
                file -> warnings.add(
                        file
                                + " is a working copy of data from outside the journal, and is not examined. It is deleted once it has been read."));
        unknownFlows.forEach(flow -> warnings.add(
                "The targets of flow '%s' are not listed and its stages' state is not purged, because that flow has left the config."
                        .formatted(flow)));
        return warnings;
    }

    private static List<Long> listed(SeqSet seqs) {
        return seqs.stream().limit(MAX_LISTED).boxed().toList();
    }

    private static Map<String, Long> countsOf(Erasure erasure) {
        Map<String, Long> counts = new TreeMap<>();
        erasure.streams().forEach((stream, loss) -> counts.put(stream, loss.records()));
        counts.values().removeIf(records -> records == 0);
        return counts;
    }
}
