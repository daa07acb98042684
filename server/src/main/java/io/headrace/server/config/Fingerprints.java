package io.headrace.server.config;

import io.headrace.core.config.Fingerprint;
import io.headrace.engine.source.PollingType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
                .forEach((key, part) -> fixed.put(key, Fingerprint.SETTINGS.of(part)));
        fixed.put("whether there are tokens", Boolean.toString(config.tokens().isEmpty()));
        Map<String, String> sources = new LinkedHashMap<>();
        config.sources().forEach((id, source) -> {
            if (source.type() instanceof PollingType) {
                sources.put(id, Fingerprint.SETTINGS_AND_FILES.of(source));
            } else {
                fixed.put("sources." + id, Fingerprint.SETTINGS.of(source));
            }
        });
        Map<String, String> flows = new LinkedHashMap<>();
        config.flows().forEach((id, flow) -> flows.put(id, Fingerprint.SETTINGS_AND_FILES.of(flow)));
        return new Fingerprints(fixed, sources, flows, Fingerprint.SETTINGS.of(config.tokens()));
    }

    /** The keys that were added, removed or changed. */
    public static Set<String> differing(Map<String, String> before, Map<String, String> after) {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(key -> !Objects.equals(before.get(key), after.get(key)))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
