package io.headrace.core.flow;

import io.headrace.core.config.ClusterType;
import io.headrace.core.config.Component;
import io.headrace.core.config.FlowConfig;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** This process's share of the config's cluster flows. Safe for any thread. */
final class ClusterMembers {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Map<String, ClusterType.Member> members = new ConcurrentSkipListMap<>();
    private final Map<String, FlowConfig> configs = new ConcurrentHashMap<>();
    private final Services services;
    private boolean serving;

    ClusterMembers(Services services) {
        this.services = services;
    }

    Map<String, FlowConfig> configs() {
        return Collections.unmodifiableMap(configs);
    }

    /** Creates a member for each cluster flow that does not have one yet. */
    synchronized void join(Map<String, FlowConfig> flows) {
        flows.forEach((id, flow) -> {
            Component<ClusterType<?>> cluster = flow.from().cluster();
            if (cluster != null && configs.putIfAbsent(id, flow) == null) {
                ClusterType.Job job = new ClusterType.Job(id, flow, services.limits(), services.metrics());
                ClusterType.Member member = join(cluster.type(), cluster.config(), job);
                members.put(id, member);
                if (serving) {
                    member.start();
                }
            }
        });
    }

    /** Stops these members. A slow one may overlap its successor, since only one gets each partition. */
    void leave(Set<String> ids) {
        configs.keySet().removeAll(ids);
        List<ClusterType.Member> leaving = ids.stream()
                .flatMap(id -> Stream.ofNullable(members.remove(id)))
                .toList();
        leaving.forEach(ClusterType.Member::stop);
        leaving.forEach(member -> member.awaitEnd(PATIENCE));
    }

    synchronized void serve() {
        serving = true;
        members.values().forEach(ClusterType.Member::start);
    }

    synchronized void shutDown() {
        serving = false;
        members.values().forEach(ClusterType.Member::stop);
    }

    boolean awaitEnd(long deadlineNanos) {
        return members.values().stream()
                .allMatch(member -> member.awaitEnd(Duration.ofNanos(deadlineNanos - System.nanoTime())));
    }

    Map<String, Object> status() {
        Map<String, Object> status = new LinkedHashMap<>();
        members.forEach((id, member) -> status.put(id, member.status()));
        return status;
    }

    private static <C> ClusterType.Member join(ClusterType<C> type, Object config, ClusterType.Job job) {
        return type.join(type.configType().cast(config), job);
    }
}
