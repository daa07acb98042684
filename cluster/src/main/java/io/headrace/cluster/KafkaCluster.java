package io.headrace.cluster;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.ClusterType;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.plugins.kafka.KafkaClients;
import io.headrace.plugins.kafka.KafkaProbe;
import io.headrace.plugins.kafka.KafkaSubscription;
import io.headrace.plugins.kafka.KafkaTargetType;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** Cluster flows, {@code from: {kafka: ...}}. */
public final class KafkaCluster extends Described<KafkaCluster.Config> implements ClusterType<KafkaCluster.Config> {
    /** The config of a flow's {@code from.kafka}. */
    public record Config(
            @Setting(doc = "") KafkaSubscription subscription,

            @Setting(
                    doc =
                            "The consumer group, which its workers share and which holds its position. Left out, it is headrace-<flow>.",
                    optional = true)
            @Nullable
            String group,

            @Setting(doc = "The topic for error records. Left out, it is errors.<flow>.", optional = true) @Nullable
            String errors,

            @Setting(doc = "The topic for events. Left out, it is events.<flow>.", optional = true) @Nullable
            String events,

            @Setting(doc = "How many threads each worker runs it on.", fallback = "1", min = "1", max = "256")
            int threads) {
        public Config {
            Stream.of(group, errors, events).filter(Objects::nonNull).forEach(KafkaSubscription::requireTopic);
        }

        String errorTopic(String flow) {
            return requireNonNullElse(errors, Names.errorStream(flow));
        }

        String eventTopic(String flow) {
            return requireNonNullElse(events, Names.eventStream(flow));
        }
    }

    public KafkaCluster() {
        super(
                "kafka",
                Config.class,
                "Runs the flow on Kafka Streams, exactly once, in as many processes as are started with it.");
    }

    @Override
    public void verify(Config config) {
        KafkaClients.verify(
                config.subscription().brokers(), StreamsConfig.configDef().names());
    }

    @Override
    public Map<String, String> problems(Config config, String id, FlowConfig flow) {
        Map<String, String> problems = new LinkedHashMap<>();
        if (!flow.start().text().matches("earliest|latest")) {
            problems.put(
                    "start",
                    "a cluster flow has no journal whose positions it could start at. Use earliest or latest.");
        }
        if (flow.maxLag() != null) {
            problems.put("maxLag", "a cluster flow holds nothing back from retention, which is Kafka's. Remove it.");
        }
        for (int stage : flow.statefulStages()) {
            problems.put(
                    "stages[" + stage + "]",
                    "its state depends on one order of all records, which a topic's partitions do not have. Read the topics with a kafka source, and put this stage in an ordinary flow.");
        }
        if (flow.renamedFrom() != null) {
            problems.put(
                    "renamedFrom",
                    "a cluster flow's position is its group's. Set from.kafka.group to headrace-" + flow.renamedFrom()
                            + " instead.");
        }
        if (config.subscription().covers(config.errorTopic(id))
                || config.subscription().covers(config.eventTopic(id))) {
            problems.put("from", "it would read its own errors or events. Narrow the topics.");
        }
        if (flow.targets().isEmpty()) {
            problems.put("from", "a cluster flow needs a kafka target. Add one.");
        }
        for (int i = 0; i < flow.targets().size(); i++) {
            String problem = problemOf(flow.targets().get(i), config.subscription());
            if (problem != null) {
                problems.put("targets[" + i + "]", problem);
            }
        }
        return problems;
    }

    @Override
    public Member join(Config config, Job job) {
        return new StreamsMember(config, job);
    }

    private static @Nullable String problemOf(TargetConfig target, KafkaSubscription from) {
        String localWay = " Write to a topic here, and deliver that with a kafka source and an ordinary flow.";
        if (!(target.component().config() instanceof KafkaTargetType.Config kafka)) {
            return "a " + target.component().type().name()
                    + " target cannot share a Kafka transaction, so it cannot be in a cluster flow." + localWay;
        }
        if (!Set.copyOf(kafka.brokers().brokers())
                .equals(Set.copyOf(from.brokers().brokers()))) {
            return "a transaction cannot span clusters, so brokers must be the same as in from.kafka." + localWay;
        }
        Map<String, Object> shared = from.brokers().settings();
        if (kafka.brokers().properties().entrySet().stream()
                .anyMatch(each -> !each.getValue().reveal().equals(shared.get(each.getKey())))) {
            return "a cluster flow has one set of clients. Move these properties to from.kafka.";
        }
        return KafkaTargetType.fixedTopic(kafka.topic())
                .filter(from::covers)
                .map(topic ->
                        "records would go round for ever, since the flow reads " + topic + ". Write to another topic.")
                .orElse(null);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return KafkaProbe.reading(config.subscription());
    }
}
