package io.headrace.importer;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headrace.importer.draft.Step;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Knows each component's default settings, from the config's JSON Schema. */
final class Defaults {
    private final JsonNode schema;

    Defaults() {
        try (InputStream in = requireNonNull(Defaults.class.getResourceAsStream("headrace.schema.json"))) {
            schema = new ObjectMapper().readTree(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The step's keys, without those that are at their default. */
    Map<String, Object> keysOf(Step step) {
        String types = switch (step.role()) {
            case SOURCE -> "/properties/sources/additionalProperties/oneOf";
            case STAGE -> "/properties/flows/additionalProperties/properties/stages/items/oneOf";
            case TARGET -> "/properties/flows/additionalProperties/properties/targets/items/oneOf";
        };
        Map<String, Object> keys = new LinkedHashMap<>(step.keys());
        for (JsonNode type : schema.at(types)) {
            JsonNode settings = type.path("properties");
            if (settings.at("/type/const").asText().equals(keys.get("type"))) {
                keys.entrySet()
                        .removeIf(key -> key.getValue()
                                .toString()
                                .equals(settings.path(key.getKey())
                                        .path("default")
                                        .textValue()));
            }
        }
        return keys;
    }
}
