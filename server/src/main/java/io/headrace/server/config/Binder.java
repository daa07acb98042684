package io.headrace.server.config;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.ClusterType;
import io.headrace.core.config.Component;
import io.headrace.core.config.FlowInput;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.StreamPattern;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.config.Secret;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.TargetType;
import io.headrace.kit.Suggestions;
import io.headrace.kit.config.Providers;
import io.headrace.kit.config.Relative;
import io.headrace.kit.config.Settings;
import io.headrace.kit.config.Verbatim;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Scope;
import io.headrace.kit.json.JsonSpan;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Turns YAML nodes into config records. It reports each problem and goes on, giving null for what it could not build. */
final class Binder {
    private static final String LANE = "lane";

    /** The key with which an import marks what it could not carry over. */
    private static final String UNDECIDED = "undecided";

    private final Findings findings;
    private final Scope scope;
    private final Path folder;
    private final MissingSecrets missing;
    private final List<StageType<?>> addedStages;

    Binder(Findings findings, Scope scope, List<StageType<?>> addedStages, MissingSecrets missing) {
        this.missing = missing;
        this.addedStages = addedStages;
        this.findings = findings;
        this.scope = scope;
        this.folder = requireNonNull(scope.folder());
    }

    @Nullable
    Object bind(Type type, Node node, String key) {
        return bind(type, null, node, key);
    }

    /** A section's values by key, or null if the node is no section. */
    @Nullable
    Map<String, NodeTuple> entries(Node node, String key) {
        Map<String, NodeTuple> entries = new LinkedHashMap<>();
        if (YamlFile.isEmpty(node)) {
            return entries;
        }
        if (!(node instanceof MappingNode section)) {
            findings.add(
                    node, key, "expected a section here. Write 'key: value' lines, with a space after each colon.");
            return null;
        }
        for (NodeTuple entry : section.getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode name)) {
                findings.add(
                        entry.getKeyNode(), key, "a key must be plain text. Put values that hold braces in quotes.");
            } else if (entries.putIfAbsent(name.getValue(), entry) != null) {
                findings.add(
                        name,
                        join(key, name.getValue()),
                        "this key appears twice. Keep one. The other is at "
                                + findings.where(join(key, name.getValue())) + ".");
            } else {
                findings.place(join(key, name.getValue()), name);
            }
        }
        return entries;
    }

    private @Nullable Object bind(Type type, @Nullable RecordComponent part, Node node, String key) {
        Class<?> raw = Shapes.raw(type);
        if (Settings.isPlain(raw)) {
            return plain(raw, part, node, key);
        }
        if (raw == JsonSpan.class) {
            return YamlJson.toJson(node, key, findings);
        }
        if (raw == List.class) {
            return list(Shapes.element(type), part, node, key);
        }
        if (raw == FlowInput.class) {
            return input(node, key);
        }
        Map<String, NodeTuple> entries = entries(node, key);
        if (entries == null) {
            return null;
        }
        if (raw == Map.class) {
            return map(
                    Shapes.raw(((ParameterizedType) type).getActualTypeArguments()[0]),
                    Shapes.element(type),
                    entries,
                    key);
        }
        return raw == Component.class ? component(type, entries, key, List.of()) : record(raw, entries, key, List.of());
    }

    private @Nullable Object plain(Class<?> type, @Nullable RecordComponent part, Node node, String key) {
        if (!(node instanceof ScalarNode scalar) || (YamlFile.isEmpty(node) && type != Expression.class)) {
            findings.add(
                    node, key, "expected one value here. If it starts with a bracket or a brace, put it in quotes.");
            return null;
        }
        boolean isFilled = false;
        boolean mayBeLeftOut = part != null && part.getType() == type && !Shapes.isRequired(part);
        String text = "";
        try {
            if (type == Condition.class) {
                return Condition.parse(scalar.getValue(), scope);
            }
            if (type == Expression.class) {
                return missing.shape(Expression.parse(YamlFile.asExpression(scalar), scope), part, key, scope);
            }
            text = Verbatim.class.isAssignableFrom(type)
                    ? scalar.getValue()
                    : missing.shape(Expression.fill(scalar.getValue(), scope), type, part, key);
            isFilled = true;
            Object value = located(
                    part == null || part.getType() != type ? Settings.parse(type, text) : Settings.parse(part, text));
            missing.noteKeyFile(value, key);
            return value;
        } catch (IllegalArgumentException | HeadraceException e) {
            if (missing.isIn(text) && mayBeLeftOut) {
                return null;
            }
            boolean isHarmless = isFilled
                    || (type != Secret.class && !Relative.class.isAssignableFrom(type))
                    || scalar.getValue().matches("\\$\\{(env|runtime):\\w+\\(.*\\)}");
            findings.add(
                    node,
                    key,
                    isHarmless
                            ? e.getMessage() + missing.advice(key)
                            : "this holds '${' but is not a sound expression. Write it like ${env:get('NAME')}.");
            return null;
        }
    }

    private @Nullable Object located(@Nullable Object value) {
        return value instanceof Relative relative
                ? relative.from(folder)
                : value instanceof Path path ? folder.resolve(path).normalize() : value;
    }

    /** Streams, or one key that names a kind of cluster. */
    private @Nullable FlowInput input(Node node, String key) {
        if (!(node instanceof MappingNode)) {
            return list(StreamPattern.class, null, node, key) instanceof List<?> streams
                    ? new FlowInput(
                            streams.stream().map(StreamPattern.class::cast).toList(), null)
                    : null;
        }
        Map<String, NodeTuple> entries = requireNonNull(entries(node, key));
        Map<String, ComponentType<?>> choices = Shapes.choices(ClusterType.class);
        String name = entries.size() == 1 ? entries.keySet().iterator().next() : "";
        if (!(choices.get(name) instanceof ClusterType<?> type)) {
            findings.add(
                    key,
                    "expected streams, or one section named " + String.join(" or ", choices.keySet())
                            + ". Write it like [orders].");
            return null;
        }
        Object config =
                bind(type.configType(), requireNonNull(entries.get(name)).getValueNode(), join(key, name));
        return config == null ? null : new FlowInput(List.of(), new Component<>(type, config));
    }

    /** One value stands for a list of one. */
    private @Nullable Object list(Type element, @Nullable RecordComponent part, Node node, String key) {
        List<Node> nodes = node instanceof SequenceNode sequence ? sequence.getValue() : List.of(node);
        List<@Nullable Object> values = new ArrayList<>();
        for (Node each : nodes) {
            String eachKey = key + "[" + values.size() + "]";
            findings.place(eachKey, each);
            values.add(bind(element, part, each, eachKey));
        }
        return values.contains(null) ? null : Collections.unmodifiableList(values);
    }

    /** Entries of the top level that have problems are left out, so that the others are still checked against each other. */
    private @Nullable Object map(Class<?> keyType, Type element, Map<String, NodeTuple> entries, String key) {
        Map<Object, Object> values = new LinkedHashMap<>();
        entries.forEach((name, entry) -> {
            Object parsedName = plain(keyType, null, entry.getKeyNode(), key);
            Object value = bind(element, entry.getValueNode(), join(key, name));
            if (parsedName != null && value != null && values.put(parsedName, value) != null) {
                findings.add(join(key, name), "this means the same as an earlier key. Keep one.");
            }
        });
        return values.size() < entries.size() && key.contains(".") ? null : Collections.unmodifiableMap(values);
    }

    private @Nullable Object component(Type type, Map<String, NodeTuple> entries, String key, List<String> outerKeys) {
        Class<?> service = Shapes.raw(Shapes.element(type));
        Map<String, ComponentType<?>> choices = choices(service);
        Set<String> names = new TreeSet<>(choices.keySet());
        Plugin.all().forEach(plugin -> names.addAll(plugin.types(service)));
        NodeTuple named = entries.remove("type");
        if (named == null) {
            if (reportUndecided(entries, key)) {
                return null;
            }
            findings.add(join(key, "type"), "this key is required. Add one of " + String.join(", ", names) + ".");
            return null;
        }
        if (!(bind(String.class, named.getValueNode(), join(key, "type")) instanceof String name)) {
            return null;
        }
        try {
            for (Plugin plugin : Plugin.all()) {
                if (plugin.types(service).contains(name)) {
                    ComponentType<?> own = choices.get(name);
                    if (own == null) {
                        choices.putAll(plugin.providers(service));
                    } else if (!Providers.isBuiltIn(own)) {
                        Providers.noticeReplacement(own);
                    }
                }
            }
        } catch (IllegalArgumentException e) {
            findings.add(join(key, "type"), e.getMessage());
            return null;
        }
        ComponentType<?> chosen = choices.get(name);
        if (chosen == null) {
            findings.add(
                    join(key, "type"), Names.quote(name) + " is not a known type. " + Suggestions.advice(name, names));
            return null;
        }
        Object config = record(chosen.configType(), entries, key, outerKeys);
        return config == null ? null : new Component<>(chosen, config);
    }

    private @Nullable Object record(Class<?> type, Map<String, NodeTuple> entries, String key, List<String> outerKeys) {
        List<String> known = new ArrayList<>(outerKeys);
        Map<String, @Nullable Object> values = new HashMap<>();
        Set<Class<?>> faulty = new HashSet<>();
        boolean whole = true;
        boolean leavesLane = declaresLane(type, entries);
        for (RecordComponent part : Shapes.keys(type)) {
            known.add(part.getName());
            if (leavesLane && part.getName().equals(LANE)) {
                continue;
            }
            whole &= part(part, entries.remove(part.getName()), join(key, part.getName()), values, faulty);
        }
        RecordComponent inlined = Shapes.inlined(type).orElse(null);
        if (inlined != null) {
            Object component = component(inlined.getGenericType(), entries, key, known);
            values.put(inlined.getName(), component);
            whole &= component != null;
        } else {
            reportUndecided(entries, key);
            entries.forEach((name, entry) -> {
                // A key that has run into its value, for want of a colon or a space, may hold a secret.
                String shown = name.replaceFirst("(?s)([:=\\s]).+", "$1...");
                findings.add(entry.getKeyNode(), join(key, shown), "unknown key. " + Suggestions.advice(shown, known));
            });
        }
        try {
            return whole ? Settings.assemble(type, values) : null;
        } catch (IllegalArgumentException e) {
            if (!faulty.contains(List.class)
                    && !faulty.contains(Map.class)) { // Otherwise it only misses what was left out.
                findings.add(key, e.getMessage() + missing.advice(key));
            }
            return null;
        }
    }

    /** Takes the key {@code undecided} out, and reports each of its texts. Returns whether the section had the key. */
    private boolean reportUndecided(Map<String, NodeTuple> entries, String key) {
        NodeTuple entry = entries.remove(UNDECIDED);
        if (entry == null) {
            return false;
        }
        Node value = entry.getValueNode();
        List<Node> texts =
                value instanceof SequenceNode list && !list.getValue().isEmpty() ? list.getValue() : List.of(value);
        texts.forEach(text -> findings.add(
                text,
                join(key, UNDECIDED),
                (text instanceof ScalarNode scalar ? scalar.getValue() + " " : "")
                        + "Remove this key once you have decided."));
        return true;
    }

    /** Whether the section is a user's own stage or target with a setting called {@code lane}, which then stays its own. */
    private boolean declaresLane(Class<?> type, Map<String, NodeTuple> entries) {
        NodeTuple named = entries.get("type");
        if (!entries.containsKey(LANE)
                || !StepConfig.class.isAssignableFrom(type)
                || named == null
                || !(named.getValueNode() instanceof ScalarNode name)) {
            return false;
        }
        ComponentType<?> own = choices(type == StageConfig.class ? StageType.class : TargetType.class)
                .get(name.getValue());
        return own != null
                && Shapes.keys(own.configType()).stream()
                        .anyMatch(part -> part.getName().equals(LANE));
    }

    private Map<String, ComponentType<?>> choices(Class<?> service) {
        Map<String, ComponentType<?>> choices = Shapes.choices(service);
        if (service == StageType.class) {
            addedStages.forEach(stage -> Providers.add(choices, stage));
        }
        return choices;
    }

    /** Returns whether the part has a value. A faulty one takes its default if it has one, so that checks go on. */
    private boolean part(
            RecordComponent part,
            @Nullable NodeTuple entry,
            String key,
            Map<String, @Nullable Object> values,
            Set<Class<?>> faulty) {
        if (entry != null && (!YamlFile.isEmpty(entry.getValueNode()) || part.getType() == JsonSpan.class)) {
            Object value = bind(part.getGenericType(), part, entry.getValueNode(), key);
            if (value != null || Shapes.isRequired(part)) {
                values.put(part.getName(), value);
                return value != null;
            }
            faulty.add(part.getType());
        }
        try {
            Object fallback = Settings.fallback(part);
            if (fallback instanceof Path
                    || fallback instanceof Relative) { // Any other is left to the record that declares it.
                values.put(part.getName(), located(fallback));
            }
            return true;
        } catch (IllegalArgumentException e) {
            findings.add(key, e.getMessage());
            return false;
        }
    }

    private static String join(String key, String name) {
        return key.isEmpty() ? name : key + "." + name;
    }
}
