package io.headrace.server.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.StepConfig;
import io.headrace.engine.Names;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.flow.StageType;
import io.headrace.kit.expression.Scope;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;

/** Loads a config file, or reports everything that is wrong with it. */
public final class ConfigLoader {
    private enum Purpose {
        READ,
        DRAIN,
        SERVE
    }

    private ConfigLoader() {}

    /** Throws a {@link ConfigException} that lists every problem with its file and line. */
    public static ServerConfig load(Path file, Map<String, String> environment, @Nullable Path dataInstead) {
        return load(file, environment, dataInstead, Purpose.READ, List.of());
    }

    /** Also tries out the sources, stages and targets, as with their scripts and key files. */
    public static ServerConfig loadToDrain(Path file, Map<String, String> environment, @Nullable Path dataInstead) {
        return load(file, environment, dataInstead, Purpose.DRAIN, List.of());
    }

    /** Also requires the tokens and the TLS files, which only a command that is to listen needs to be given. */
    public static ServerConfig loadToServe(Path file, Map<String, String> environment, @Nullable Path dataInstead) {
        return load(file, environment, dataInstead, Purpose.SERVE, List.of());
    }

    /** The same, with stages beside those that the class path provides. */
    public static ServerConfig loadWith(Path file, List<StageType<?>> stages) {
        return load(file, System.getenv(), null, Purpose.SERVE, stages);
    }

    private static ServerConfig load(
            Path file,
            Map<String, String> environment,
            @Nullable Path dataInstead,
            Purpose purpose,
            List<StageType<?>> stages) {
        Findings findings = new Findings(file);
        Node root = YamlFile.parse(file, findings);
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        Map<String, String> runtime =
                runtime(findings, new Binder(findings, new Scope(environment, Map.of(), folder), stages), root);
        Binder binder = new Binder(findings, new Scope(environment, runtime, folder), stages);
        ServerConfig bound = bind(binder, root, findings);
        ServerConfig config = dataInstead == null ? bound : bound.withData(dataInstead);
        SourceRules.check(config, findings);
        FlowRules.check(config, findings);
        AccessRules.checkTokens(config, findings);
        if (purpose != Purpose.READ) {
            verifyComponents(config, findings);
        }
        if (purpose == Purpose.SERVE) {
            AccessRules.checkTls(config, findings);
        } else {
            findings.silence(": tokens.");
            findings.silence("no token to guard it");
        }
        findings.throwIfAny();
        return config;
    }

    private static ServerConfig bind(Binder binder, Node root, Findings findings) {
        try {
            if (binder.bind(ServerConfig.class, root, "") instanceof ServerConfig bound) {
                return bound;
            }
        } catch (LinkageError | ServiceConfigurationError e) {
            findings.add(
                    "",
                    "a plugin cannot be loaded: " + requireNonNullElse(e.getCause(), e)
                            + ". Put the jars of all its libraries beside it in drivers, or remove it.");
        }
        throw findings.failure();
    }

    private static void verifyComponents(ServerConfig config, Findings findings) {
        config.sources().forEach((id, source) -> verify(source.type(), source.config(), "sources." + id, findings));
        config.flows().forEach((id, flow) -> {
            Optional.ofNullable(flow.from().cluster())
                    .ifPresent(cluster -> verify(cluster.type(), cluster.config(), "flows." + id + ".from", findings));
            verifySteps(flow.stages(), "flows." + id + ".stages", findings);
            verifySteps(flow.targets(), "flows." + id + ".targets", findings);
        });
    }

    private static void verifySteps(List<? extends StepConfig> steps, String key, Findings findings) {
        for (int i = 0; i < steps.size(); i++) {
            verify(steps.get(i).component().type(), steps.get(i).component().config(), key + "[" + i + "]", findings);
        }
    }

    private static <C> void verify(ComponentType<C> type, Object config, String key, Findings findings) {
        try {
            type.verify(type.configType().cast(config));
        } catch (IllegalArgumentException e) {
            findings.add(key, e.getMessage());
        }
    }

    /** Read ahead of the rest, which may use it. */
    private static Map<String, String> runtime(Findings findings, Binder binder, Node root) {
        Map<String, String> values = new HashMap<>();
        NodeTuple section = requireNonNullElse(binder.entries(root, ""), Map.<String, NodeTuple>of())
                .get("runtime");
        Map<String, NodeTuple> entries = section == null ? null : binder.entries(section.getValueNode(), "runtime");
        if (entries != null) {
            entries.forEach((name, entry) -> {
                if (binder.bind(String.class, entry.getValueNode(), "runtime." + name) instanceof String value) {
                    values.put(name, value);
                } else {
                    findings.silence(Names.quote(name) + " is not under runtime");
                    findings.silence(": " + name + " is not a known name");
                }
            });
        }
        return values;
    }
}
