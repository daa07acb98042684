package io.headrace.core.config;

import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.headrace.engine.record.Route;
import io.headrace.kit.config.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry of the config's {@code flows}. */
public record FlowConfig(
        @Setting(
                doc =
                        "The streams to read. Patterns leave out errors and events unless they start with that word. With {kafka: ...} it is a cluster flow.")
        FlowInput from,

        @Setting(doc = "Where it starts the first time: earliest, latest or a position.", fallback = "earliest")
        FlowStart start,

        @Setting(doc = "The id that it had before, whose position it takes over.", optional = true) @Nullable
        String renamedFrom,

        @Setting(
                doc =
                        "How far behind it may fall before retention removes records that it has yet to deliver: a time, a size or a count of records. Left out, retention always waits for it.",
                optional = true)
        @Nullable
        MaxLag maxLag,

        @Setting(doc = "How the state of its stateful stages is kept.")
        StateConfig state,

        @Setting(doc = "What is done to each record, in order.")
        List<StageConfig> stages,

        @Setting(doc = "Where records go. A flow with none runs only in previews and replays.")
        List<TargetConfig> targets) {
    public FlowConfig {
        if (from.streams().isEmpty() && from.cluster() == null) {
            throw new IllegalArgumentException("'from' is required. Name the streams to read, as in from: [orders].");
        }
        if (maxLag != null && stages.stream().anyMatch(stage -> stage.state().isPresent())) {
            throw new IllegalArgumentException(
                    "maxLag lets retention remove records that the flow has not read, which would leave its stages' state wrong. Remove maxLag.");
        }
        if (stages.size() > Route.MAX_STAGES) {
            throw new IllegalArgumentException(
                    "a flow has at most " + Route.MAX_STAGES + " stages. Join two flows with a stream target.");
        }
        stages = withDistinctIds(stages, targets);
    }

    /** Numbers the stages without an id whose type is taken as a name. A target is never numbered, because its id is stored. */
    private static List<StageConfig> withDistinctIds(List<StageConfig> stages, List<TargetConfig> targets) {
        Set<String> taken = Stream.<StepConfig>concat(
                        stages.stream().filter(stage -> stage.id() != null), targets.stream())
                .map(StepConfig::name)
                .collect(Collectors.toCollection(HashSet::new));
        List<StageConfig> named = new ArrayList<>();
        for (StageConfig stage : stages) {
            String id = stage.name();
            for (int number = 2; stage.id() == null && !taken.add(id); number++) {
                id = stage.name() + "-" + number;
            }
            named.add(id.equals(stage.name()) ? stage : Settings.with(stage, "id", id));
        }
        return List.copyOf(named);
    }

    public boolean reads(String stream, String flow) {
        return from.streams().stream().anyMatch(pattern -> pattern.matches(stream, flow));
    }

    /** Whether the flow can read what another {@link #writes}. */
    boolean readsAnyOf(String written, String flow) {
        return Names.isReserved(written)
                ? reads(written, flow)
                : from.streams().stream().anyMatch(pattern -> pattern.overlaps(written));
    }

    /** The streams that the flow can write to, as names or patterns: its targets' streams, its errors and its events. */
    public List<String> writes(String flow) {
        List<String> streams = new ArrayList<>(List.of(Names.errorStream(flow)));
        for (TargetConfig target : targets) {
            Optional.ofNullable(target.effects().stream()).ifPresent(streams::add);
            if (target.effects().hasEvents() || maxLag != null) {
                streams.add(Names.eventStream(flow));
            }
        }
        if (stages.stream().anyMatch(stage -> stage.needs().hasEvents())) {
            streams.add(Names.eventStream(flow));
        }
        return streams;
    }

    /** The indexes of the stages that have keyed state. */
    public int[] statefulStages() {
        return IntStream.range(0, stages.size())
                .filter(i -> stages.get(i).state().isPresent())
                .toArray();
    }

    public boolean isStateful() {
        return statefulStages().length > 0;
    }

    /** The streams that stateful stages read beside the flow's own. */
    public Set<String> sideStreams() {
        return stages.stream()
                .flatMap(stage -> stage.state().stream())
                .flatMap(spec -> spec.sideStreams().stream())
                .collect(Collectors.toSet());
    }

    /** Whether a stage waits for the network, and so asks for several records to be under way at once. */
    public boolean hasConcurrentStage() {
        return stages.stream().anyMatch(stage -> stage.needs().threads() > 1);
    }

    public Route route(String flow, int generation, Instant startedAt) {
        return new Route(
                flow,
                generation,
                startedAt,
                stages.stream().map(StepConfig::name).toList());
    }
}
