package io.headrace.core.flow;

import io.headrace.core.config.TargetConfig;
import io.headrace.core.journal.SeqSet;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.io.Documents;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** Finds the targets of one flow that have had some records. It changes nothing. */
final class DeliveredCopies {
    private final FlowPlan plan;
    private final List<SeqSet> read;

    /** The targets that get records twice in a rewind. */
    private final List<String> repeating = new ArrayList<>();

    DeliveredCopies(FlowPlan plan, Map<String, SeqSet> byStream) {
        this.plan = plan;
        this.read = byStream.entrySet().stream()
                .filter(stream -> plan.delivers(stream.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** One document for each target outside the journal that is past one of the records, or is a replica that will miss one. */
    List<Map<String, Object>> list() throws IOException {
        long beforeStart = read.isEmpty()
                ? 0
                : plan.history().keptSeqBefore(plan.state().start().bound());
        long firstSeq = read.stream()
                .flatMapToLong(
                        seqs -> seqs.stream().filter(seq -> seq > beforeStart).limit(1))
                .min()
                .orElse(0);
        List<Map<String, Object>> found = new ArrayList<>();
        for (TargetConfig config :
                firstSeq == 0 ? List.<TargetConfig>of() : plan.config().targets()) {
            Map<String, Object> copy = Documents.object("flow", plan.state().id(), "target", config.name());
            try (Target target = plan.target(config)) {
                if (!(target instanceof Target.Replacing)) {
                    repeating.add(config.name());
                }
                if (config.effects().stream() == null) {
                    describe(target, firstSeq, copy);
                }
            } catch (IOException | HeadraceException e) {
                copy.putAll(Documents.object("firstSeq", firstSeq, "failure", IoErrors.describe(e)));
            }
            if (copy.containsKey("firstSeq") || copy.containsKey("undelivered")) {
                found.add(copy);
            }
        }
        return found;
    }

    private void describe(Target target, long firstSeq, Map<String, Object> copy) throws IOException {
        Progress stored = target.stored();
        long deliveredSeq = stored == null ? 0 : stored.seq();
        long undelivered = read.stream()
                .flatMapToLong(SeqSet::stream)
                .filter(seq -> seq > deliveredSeq && seq >= firstSeq)
                .count();
        if (undelivered > 0 && target instanceof Target.Transactional tables && tables.appliesChanges()) {
            copy.put("undelivered", undelivered);
        }
        if (deliveredSeq < firstSeq) {
            return;
        }
        copy.put("firstSeq", firstSeq);
        if (!(target instanceof Target.Replacing replacing)) {
            return;
        }
        LongPredicate isErased = seq -> read.stream().anyMatch(seqs -> seqs.contains(seq));
        List<String> tables = replacing.tablesWith(isErased);
        if (!tables.isEmpty()) {
            copy.put("tables", tables);
        }
        List<String> files = replacing.filesWith(isErased);
        if (!files.isEmpty()) {
            copy.put("files", files);
            // A rewind could not write the lines of expired records again, and is refused.
            if (plan.history().expiredAfter(firstSeq - 1, plan::reads).isEmpty()) {
                copy.put(
                        "rewind",
                        "headrace flow rewind %s --to %d --replace"
                                .formatted(plan.state().id(), firstSeq));
                copy.put("repeats", repeating);
            }
        }
    }
}
