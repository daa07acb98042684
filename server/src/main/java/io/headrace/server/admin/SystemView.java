package io.headrace.server.admin;

import io.headrace.core.config.StageConfig;
import io.headrace.core.metrics.StepMetric;
import io.headrace.engine.io.Documents;
import io.headrace.storage.JournalSettings;
import io.headrace.storage.StreamUsage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Captured tables, consumer groups, stateful stages and the streams' use of the disk. */
record SystemView(Served server) {
    private static final Map<String, String> STAGE_COUNTS = Map.of(
            "repeats", "headrace_dedupe_repeats_total",
            "late", "headrace_aggregate_late_total",
            "misses", "headrace_lookup_misses_total",
            "ignored", "headrace_state_ignored_total");

    Map<String, Object> document() throws IOException {
        Map<String, Object> document = new LinkedHashMap<>(server.status().get());
        StreamUsage.Shares shares = server.observer().usage.measure();
        document.put("tables", server.replicas().list());
        document.put("validations", server.replicas().lastValidations());
        document.put("stages", statefulStages());
        document.put("streams", streams(shares));
        document.put("unindexedBytes", shares.unindexedBytes());
        document.put("retain", describe(server.config().get().journal().retain()));
        document.put("nowMillis", server.clock().millis());
        return document;
    }

    private List<Map<String, Object>> statefulStages() {
        List<Map<String, Object>> stages = new ArrayList<>();
        server.config().get().flows().forEach((id, flow) -> {
            for (int index : flow.statefulStages()) {
                stages.add(describe(id, flow.stages().get(index)));
            }
        });
        return stages;
    }

    private Map<String, Object> describe(String flow, StageConfig stage) {
        Map<String, Long> counts = new TreeMap<>();
        STAGE_COUNTS.forEach((word, metric) ->
                counts.put(word, server.metrics().count(metric, "flow", flow, "stage", stage.name())));
        Map<String, Object> entry = Documents.object("flow", flow, "id", stage.name(), "counts", counts);
        entry.put("type", stage.component().type().name());
        entry.put("records", StepMetric.STAGE_RECORDS.read(server.metrics(), flow, stage.name()));
        entry.put("emitted", StepMetric.STAGE_EMITTED.read(server.metrics(), flow, stage.name()));
        return entry;
    }

    private List<Map<String, Object>> streams(StreamUsage.Shares shares) {
        List<Map<String, Object>> streams = new ArrayList<>();
        server.observer().streams().forEach((name, records) -> {
            StreamUsage.Share share = shares.streams().getOrDefault(name, new StreamUsage.Share(0, 0));
            Map<String, Object> entry = Documents.object("name", name, "records", records, "bytes", share.bytes());
            entry.put("sinceMillis", share.sinceMicros() / 1000);
            entry.put("retain", describe(server.observer().usage.limitsOf(name)));
            streams.add(entry);
        });
        return streams;
    }

    private static Map<String, Object> describe(JournalSettings.Retain retain) {
        Map<String, Object> limits = new LinkedHashMap<>();
        Optional.ofNullable(retain.bytes()).ifPresent(size -> limits.put("bytes", size.bytes()));
        Optional.ofNullable(retain.age()).ifPresent(age -> limits.put("seconds", age.toSeconds()));
        return limits;
    }
}
