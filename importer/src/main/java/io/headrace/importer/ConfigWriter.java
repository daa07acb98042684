package io.headrace.importer;

import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.api.lowlevel.Serialize;
import org.snakeyaml.engine.v2.comments.CommentLine;
import org.snakeyaml.engine.v2.comments.CommentType;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes the config as YAML, with comments. */
final class ConfigWriter {
    /** A list or map of plain values that is this short stands on one line. */
    private static final int MAX_INLINE_LENGTH = 70;

    /** The keys that say which records a step takes come before its own. */
    private static final List<String> FIRST_KEYS =
            List.of("type", "lane", "when", "requiredFields", "preconditions", "onError", "undecided");

    private static final DumpSettings SETTINGS = DumpSettings.builder()
            .setSchema(new CoreSchema())
            .setDumpComments(true)
            .setSplitLines(false)
            .setIndentWithIndicator(true)
            .setIndicatorIndent(2)
            .build();

    /**
     * YAML allows tabs and blanks at the end of a line in a block, but the library writes such a text as one quoted line.
     * These tokens stand for them while the library writes, so that a script stays readable.
     */
    private static final String TAB = UUID.randomUUID().toString();

    private static final String BLANK = UUID.randomUUID().toString();

    private final Defaults defaults = new Defaults();
    private final UnaryOperator<String> concealer;

    /** @param concealer removes credentials from a comment */
    ConfigWriter(UnaryOperator<String> concealer) {
        this.concealer = concealer;
    }

    String write(String heading, Map<String, String> runtime, List<Step> sources, List<FlowDraft> flows) {
        List<NodeTuple> top = new ArrayList<>(List.of(entry("version", heading, node(1))));
        if (!runtime.isEmpty()) {
            top.add(entry("runtime", "", block(runtime)));
        }
        top.add(entry(
                "sources",
                "",
                section(sources.stream()
                        .map(source -> entry(source.id(), source.comment(), block(keysOf(source))))
                        .toList())));
        top.add(entry(
                "flows",
                "",
                section(flows.stream()
                        .map(flow -> entry(flow.id(), flow.comment(), flow(flow)))
                        .toList())));
        return new Present(SETTINGS)
                .emitToString(new Serialize(SETTINGS).serializeOne(section(top)).iterator())
                .replace(TAB, "\t")
                .replace(BLANK, " ");
    }

    private Node flow(FlowDraft flow) {
        List<NodeTuple> keys = new ArrayList<>(List.of(entry("from", "", node(flow.from()))));
        if (!flow.remarks().undecided().isEmpty()) {
            keys.add(entry("undecided", "", node(flow.remarks().undecided())));
        }
        addSteps(keys, "stages", flow, Step.Role.STAGE);
        addSteps(keys, "targets", flow, Step.Role.TARGET);
        return section(keys);
    }

    private void addSteps(List<NodeTuple> keys, String key, FlowDraft flow, Step.Role role) {
        List<Node> steps = flow.steps().stream()
                .filter(step -> step.role() == role)
                .map(this::step)
                .toList();
        if (!steps.isEmpty()) {
            keys.add(entry(key, "", new SequenceNode(Tag.SEQ, steps, FlowStyle.BLOCK)));
        }
    }

    private Node step(Step step) {
        Map<String, Object> keys = new LinkedHashMap<>();
        if (!step.id().equals(step.keys().get("type"))) {
            keys.put("id", step.id());
        }
        keys.putAll(keysOf(step));
        return commented(block(keys), step.comment());
    }

    private Map<String, Object> keysOf(Step step) {
        Map<String, Object> keys = defaults.keysOf(step);
        Map<String, Object> ordered = new LinkedHashMap<>();
        FIRST_KEYS.stream().filter(keys::containsKey).forEach(key -> ordered.put(key, keys.get(key)));
        ordered.putAll(keys);
        return ordered;
    }

    private NodeTuple entry(String key, String comment, Node value) {
        return new NodeTuple(commented(node(key), comment), value);
    }

    private Node commented(Node node, String comment) {
        // Every kind of line break ends a comment in some YAML reader, and no control character may stand in a file.
        node.setBlockComments(Stream.of(concealer.apply(comment).strip().split("\\R"))
                .filter(line -> !line.isBlank())
                .map(line -> new CommentLine(
                        Optional.empty(),
                        Optional.empty(),
                        " " + line.replaceAll("\\p{C}", " ").stripTrailing(),
                        CommentType.BLOCK))
                .toList());
        return node;
    }

    private static Node node(Object value) {
        if (value instanceof Map<?, ?> map) {
            return new MappingNode(Tag.MAP, entries(map), styleOf(map, map.values()));
        }
        if (value instanceof List<?> list) {
            return new SequenceNode(
                    Tag.SEQ, list.stream().map(ConfigWriter::node).toList(), styleOf(list, list));
        }
        if (value instanceof String text) {
            // A block cannot hold other control characters, and its first line sets its indentation.
            if (text.contains("\n")
                    && text.matches("(?s)\n* *[^\\s].*")
                    && !text.matches("(?s).*[\\p{C}\\p{Zl}\\p{Zp}&&[^\n\t]].*")) {
                return new ScalarNode(
                        Tag.STR, text.replace("\t", TAB).replaceAll(" (?=\n|\\z)", BLANK), ScalarStyle.LITERAL);
            }
            boolean isPlain = !text.matches("(?s).*[\\p{C}\\[\\]{}*'].*|\\W?") || text.equals("/");
            ScalarStyle quoted = text.matches("(?s).*[\\\\\"].*") && !text.contains("'")
                    ? ScalarStyle.SINGLE_QUOTED
                    : ScalarStyle.DOUBLE_QUOTED;
            return new ScalarNode(Tag.STR, text, isPlain ? ScalarStyle.PLAIN : quoted);
        }
        return new ScalarNode(value instanceof Boolean ? Tag.BOOL : Tag.INT, value.toString(), ScalarStyle.PLAIN);
    }

    private static FlowStyle styleOf(Object whole, Collection<?> values) {
        boolean isFlat = values.stream()
                .noneMatch(each -> each instanceof Map
                        || each instanceof List
                        || each.toString().contains("\n"));
        return isFlat && whole.toString().length() <= MAX_INLINE_LENGTH ? FlowStyle.FLOW : FlowStyle.BLOCK;
    }

    private static Node block(Map<String, ?> keys) {
        return section(entries(keys));
    }

    private static Node section(List<NodeTuple> entries) {
        return new MappingNode(Tag.MAP, entries, FlowStyle.BLOCK);
    }

    private static List<NodeTuple> entries(Map<?, ?> map) {
        return map.entrySet().stream()
                .map(each -> new NodeTuple(node(each.getKey()), node(each.getValue())))
                .toList();
    }
}
