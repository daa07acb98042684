package io.headrace.importer.export;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An exported pipeline.
 *
 * @param stages the stages, with those of fragments in place of the fragments
 * @param lifecycleStages the stages that take the start and stop events, unless those are discarded
 * @param alerts the names of the rules that are switched on
 */
public record Pipeline(
        String title,
        String description,
        Map<String, JsonNode> settings,
        Map<String, String> parameters,
        List<ExportedStage> stages,
        @Nullable ExportedStage errorStage,
        List<ExportedStage> lifecycleStages,
        List<String> alerts) {

    static Pipeline of(JsonNode json, JsonNode rules) {
        Map<String, JsonNode> settings = ExportedStage.settingsOf(json);
        Map<String, String> parameters = new LinkedHashMap<>();
        settings.getOrDefault("constants", MissingNode.getInstance())
                .forEach(each -> parameters.put(
                        each.path("key").asText(""), each.path("value").asText("")));
        parameters.remove("");
        return new Pipeline(
                json.path("title").asText(json.at("/info/name").asText("pipeline")),
                json.path("description").asText(""),
                settings,
                parameters,
                stagesOf(json).toList(),
                json.path("errorStage").isObject() ? ExportedStage.of(json.path("errorStage")) : null,
                elements(json, "startEventStages", "stopEventStages")
                        .map(ExportedStage::of)
                        .filter(stage -> !stage.isDiscard())
                        .toList(),
                elements(rules, "metricsRuleDefinitions", "dataRuleDefinitions", "driftRuleDefinitions")
                        .filter(rule -> rule.path("enabled").asBoolean())
                        .map(rule ->
                                rule.path("label").asText(rule.path("alertText").asText()))
                        .toList());
    }

    /** A setting of the whole pipeline, which is a missing node if the export lacks it. */
    public JsonNode setting(String name) {
        return settings.getOrDefault(name, MissingNode.getInstance());
    }

    /** The stages that take the records of a lane. */
    public List<ExportedStage> readersOf(String lane) {
        return stages.stream()
                .filter(stage -> stage.inputLanes().contains(lane))
                .toList();
    }

    private static Stream<ExportedStage> stagesOf(JsonNode json) {
        boolean hasFragments = !json.path("fragments").isEmpty();
        return Stream.concat(
                        elements(json, "stages")
                                .map(ExportedStage::of)
                                .filter(stage ->
                                        !hasFragments || !stage.className().startsWith("Fragment")),
                        elements(json, "fragments").flatMap(Pipeline::stagesOf))
                .distinct();
    }

    private static Stream<JsonNode> elements(JsonNode json, String... lists) {
        return Stream.of(lists).flatMap(name -> json.path(name).valueStream());
    }
}
