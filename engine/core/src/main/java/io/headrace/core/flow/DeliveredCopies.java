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

/** Finds the targets of one flow that have had some records. It changes nothing. */
final class DeliveredCopies {
    private final FlowPlan plan;
    private final List<SeqSet> read;

    DeliveredCopies(FlowPlan plan, Map<String, SeqSet> byStream) {
        this.plan = plan;
        this.read = byStream.entrySet().stream()
                .filter(stream -> plan.delivers(stream.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** One document for each target outside the journal whose position is past one of the records. */
    List<Map<String, Object>> list() throws IOException {
        List<Map<String, Object>> found = new ArrayList<>();
        long beforeStart = read.isEmpty()
                ? 0
                : plan.history().keptSeqBefore(plan.state().start().bound());
        long firstSeq = read.stream()
                .flatMapToLong(
                        seqs -> seqs.stream().filter(seq -> seq > beforeStart).limit(1))
                .min()
                .orElse(0);
        for (TargetConfig config : plan.config().targets()) {
            if (firstSeq > 0 && config.effects().stream() == null) {
                describe(config, firstSeq, found);
            }
        }
        return found;
    }

    private void describe(TargetConfig config, long firstSeq, List<Map<String, Object>> found) {
        String flow = plan.state().id();
        Map<String, Object> copy = Documents.object("flow", flow, "target", config.name(), "firstSeq", firstSeq);
        try (Target target = plan.target(config)) {
            Progress stored = target.stored();
            if (stored == null || stored.seq() < firstSeq) {
                return;
            }
            if (target instanceof Target.Replacing replacing) {
                List<String> files = replacing.filesWith(seq -> read.stream().anyMatch(seqs -> seqs.contains(seq)));
                if (!files.isEmpty()) {
                    copy.put("files", files);
                    copy.put("rewind", "headrace flow rewind %s --to %d --replace".formatted(flow, firstSeq));
                }
            }
        } catch (IOException | HeadraceException e) {
            copy.put("failure", IoErrors.describe(e));
        }
        found.add(copy);
    }
}
