package io.headrace.server.config;

import io.headrace.core.config.ClusterType;
import io.headrace.core.config.Component;
import io.headrace.core.config.FlowInput;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Settings;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/** The reference page of every setting, in Markdown. */
public final class Reference {
    private final StringBuilder page = new StringBuilder("""
            # Settings

            Every key of the [config file](config.md). This page is generated from the config records.
            """);

    private Reference() {}

    public static String text() {
        Reference reference = new Reference();
        reference.section("Top level", "", ServerConfig.class, "");
        return reference.page.toString();
    }

    private void section(String title, String key, Class<?> record, String introduction) {
        page.append("\n## ").append(title).append("\n\n").append(introduction.isEmpty() ? "" : introduction + "\n\n");
        page.append(
                Shapes.keys(record).isEmpty()
                        ? "It has no keys of its own.\n"
                        : "| Key | Default | Meaning |\n|---|---|---|\n");
        Shapes.keys(record).forEach(this::row);
        for (RecordComponent part : record.getRecordComponents()) {
            String name = (key.isEmpty() ? "" : key + ".") + part.getName();
            if (!Settings.isInlined(part)) {
                descend(part.getType() == Component.class ? key : name, part.getGenericType());
            }
        }
    }

    private void descend(String key, Type type) {
        Class<?> raw = Shapes.raw(type);
        if (raw == Map.class || raw == List.class) {
            descend(key + (raw == Map.class ? ".<id>" : "[]"), Shapes.element(type));
        } else if (raw == FlowInput.class) {
            Shapes.choices(ClusterType.class)
                    .forEach((name, choice) ->
                            section("`" + key + "." + name + "`", key + "." + name, choice.configType(), choice.doc()));
        } else if (raw == Component.class) {
            allChoices(Shapes.raw(Shapes.element(type)))
                    .forEach((name, choice) ->
                            section("`" + key + "` of type `" + name + "`", key, choice.configType(), choice.doc()));
        } else if (!Settings.isPlain(raw)) {
            section("`" + key + "`", key, raw, "");
        }
    }

    private void row(RecordComponent part) {
        Setting setting = Settings.describe(part);
        String fallback = Shapes.isRequired(part)
                ? "required"
                : setting.fallback().isEmpty() ? "" : "`" + setting.fallback() + "`";
        String meaning = setting.doc()
                .replaceAll("\\$\\{[^}]*}|\\S*[*<_]\\S*[\\w*>]", "`$0`")
                .replace("|", "\\|");
        if (!Settings.choices(part.getType()).isEmpty()) {
            meaning += " One of `" + String.join("`, `", Settings.choices(part.getType())) + "`.";
        }
        if (!setting.max().isEmpty() && !setting.max().equals(setting.min())) {
            meaning += " From " + setting.min() + " to " + setting.max() + ".";
        }
        page.append("| `%s` | %s | %s |\n".formatted(part.getName(), fallback, meaning));
    }

    /** The providers of a service, with those of every optional plugin. */
    static SortedMap<String, ComponentType<?>> allChoices(Class<?> service) {
        SortedMap<String, ComponentType<?>> choices = Shapes.choices(service);
        Plugin.all()
                .forEach(plugin -> plugin.providers(service).forEach((name, type) -> choices.putIfAbsent(name, type)));
        return choices;
    }
}
