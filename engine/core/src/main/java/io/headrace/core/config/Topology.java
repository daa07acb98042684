package io.headrace.core.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Which flows feed which, through streams, errors and events. */
public final class Topology {
    private final Map<String, FlowConfig> flows;
    private final Set<String> ordered = new LinkedHashSet<>();
    private final Map<String, String> cycles = new LinkedHashMap<>();

    public Topology(Map<String, FlowConfig> flows) {
        this.flows = flows;
        flows.keySet().forEach(id -> visit(id, new ArrayList<>(), new ArrayList<>()));
    }

    /** The flows, each after all that feed it. */
    public List<String> order() {
        return List.copyOf(ordered);
    }

    /** For one flow in each cycle, the path by which its records would come back to it. */
    public Map<String, String> cycles() {
        return cycles;
    }

    /** {@code readers} are the flows downstream of this one, and {@code streams} what each of them reads. */
    private void visit(String id, List<String> readers, List<String> streams) {
        if (readers.contains(id)) {
            StringBuilder way = new StringBuilder(id);
            for (int i = readers.size() - 1; i >= readers.indexOf(id); i--) {
                way.append(" -> stream ").append(streams.get(i)).append(" -> ").append(readers.get(i));
            }
            cycles.putIfAbsent(id, way.toString());
        } else if (!ordered.contains(id)) {
            FlowConfig reader = requireNonNull(flows.get(id));
            flows.forEach((writer, config) -> config.writes(writer).stream()
                    .filter(stream -> reader.readsAnyOf(stream, id))
                    .findFirst()
                    .ifPresent(stream -> visit(writer, with(readers, id), with(streams, stream))));
            ordered.add(id);
        }
    }

    private static List<String> with(List<String> list, String last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
