package io.headrace.server.config;

import io.headrace.core.config.Component;
import io.headrace.engine.config.Written;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.OpenOptions;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each part of a config as text that differs whenever the part does. It holds secrets, and is only for comparing. */
public record Fingerprints(
        Map<String, String> fixed, Map<String, String> sources, Map<String, String> flows, String tokens) {
    /** The sources are those that do not listen. The others are among what is fixed until a restart, by their keys. */
    public static Fingerprints of(ServerConfig config) {
        Map<String, String> fixed = new LinkedHashMap<>();
        Map.of(
                        "data",
                        config.data(),
                        "journal",
                        config.journal(),
                        "streams",
                        config.streams(),
                        "admin",
                        config.admin(),
                        "limits",
                        config.limits())
                .forEach((key, part) -> fixed.put(key, text(part, false)));
        fixed.put("whether there are tokens", Boolean.toString(config.tokens().isEmpty()));
        Map<String, String> sources = new LinkedHashMap<>();
        config.sources().forEach((id, source) -> {
            if (source.type() instanceof PollingType) {
                sources.put(id, text(source, true));
            } else {
                fixed.put("sources." + id, text(source, false));
            }
        });
        Map<String, String> flows = new LinkedHashMap<>();
        config.flows().forEach((id, flow) -> flows.put(id, text(flow, true)));
        return new Fingerprints(fixed, sources, flows, text(config.tokens(), false));
    }

    /** The keys that were added, removed or changed. */
    public static Set<String> differing(Map<String, String> before, Map<String, String> after) {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(key -> !Objects.equals(before.get(key), after.get(key)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** With {@code withFiles}, saving a file that a setting names, such as a script, counts as a change. */
    private static String text(@Nullable Object value, boolean withFiles) {
        if (value instanceof Written written) {
            return Documents.write(written.identity());
        }
        if (value instanceof OpenOptions options) {
            return text(options.values(), withFiles);
        }
        if (value instanceof Component<?> component) {
            return component.type().name() + text(component.config(), withFiles);
        }
        if (value instanceof Path path && withFiles && Files.isRegularFile(path)) {
            return path + " " + path.toFile().lastModified() + " "
                    + path.toFile().length();
        }
        Stream<?> parts = value instanceof List<?> list
                ? list.stream()
                : value instanceof Map<?, ?> map
                        ? map.entrySet().stream().flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                        : value instanceof Record record
                                ? Stream.of(record.getClass().getRecordComponents())
                                        .map(part -> read(part, record))
                                : null;
        return parts == null
                ? (value == null ? "-" : Documents.write(value.toString()))
                : parts.map(part -> text(part, withFiles)).collect(Collectors.joining(",", "[", "]"));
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
