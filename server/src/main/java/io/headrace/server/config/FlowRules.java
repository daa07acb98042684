package io.headrace.server.config;

import io.headrace.core.config.ClusterType;
import io.headrace.core.config.Component;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.config.Topology;
import io.headrace.engine.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What must hold between a config's flows, and between them and the rest of it. */
final class FlowRules {
    /** A file's name holds a flow's id and a target's, and must fit 255 bytes. */
    private static final int MAX_ID_LENGTH = 64;

    private FlowRules() {}

    static void check(ServerConfig config, Findings findings) {
        Set<String> owners = new HashSet<>();
        config.flows().forEach((id, flow) -> {
            String key = "flows." + id;
            if (isId(id, key, findings)) {
                SourceRules.checkId(id, key, findings);
            }
            if (config.sources().containsKey(id)) {
                findings.add(key, "a source has this id too. Choose another.");
            }
            if (flow.renamedFrom() != null && config.flows().containsKey(flow.renamedFrom())) {
                findings.add(
                        key + ".renamedFrom",
                        Names.quote(flow.renamedFrom()) + " is still in the config. Remove that flow, or this key.");
            }
            Component<ClusterType<?>> cluster = flow.from().cluster();
            if (cluster != null) {
                problems(cluster.type(), cluster.config(), id, flow)
                        .forEach((place, problem) -> findings.add(key + "." + place, problem));
            }
            new FlowLanes(flow).problems().forEach((place, problem) -> findings.add(key + "." + place, problem));
            Set<String> ids = new HashSet<>();
            checkIds(flow.stages(), key + ".stages", ids, findings);
            checkIds(flow.targets(), key + ".targets", ids, findings);
            for (int i = 0; i < flow.targets().size(); i++) {
                TargetConfig target = flow.targets().get(i);
                if (target.lock().filter(lock -> !ids.add("/" + lock)).isPresent()) {
                    findings.add(
                            key + ".targets[" + i + "]",
                            "another target of this flow writes to "
                                    + target.lock().orElseThrow()
                                    + ", which takes one writer at a time. Give each its own flow.");
                }
                Path root = target.effects().root();
                if (root != null && real(config.data()).startsWith(real(root))) {
                    findings.add(
                            key + ".targets[" + i + "].root",
                            "it holds the data folder " + config.data()
                                    + ", so a record could steer files into the journal. Choose a folder beside it.");
                }
                if (root != null && !owners.add(real(root) + "/" + id + "-" + target.name())) {
                    findings.add(
                            key + ".targets[" + i + "]",
                            "another target's files in this root would also be named " + id + "-" + target.name()
                                    + ". Change an id.");
                }
            }
        });
        new Topology(config.flows())
                .cycles()
                .forEach((id, way) -> findings.add(
                        "flows." + id + ".from",
                        "records would go round for ever: " + way + ". Narrow 'from', or write to another stream."));
    }

    private static <C> Map<String, String> problems(ClusterType<C> type, Object config, String id, FlowConfig flow) {
        return type.problems(type.configType().cast(config), id, flow);
    }

    private static void checkIds(List<? extends StepConfig> steps, String key, Set<String> taken, Findings findings) {
        for (int i = 0; i < steps.size(); i++) {
            String name = steps.get(i).name();
            if (isId(name, key + "[" + i + "].id", findings) && !taken.add(name)) {
                findings.add(
                        key + "[" + i + "].id",
                        "another stage or target of this flow is called " + Names.quote(name)
                                + ". Give each its own id.");
            }
        }
    }

    private static boolean isId(String id, String key, Findings findings) {
        boolean valid = Names.isValid(id) && id.length() <= MAX_ID_LENGTH;
        if (!valid) {
            findings.add(key, Names.quote(id) + " is not an id. " + Names.RULE.replace("128", "" + MAX_ID_LENGTH));
        }
        return valid;
    }

    /** The path with links resolved as far as it exists. */
    static Path real(Path path) {
        Path absolute = path.toAbsolutePath().normalize();
        try {
            return absolute.toRealPath();
        } catch (IOException missing) {
            return absolute.getParent() == null
                    ? absolute
                    : real(absolute.getParent()).resolve(absolute.getFileName());
        }
    }
}
