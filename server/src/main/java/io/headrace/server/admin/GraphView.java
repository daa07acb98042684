package io.headrace.server.admin;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowGraph;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One page of the graph: a few flows, with their streams and the sources, so that its cost hardly grows with the config. */
record GraphView(Served server) {
    private static final int PAGE_FLOWS = 10;
    private static final int MOST_STREAMS = 6;

    Map<String, Object> document(Map<String, String> options) throws IOException {
        ServerConfig config = server.config().get();
        Map<String, Object> states = server.flows().statusAsLastCounted();
        Map<String, Long> totals = server.observer().streams();
        String find = options.getOrDefault("find", "").toLowerCase(Locale.ROOT);
        List<String> stalled = config.flows().keySet().stream()
                .filter(id -> states.get(id) instanceof Map<?, ?> state && state.containsKey("reason"))
                .toList();
        List<String> found = (options.containsKey("stalled") ? stalled.stream() : config.flows().keySet().stream())
                .filter(id -> find.isEmpty() || mentions(id, config.flow(id), find))
                .toList();
        long lastPage = Math.max(0, found.size() - 1) / PAGE_FLOWS;
        long page = Math.min(lastPage, Browser.sequence(options, "page", 0));

        List<String> ids =
                found.stream().skip(page * PAGE_FLOWS).limit(PAGE_FLOWS).toList();
        // Counting the records that wait reads the journal, which slows a busy server. A running flow shows its latency
        // instead.
        boolean isCounted = ids.stream()
                .anyMatch(id -> states.get(id) instanceof Map<?, ?> state && !"running".equals(state.get("state")));
        Map<String, Object> shownStates = isCounted ? server.flows().status() : states;

        Map<String, Figures> figures = new LinkedHashMap<>();
        Set<String> shown = new LinkedHashSet<>();
        List<Map<String, Object>> flows = new ArrayList<>();
        for (String id : ids) {
            FlowConfig flow = config.flow(id);
            List<String> reads = totals.keySet().stream()
                    .filter(stream -> flow.reads(stream, id))
                    .toList();
            List<String> drawn = reads.stream().limit(MOST_STREAMS).toList();
            shown.addAll(drawn);
            Map<String, Figures> own = Figures.ofFlow(server.metrics(), id, flow);
            figures.putAll(own);
            Map<String, Object> entry = describe(id, flow, own.keySet());
            entry.put("reads", drawn);
            entry.put("moreStreams", reads.size() - drawn.size());
            entry.put("status", shownStates.get(id) instanceof Map<?, ?> state ? state : Map.of("state", "starting"));
            flows.add(entry);
            flow.targets().stream()
                    .map(GraphView::streamOf)
                    .filter(totals::containsKey)
                    .forEach(name -> figures.put("stream/" + name, Figures.counting(totals.getOrDefault(name, 0L))));
        }
        if (found.size() == config.flows().size() && lastPage == 0) {
            totals.keySet().stream()
                    .filter(name ->
                            !Names.isReserved(name) && !shown.contains(name) && !figures.containsKey("stream/" + name))
                    .limit(MOST_STREAMS)
                    .toList()
                    .forEach(shown::add);
        }
        List<Map<String, Object>> streams = new ArrayList<>();
        for (String name : shown) {
            figures.put("stream/" + name, Figures.counting(totals.getOrDefault(name, 0L)));
            streams.add(Documents.object(
                    "name", name, "sources", server.observer().writers.of(name)));
        }
        List<Map<String, Object>> sources = new ArrayList<>();
        config.sources().forEach((id, source) -> {
            figures.put("source/" + id, Figures.ofSource(server.metrics(), id));
            Map<String, Object> state = server.observer().sourceStatus(id);
            sources.add(Documents.object("id", id, "type", source.type().name(), "status", state));
        });
        Map<String, Object> lists = new LinkedHashMap<>();
        figures.forEach((key, each) -> lists.put(key, each.asList()));

        Map<String, Object> document = Documents.object("sources", sources, "streams", streams, "flows", flows);
        document.putAll(Documents.object("figures", lists, "millis", System.nanoTime() / 1_000_000));
        document.putAll(Documents.object("page", page, "pageFlows", PAGE_FLOWS, "found", found.size()));
        document.putAll(Documents.object("allFlows", config.flows().size(), "stalled", stalled.size()));
        return document;
    }

    private static boolean mentions(String id, FlowConfig flow, String text) {
        return Stream.concat(Stream.of(id), flow.from().streams().stream().map(String::valueOf))
                .anyMatch(name -> name.toLowerCase(Locale.ROOT).contains(text));
    }

    private static Map<String, Object> describe(String id, FlowConfig flow, Set<String> keys) {
        Map<String, Object> steps = new LinkedHashMap<>();
        keys.stream().filter(key -> !key.startsWith("flow/")).forEach(key -> steps.put(key, Map.of()));
        flow.stages()
                .forEach(stage -> steps.put(Figures.key(id, FlowGraph.NodeKind.STAGE, stage.name()), step(stage, "")));
        flow.targets()
                .forEach(target -> steps.put(
                        Figures.key(id, FlowGraph.NodeKind.TARGET, target.name()), step(target, streamOf(target))));
        List<List<String>> edges = FlowGraph.edgesOf(flow).stream()
                .map(edge -> List.of(Figures.key(id, edge.from()), Figures.key(id, edge.to())))
                .toList();
        return Documents.object("id", id, "isCluster", flow.from().cluster() != null, "steps", steps, "edges", edges);
    }

    private static Map<String, Object> step(StepConfig step, String stream) {
        return Documents.object("type", step.component().type().name(), "stream", stream);
    }

    private static String streamOf(TargetConfig target) {
        return requireNonNullElse(target.effects().stream(), "");
    }
}
