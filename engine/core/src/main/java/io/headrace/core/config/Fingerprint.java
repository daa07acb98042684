package io.headrace.core.config;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.config.Written;
import io.headrace.engine.io.Documents;
import io.headrace.kit.config.OpenOptions;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Expression;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a part of a config as text that differs whenever the part does. The text is only for comparing. */
public enum Fingerprint {
    /** The text holds secrets. */
    SETTINGS,
    /** Saving a file that a setting names, such as a script, counts as a change too. */
    SETTINGS_AND_FILES,
    /** A new secret is no change, and nor is a later release's new setting that is left at its default. */
    LASTING;

    public String of(@Nullable Object value) {
        if (value == null || (value instanceof Secret && this == LASTING)) {
            return "-";
        }
        Object written = value instanceof Condition condition ? condition.expression() : value;
        if (written instanceof Expression expression && this != LASTING) {
            return Documents.write(List.of(expression.identity(), expression.namedValues()));
        }
        if (value instanceof Written plain) {
            return Documents.write(plain.identity());
        }
        if (value instanceof OpenOptions options) {
            return of(options.values());
        }
        if (value instanceof Component<?> component) {
            return component.type().name() + of(component.config());
        }
        if (value instanceof Path path && this == SETTINGS_AND_FILES && Files.isRegularFile(path)) {
            return path + " " + path.toFile().lastModified() + " "
                    + path.toFile().length();
        }
        Stream<?> parts = value instanceof List<?> list
                ? list.stream()
                : value instanceof Map<?, ?> map
                        ? map.entrySet().stream().flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                        : value instanceof Record record ? settingsOf(record) : null;
        return parts == null
                ? Documents.write(value.toString())
                : parts.map(this::of).collect(Collectors.joining(",", "[", "]"));
    }

    /** The name and value of each setting that is not at its default. */
    private Stream<?> settingsOf(Record record) {
        return Stream.of(record.getClass().getRecordComponents()).flatMap(part -> {
            Object value = read(part, record);
            Setting setting = part.getAnnotation(Setting.class);
            boolean isDefault = value == null
                    || value.equals(List.of())
                    || value.equals(Map.of())
                    || (setting != null && !setting.fallback().isEmpty() && value.equals(Settings.fallback(part)));
            return isDefault ? Stream.empty() : Stream.of(part.getName(), value);
        });
    }

    private static @Nullable Object read(RecordComponent part, Record record) {
        try {
            part.getAccessor().trySetAccessible();
            return part.getAccessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
