package io.headrace.importer.mappings;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.headrace.engine.value.FieldPath;
import io.headrace.importer.draft.Draft;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * StreamSets makes a record fit an Avro schema: it leaves other fields out, and converts values. Headrace's writer does
 * neither, so stages do that work where the reader of the config can see it.
 */
final class AvroFit {
    private static final Map<String, String> TYPES = Map.of(
            "string", "string", "int", "integer", "long", "long", "float", "float", "double", "double", "boolean",
            "boolean");

    private AvroFit() {}

    static void addStages(String schema, Draft draft) {
        List<String> fields = new ArrayList<>();
        Map<String, String> types = new LinkedHashMap<>();
        for (JsonNode field : fieldsOf(schema)) {
            String path = FieldPath.stepTo(field.path("name").asText());
            JsonNode type = field.path("type");
            List<JsonNode> branches = (type.isArray() ? type.valueStream() : Stream.of(type))
                    .filter(branch -> !branch.asText().equals("null"))
                    .toList();
            fields.add(path);
            if (branches.size() == 1 && TYPES.containsKey(branches.get(0).asText())) {
                types.put(path, TYPES.get(branches.get(0).asText()));
            }
        }
        if (!fields.isEmpty()) {
            draft.addStage("keep").put("fields", fields);
        }
        if (!types.isEmpty()) {
            draft.addStage("convert").put("fields", types);
        }
        if (fields.isEmpty() || types.size() < fields.size()) {
            draft.note(
                    "The Avro writer converts no value and drops no field. A nested value that does not fit the schema fails its record.");
        }
    }

    /** The schema's fields, or none if its text is elsewhere, such as in a resource file. */
    private static JsonNode fieldsOf(String schema) {
        try {
            return new ObjectMapper().readTree(schema).path("fields");
        } catch (JsonProcessingException notAtHand) {
            return MissingNode.getInstance();
        }
    }
}
