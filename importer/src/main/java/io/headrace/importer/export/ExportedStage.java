package io.headrace.importer.export;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One stage of an exported pipeline.
 *
 * @param className the simple name of the stage's Java class, such as {@code SpoolDirDSource}
 * @param settings the stage's settings and those of its services, by dotted name
 */
public record ExportedStage(
        String className,
        String label,
        String description,
        Map<String, JsonNode> settings,
        List<String> inputLanes,
        List<String> outputLanes,
        List<String> eventLanes) {

    static ExportedStage of(JsonNode json) {
        Map<String, JsonNode> settings = settingsOf(json);
        json.path("services").forEach(service -> settings.putAll(settingsOf(service)));
        String className = json.path("stageName").asText("").replaceFirst(".*_", "");
        String label = json.at("/uiInfo/label").asText("");
        List<String> outputs = new ArrayList<>(texts(json.path("outputLanes")));
        List<String> events = new ArrayList<>(texts(json.path("eventLanes")));
        if (className.equals("FileTailDSource") && outputs.size() > 1) {
            events.add(outputs.remove(1)); // The START and END records, which Headrace writes as events.
        }
        return new ExportedStage(
                className,
                label.isBlank() ? json.path("instanceName").asText(className) : label,
                json.at("/uiInfo/description").asText(""),
                settings,
                texts(json.path("inputLanes")),
                outputs,
                events);
    }

    /** Whether this is the "Discard" choice for errors, start events or stop events. */
    public boolean isDiscard() {
        return className.equals("ToErrorNullDTarget");
    }

    /** Whether this error stage answers the request of a REST service. */
    public boolean isErrorResponse() {
        return className.equals("ToErrorOriginResponseDTarget");
    }

    static Map<String, JsonNode> settingsOf(JsonNode owner) {
        Map<String, JsonNode> settings = new LinkedHashMap<>();
        owner.path("configuration")
                .forEach(each -> settings.put(each.path("name").asText(), each.path("value")));
        return settings;
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }
}
