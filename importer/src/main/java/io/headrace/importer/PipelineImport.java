package io.headrace.importer;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.headrace.engine.Names;
import io.headrace.engine.record.Route;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Ids;
import io.headrace.importer.draft.Parameters;
import io.headrace.importer.draft.Remarks;
import io.headrace.importer.draft.Secrets;
import io.headrace.importer.draft.Step;
import io.headrace.importer.export.ExportedStage;
import io.headrace.importer.export.Pipeline;
import io.headrace.importer.mappings.StageTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Translates one pipeline into sources and flows. */
final class PipelineImport {
    private final Pipeline pipeline;
    private final Remarks remarks = new Remarks();
    private final Draft.Shared shared;
    private final List<Draft> drafts = new ArrayList<>();
    private final List<FlowDraft> flows = new ArrayList<>();

    /** The other arguments are shared by all pipelines of one file. */
    PipelineImport(Pipeline pipeline, Map<String, String> runtime, Secrets secrets, Ids topIds) {
        this.pipeline = pipeline;
        Parameters parameters = new Parameters(pipeline, runtime, secrets, remarks);
        this.shared = new Draft.Shared(pipeline, parameters, secrets, topIds, new Ids(), new Ids(), new TreeSet<>());
    }

    void translate() {
        pipeline.stages().forEach(this::draft);
        flows.addAll(new FlowGraph(List.copyOf(drafts), shared).flows());
        if (flows.isEmpty()) {
            flows.add(new FlowDraft(shared.topIds().claim(pipeline.title()), pipeline.description()));
            remarks.undecided("The pipeline has no stages. Add a source and a target.");
        }
        flows.forEach(this::requireTarget);
        flows.forEach(PipelineImport::checkSize);
        carryErrorStage();
        reportPipelineSettings();
        drafts.forEach(this::annotate);
        remarks.undecided().forEach(flows.get(0).remarks()::undecided);
    }

    List<Step> sources() {
        return drafts.stream()
                .flatMap(draft -> draft.steps(Step.Role.SOURCE).stream())
                .toList();
    }

    List<FlowDraft> flows() {
        return flows;
    }

    /** The remarks of one kind, each after the name of its stage or pipeline. Stages that share a remark share a line. */
    List<String> report(Function<Remarks, List<String>> kind, boolean namesPipeline) {
        Map<String, Set<String>> placesByText = new LinkedHashMap<>();
        drafts.forEach(draft -> kind.apply(draft.remarks())
                .forEach(text -> placesByText
                        .computeIfAbsent(text, unused -> new LinkedHashSet<>())
                        .add(Names.quote(draft.stage().label()))));
        Stream.concat(Stream.of(remarks), flows.stream().map(FlowDraft::remarks))
                .flatMap(each -> kind.apply(each).stream())
                .forEach(text -> placesByText.putIfAbsent(text, Set.of("the pipeline")));
        return placesByText.entrySet().stream()
                .map(each -> String.join(", ", each.getValue())
                        + (namesPipeline ? " in " + Names.quote(pipeline.title()) : "") + ": " + each.getKey())
                .toList();
    }

    private Draft draft(ExportedStage stage) {
        Draft draft = new Draft(stage, shared);
        StageTable.translate(draft);
        drafts.add(draft);
        return draft;
    }

    /** A flow without a target is idle, and its stages would never run. */
    private void requireTarget(FlowDraft flow) {
        if (flow.steps().stream().noneMatch(step -> step.role() == Step.Role.TARGET)) {
            flow.steps().add(new Step(Step.Role.TARGET, shared.stepIds().claim("discard"), "discard"));
        }
    }

    private static void checkSize(FlowDraft flow) {
        if (flow.steps().stream().filter(step -> step.role() == Step.Role.STAGE).count() > Route.MAX_STAGES) {
            flow.remarks()
                    .undecided("A flow has at most " + Route.MAX_STAGES
                            + " stages. Cut it in two, and join the halves with a stream target.");
        }
    }

    private void carryErrorStage() {
        ExportedStage stage = pipeline.errorStage();
        if (stage == null || stage.isDiscard()) {
            remarks.note(
                    "Error records are not discarded. They stay in the errors streams, from which you can list and redrive them.");
            return;
        }
        if (stage.isErrorResponse()) { // The rest-service source has taken its status.
            if (stage.settings()
                            .getOrDefault("headers", MissingNode.getInstance())
                            .findValue("key")
                    != null) {
                remarks.undecided(
                        "The answer to a failed request cannot have headers of its own. Add them in a proxy.");
            }
            return;
        }
        FlowDraft errors = new FlowDraft(shared.topIds().claim(flows.get(0).id() + " errors"), "");
        sources().forEach(source -> errors.from().add(Names.errorStream(source.id())));
        flows.forEach(flow -> errors.from().add(Names.errorStream(flow.id())));
        errors.steps().addAll(draft(stage).steps());
        flows.add(errors);
        if (pipeline.setting("errorRecordPolicy").asText().equals("STAGE_RECORD")) {
            remarks.note(
                    "An error record holds the record as the flow received it, and not as the failing stage did, so that it can be redriven.");
        }
    }

    private void reportPipelineSettings() {
        pipeline.lifecycleStages()
                .forEach(stage -> remarks.undecided("The start or stop event goes to " + Names.quote(stage.label())
                        + ", and Headrace has no such events. Do that work in the script that starts Headrace."));
        if (!pipeline.setting("rateLimit").asText("0").matches("0|")) {
            remarks.undecided("Headrace has no rate limit. A flow delivers as fast as its targets take records.");
        }
        if (!pipeline.setting("webhookConfigs").isEmpty()) {
            remarks.undecided(
                    "The pipeline calls webhooks when its state changes. Watch 'headrace status' or /metrics instead.");
        }
        if (pipeline.setting("deliveryGuarantee").asText().equals("AT_MOST_ONCE")) {
            remarks.note(
                    "Records are delivered exactly once or at least once, as each target allows, and never at most once.");
        }
        List<String> alerts =
                new ArrayList<>(pipeline.alerts().stream().map(Names::quote).toList());
        if (!pipeline.setting("emailIDs").isEmpty()) {
            alerts.add("the e-mail notifications");
        }
        noteEach("Headrace raises no alerts itself, and leaves those to a monitor of /metrics. Left out: ", alerts);
        noteEach("Headrace sizes its batches, threads, pools and retries itself. Left out: ", shared.tuning());
        noteEach(
                "No step of the config reads these parameters, so they were left out: ",
                shared.parameters().unused());
    }

    private void noteEach(String lead, Collection<String> names) {
        if (!names.isEmpty()) {
            remarks.note(lead + String.join(", ", names) + ".");
        }
    }

    /** Puts a stage's description and open questions on the step that has its name. */
    private void annotate(Draft draft) {
        List<Step> targets = draft.steps(Step.Role.TARGET);
        if (draft.steps().isEmpty()) {
            draft.remarks().undecided().forEach(flows.get(0).remarks()::undecided);
        } else {
            Step named = targets.isEmpty() ? draft.steps().get(0) : targets.get(0);
            String label = draft.stage().label();
            named.comment(
                    (Ids.canSpell(label) ? "" : label + "\n") + draft.stage().description());
            named.put("undecided", draft.remarks().undecided());
        }
    }
}
