package io.headrace.server.config;

import io.headrace.core.config.ClusterType;
import io.headrace.core.config.Component;
import io.headrace.core.config.FlowInput;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.config.Setting;
import io.headrace.engine.io.Documents;
import io.headrace.kit.config.Settings;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The config's JSON Schema, for editors. */
public final class JsonSchema {
    private JsonSchema() {}

    public static String text() {
        Map<String, Object> schema =
                Documents.object("$schema", "http://json-schema.org/draft-07/schema#", "title", "Headrace config");
        schema.putAll(of(ServerConfig.class));
        return Documents.writeIndented(schema) + "\n";
    }

    private static Map<String, Object> of(Type type) {
        Class<?> raw = Shapes.raw(type);
        if (Settings.isPlain(raw)) {
            return plain(raw);
        }
        if (raw == FlowInput.class) {
            Map<String, Object> clusters = new LinkedHashMap<>();
            Shapes.choices(ClusterType.class).forEach((name, choice) -> clusters.put(name, of(choice.configType())));
            return Documents.object(
                    "anyOf",
                    List.of(
                            of(Shapes.keys(raw).get(0).getGenericType()),
                            Documents.object("type", "object", "properties", clusters, "additionalProperties", false)));
        }
        if (raw == Map.class) {
            return Documents.object("type", "object", "additionalProperties", of(Shapes.element(type)));
        }
        if (raw == List.class) {
            Map<String, Object> element = of(Shapes.element(type));
            Map<String, Object> list = Documents.object("type", "array", "items", element);
            return Settings.isPlain(Shapes.raw(Shapes.element(type)))
                    ? Documents.object("anyOf", List.of(list, element))
                    : list;
        }
        if (raw == Component.class) {
            return choices(type, List.of());
        }
        return Shapes.inlined(raw)
                .map(part -> choices(part.getGenericType(), Shapes.keys(raw)))
                .orElseGet(() -> section(Shapes.keys(raw), null));
    }

    /** Any setting may be text, since it may come from a variable. */
    private static Map<String, Object> plain(Class<?> type) {
        if (!Settings.choices(type).isEmpty()) {
            return Documents.object(
                    "anyOf",
                    List.of(
                            Documents.object("enum", Settings.choices(type)),
                            Documents.object("type", "string", "pattern", "\\$\\{")));
        }
        return Documents.object(
                "type",
                type == boolean.class || type == Boolean.class
                        ? List.of("boolean", "string")
                        : type == int.class ? List.of("integer", "string") : List.of("string", "number", "boolean"));
    }

    private static Map<String, Object> choices(Type component, List<RecordComponent> common) {
        List<Object> sections = new ArrayList<>();
        for (ComponentType<?> type :
                Reference.allChoices(Shapes.raw(Shapes.element(component))).values()) {
            sections.add(section(
                    Stream.concat(common.stream(), Shapes.keys(type.configType()).stream())
                            .toList(),
                    type));
        }
        return Documents.object("oneOf", sections);
    }

    private static Map<String, Object> section(List<RecordComponent> parts, @Nullable ComponentType<?> type) {
        Map<String, Object> properties = new LinkedHashMap<>();
        List<String> required = new ArrayList<>();
        if (type != null) {
            properties.put("type", Documents.object("const", type.name(), "description", type.doc()));
            required.add("type");
        }
        for (RecordComponent part : parts) {
            Setting setting = Settings.describe(part);
            Map<String, Object> property = Documents.object("description", setting.doc());
            property.putAll(of(part.getGenericType()));
            if (!setting.fallback().isEmpty()) {
                property.put("default", setting.fallback());
            }
            properties.put(part.getName(), property);
            if (Shapes.isRequired(part)) {
                required.add(part.getName());
            }
        }
        return Documents.object(
                "type", "object", "properties", properties, "required", required, "additionalProperties", false);
    }
}
