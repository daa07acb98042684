package io.headrace.server.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.StepConfig;
import io.headrace.engine.Names;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.flow.StageType;
import io.headrace.kit.expression.Scope;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;

/** Loads a config from a file or a folder, or reports everything that is wrong with it. */
public final class ConfigLoader {
    private enum Purpose {
        READ,
        TEST,
        CHECK_WITHOUT_SECRETS,
        DRAIN,
        SERVE
    }

    private final Path file;
    private final Purpose purpose;
    private final Findings findings;
    private final MissingSecrets missing;

    private ConfigLoader(Path file, Purpose purpose) {
        this.file = file;
        this.purpose = purpose;
        this.findings = new Findings(file);
        this.missing = new MissingSecrets(lacksSecrets());
    }

    /** Throws a {@link ConfigException} that lists every problem with its file and line. */
    public static ServerConfig load(Path file, Map<String, String> environment, @Nullable Path dataInstead) {
        return new ConfigLoader(file, Purpose.READ).load(environment, dataInstead, List.of());
    }

    /** Also tries out the sources, stages and targets, as with their scripts and key files. */
    public static ServerConfig loadToDrain(Path file, Map<String, String> environment, @Nullable Path dataInstead) {
        return new ConfigLoader(file, Purpose.DRAIN).load(environment, dataInstead, List.of());
    }

    /** Also requires the tokens and the TLS files, which only a command that is to listen needs to be given. */
    public static ServerConfig loadToServe(Path file, Map<String, String> environment, @Nullable Path dataInstead) {
        return new ConfigLoader(file, Purpose.SERVE).load(environment, dataInstead, List.of());
    }

    /** The same, with stages beside those that the class path provides. */
    public static ServerConfig loadWith(Path file, List<StageType<?>> stages) {
        return new ConfigLoader(file, Purpose.SERVE).load(System.getenv(), null, stages);
    }

    /** Puts stand-ins for what is missing, and tries out all else. {@code unchecked} is given the keys that have a stand-in. */
    public static ServerConfig loadWithoutSecrets(
            Path file, Map<String, String> environment, Consumer<List<String>> unchecked) {
        ConfigLoader loader = new ConfigLoader(file, Purpose.CHECK_WITHOUT_SECRETS);
        ServerConfig config = loader.load(environment, null, List.of());
        unchecked.accept(loader.missing.keys());
        return config;
    }

    /** Puts stand-ins for what is missing, and tries out only the stages. */
    public static ServerConfig loadToTest(Path file, Map<String, String> environment) {
        return new ConfigLoader(file, Purpose.TEST).load(environment, null, List.of());
    }

    /** The folder at which a config's relative paths start. */
    private static Path folderOf(Path config) {
        Path absolute = config.toAbsolutePath();
        return Files.isDirectory(absolute) ? absolute.normalize() : requireNonNull(absolute.getParent());
    }

    private boolean lacksSecrets() {
        return purpose == Purpose.TEST || purpose == Purpose.CHECK_WITHOUT_SECRETS;
    }

    private ServerConfig load(Map<String, String> environment, @Nullable Path dataInstead, List<StageType<?>> stages) {
        Function<Map<String, String>, Binder> withRuntime = runtime ->
                new Binder(findings, new Scope(environment, runtime, folderOf(file), lacksSecrets()), stages, missing);
        Binder first = withRuntime.apply(Map.of());
        Node root = ConfigFiles.read(file, findings, first);
        ServerConfig bound = bind(withRuntime.apply(runtime(first, root)), root);
        ServerConfig config = dataInstead == null ? bound : bound.withData(dataInstead);
        SourceRules.check(config, findings);
        FlowRules.check(config, findings);
        AccessRules.checkTokens(config, findings);
        if (purpose != Purpose.READ) {
            verifyComponents(config);
        }
        if (purpose == Purpose.SERVE) {
            AccessRules.checkTls(config, findings);
        } else if (purpose != Purpose.CHECK_WITHOUT_SECRETS) {
            findings.silence(": tokens.");
            findings.silence("no token to guard it");
        }
        findings.throwIfAny();
        return config;
    }

    private ServerConfig bind(Binder binder, Node root) {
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

    private void verifyComponents(ServerConfig config) {
        config.flows().forEach((id, flow) -> verifySteps(flow.stages(), "flows." + id + ".stages"));
        if (purpose == Purpose.TEST) {
            return;
        }
        config.sources().forEach((id, source) -> verify(source.type(), source.config(), "sources." + id));
        config.flows().forEach((id, flow) -> {
            Optional.ofNullable(flow.from().cluster())
                    .ifPresent(cluster -> verify(cluster.type(), cluster.config(), "flows." + id + ".from"));
            verifySteps(flow.targets(), "flows." + id + ".targets");
        });
    }

    private void verifySteps(List<? extends StepConfig> steps, String key) {
        for (int i = 0; i < steps.size(); i++) {
            verify(steps.get(i).component().type(), steps.get(i).component().config(), key + "[" + i + "]");
        }
    }

    private <C> void verify(ComponentType<C> type, Object config, String key) {
        try {
            if (missing.canVerify(key)) {
                type.verify(type.configType().cast(config));
            }
        } catch (IllegalArgumentException e) {
            findings.add(key, e.getMessage());
        }
    }

    /** Read ahead of the rest, which may use it. */
    private Map<String, String> runtime(Binder binder, Node root) {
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
